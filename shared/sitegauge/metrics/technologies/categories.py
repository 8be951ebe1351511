"""Lists the categories, under the numbers and names of the Wappalyzer format, grouped by what counts as evidence."""

# What a site itself is made with or runs on. Another site's files say nothing about these.
_PLATFORMS = {
    1: "CMS",
    2: "Message boards",
    3: "Database managers",
    4: "Documentation",
    6: "Ecommerce",
    7: "Photo galleries",
    8: "Wikis",
    9: "Hosting panels",
    11: "Blogs",
    18: "Web frameworks",
    21: "LMS",
    22: "Web servers",
    27: "Programming languages",
    28: "Operating systems",
    30: "Webmail",
    33: "Web server extensions",
    34: "Databases",
    38: "Media servers",
    44: "CI",
    46: "Remote access",
    48: "Network storage",
    49: "Feed readers",
    50: "DMS",
    51: "Page builders",
    57: "Static site generator",
    60: "Containers",
    62: "PaaS",
    80: "WordPress themes",
    81: "Shopify themes",
    82: "Drupal themes",
    87: "WordPress plugins",
    88: "Hosting",
    108: "Ecommerce frontends",
}
# Code that anyone may copy, and name a file after.
_LIBRARIES = {
    12: "JavaScript frameworks",
    24: "Rich text editors",
    25: "JavaScript graphics",
    26: "Mobile frameworks",
    47: "Development",
    59: "JavaScript libraries",
    66: "UI frameworks",
}
# Scripts of other companies. What they are built with is not what the site is built with.
_SERVICES = {
    5: "Widgets",
    10: "Analytics",
    13: "Issue trackers",
    15: "Comment systems",
    16: "Security",
    32: "Marketing automation",
    36: "Advertising",
    41: "Payment processors",
    42: "Tag managers",
    52: "Live chat",
    58: "User onboarding",
    67: "Cookie compliance",
    68: "Accessibility",
    69: "Authentication",
    71: "Affiliate programs",
    72: "Appointment scheduling",
    73: "Surveys",
    74: "A/B Testing",
    76: "Personalisation",
    77: "Retargeting",
    78: "RUM",
    84: "Loyalty & rewards",
    86: "Segmentation",
    90: "Reviews",
    91: "Buy now pay later",
    93: "Reservations & delivery",
    94: "Referral marketing",
    97: "Customer data platform",
    98: "Cart abandonment",
    100: "Shopify apps",
}
_OTHERS = {
    14: "Video players",
    17: "Font scripts",
    19: "Miscellaneous",
    23: "Caching",
    29: "Search engines",
    31: "CDN",
    35: "Maps",
    64: "Reverse proxies",
}

NAMES = _PLATFORMS | _LIBRARIES | _SERVICES | _OTHERS
PLATFORMS = frozenset(_PLATFORMS.values())
LIBRARIES = frozenset(_LIBRARIES.values())
SERVICES = frozenset(_SERVICES.values())
SITE_SYSTEMS = frozenset({"CMS", "Message boards", "Ecommerce", "Wikis", "Blogs", "LMS"})
"""A site is built on only one of these, apart from those that are built on each other."""
