"""Lists the categories, under the numbers and names of the Wappalyzer format, grouped by what counts as evidence."""

# What a site itself is made with or runs on. Another site's files say nothing about these.
_PLATFORMS = {
    1: "CMS",
    2: "Message boards",
    4: "Documentation",
    6: "Ecommerce",
    8: "Wikis",
    11: "Blogs",
    18: "Web frameworks",
    21: "LMS",
    22: "Web servers",
    27: "Programming languages",
    28: "Operating systems",
    34: "Databases",
    51: "Page builders",
    57: "Static site generator",
    62: "PaaS",
    80: "WordPress themes",
    87: "WordPress plugins",
    88: "Hosting",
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
    67: "Cookie compliance",
    69: "Authentication",
    74: "A/B Testing",
    78: "RUM",
    90: "Reviews",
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
