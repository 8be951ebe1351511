"""Decides whether a URL's fragment names a place in the page."""

import re
from collections.abc import Container
from urllib.parse import unquote

from sitegauge.page.urls import is_route

# Fragments that scripts read: the routes of an app, and the line numbers of source viewers.
_FOR_SCRIPTS = re.compile(r"[/!]|L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?$")


def names_a_view(url: str) -> bool:
    """Whether the fragment is a route to a view of its own. A bare `#/` or `#!` stands for the page itself."""
    return is_route(url) and bool(url.partition("#")[2].strip("/!"))


def leads_somewhere(fragment: str, anchors: Container[str]) -> bool:
    if fragment in anchors:
        return True
    fragment = fragment.partition(":~:")[0]  # what follows is text to highlight
    decoded = unquote(fragment)
    # GitHub and GitLab prefix the ids in users' documents, and a script finds them.
    names = (fragment, decoded, f"user-content-{decoded}")
    return decoded.lower() in ("", "top") or any(name in anchors for name in names) or bool(_FOR_SCRIPTS.match(decoded))
