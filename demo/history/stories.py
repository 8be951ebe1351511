"""Describes what happens to each demo site, day by day. The businesses are made up."""

from dataclasses import dataclass, field, replace
from typing import Any

DAYS = 21


@dataclass(frozen=True)
class Edition:
    """A site as it stands on one day."""

    look: int = 1
    """Its template decides what each look is."""
    generator: str | None = None
    libraries: dict[str, str] = field(default_factory=dict)
    """Versions by name."""
    headers: dict[str, str] = field(default_factory=dict)
    widget_kb: int = 0
    """The size of a script from another host."""
    photo_kb: int = 60
    sheet: str = "/site.css"
    """The address that the page gives for its style sheet. Any other than this answers 404."""
    noindex: bool = False
    error_page: bool = False
    """Whether the site answers with its database's error page, and status 200."""


_FRAMING = {"X-Frame-Options": "SAMEORIGIN"}
_BASICS = {"X-Content-Type-Options": "nosniff", "Referrer-Policy": "strict-origin-when-cross-origin"}
_POLICY = {"Content-Security-Policy": "default-src 'self'; object-src 'none'; frame-ancestors 'none'"}

# For each site, what changes from which day on.
STORIES: dict[str, dict[int, dict[str, Any]]] = {
    "ember-coffee": {
        1: {
            "generator": "WordPress 6.6.2",
            "libraries": {"jquery": "3.6.0", "moment": "2.29.4"},
            "headers": {"Server": "Apache/2.4.58", "X-Powered-By": "PHP/8.2.12", **_FRAMING},
            "photo_kb": 240,
        },
        6: {"generator": "WordPress 6.7.1", "libraries": {"jquery": "3.7.1", "moment": "2.29.4"}},
        10: {"look": 2, "photo_kb": 420},
        12: {"error_page": True},
        13: {"error_page": False},
        17: {"look": 3, "libraries": {"alpine": "3.14.8"}, "photo_kb": 130},
        20: {"headers": {"Server": "nginx/1.26.2", "X-Powered-By": "PHP/8.3.14", **_FRAMING, **_BASICS}},
        21: {"sheet": "/theme/site.min.css"},
    },
    "fernway": {
        1: {"generator": "Hugo 0.134.0", "libraries": {"jquery": "3.7.1"}, "headers": {"Server": "Netlify"}},
        8: {"generator": "Hugo 0.140.1", "photo_kb": 150},
        13: {"look": 2, "libraries": {"alpine": "3.14.8"}},
        16: {"sheet": "/assets/site.4f9c.css"},
        18: {"sheet": "/site.css"},
        19: {"headers": {"Server": "Netlify", **_BASICS, **_POLICY}},
        20: {"noindex": True},
    },
    "northline": {
        1: {
            "libraries": {"vue": "3.4.38", "chart": "4.4.1", "lodash": "4.17.21"},
            "headers": {"Server": "nginx/1.24.0", "X-Powered-By": "Express", **_BASICS, **_FRAMING},
        },
        7: {"libraries": {"vue": "3.5.13", "chart": "4.4.1", "lodash": "4.17.21"}},
        12: {"look": 2, "libraries": {"vue": "3.5.13", "chart": "4.4.7"}},
        21: {"widget_kb": 310},
    },
    "the-estuary": {
        1: {
            "generator": "Ghost 5.96",
            "libraries": {"jquery": "3.5.1"},
            "headers": {"Server": "nginx/1.24.0", **_FRAMING},
            "photo_kb": 310,
        },
        5: {"widget_kb": 180},
        11: {"look": 2, "generator": "Ghost 5.105"},
        15: {"widget_kb": 460},
        17: {"noindex": True},
        18: {"noindex": False},
        21: {"headers": {"Server": "nginx/1.24.0"}},
    },
    "lowtide-festival": {
        1: {"generator": "Astro v4.16.7", "headers": {"Server": "Caddy", **_BASICS}, "photo_kb": 90},
        9: {"libraries": {"alpine": "3.14.1"}},
        14: {"generator": "Astro v5.1.1", "photo_kb": 380},
        20: {"look": 2, "libraries": {"alpine": "3.14.8"}},
    },
    "quill-docs": {
        1: {"generator": "Eleventy v2.0.1", "headers": {"Server": "cloudflare", **_BASICS, **_POLICY}, "photo_kb": 8},
        16: {"look": 2, "generator": "Eleventy v3.0.0", "libraries": {"lodash": "4.17.21"}},
    },
}

ON_A_PHONE = ("northline",)
"""Its chart is too wide for one."""
CHECKED = ("northline",)
"""Every site's footer links to /jobs, which does not exist."""

GROUPS = {
    **dict.fromkeys(("ember-coffee", "fernway", "lowtide-festival"), "Harbour Leisure"),
    **dict.fromkeys(("northline", "quill-docs"), "Northline Software"),
    "the-estuary": "Estuary Press",
}
"""The client to whom each site belongs."""

OUTAGES = {("the-estuary", 8): 503, ("the-estuary", 9): 503, ("ember-coffee", 14): 500, ("quill-docs", DAYS): 502}
"""The status with which a site answers on a day."""


def edition_of(site: str, day: int) -> Edition:
    edition = Edition()
    for since, changes in STORIES[site].items():
        if since <= day:
            edition = replace(edition, **changes)
    return edition
