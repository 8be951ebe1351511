"""Tells from attributes and inline styles alone whether markup hides an element."""

import re
from itertools import islice

from sitegauge.page.document import Element, attribute

_WIDGET_WORDS = (
    *("menu", "dropdown", "drawer", "offcanvas", "tab-", "tabs", "accordion", "collaps", "toggle", "modal", "popup"),
    *("tooltip", "slide", "carousel", "swiper", "cookie", "consent", "share", "wow", "animat", "elementor-invisible"),
)
_WIDGET_ROLES = ("menu", "tabpanel", "dialog", "alertdialog", "tooltip", "navigation")
WIDGETS = ", ".join(
    ["nav", "dialog", "[popover]", "[hidden=until-found]"]
    + [f"[role={role}]" for role in _WIDGET_ROLES]
    + [f'[{name}*="{word}" i]' for word in _WIDGET_WORDS for name in ("class", "id")]
)
"""Selects what is hidden only until a visitor opens it or scrolls to it. The list of words is model-written."""
NAVIGATION = "nav, [role=navigation], [role=menubar]"

_MAX_DEPTH = 200
_NEARLY_ZERO = r"(?:0*\.\d+px|[012]px|0[a-z%]*)\s*(?:[;!]|$)"
_HIDING_STYLES = {
    way: re.compile(pattern, re.I | re.S)
    for way, pattern in {
        "display": r"(?<![\w-])display\s*:\s*none",
        "visibility": r"(?<![\w-])visibility\s*:\s*(?:hidden|collapse)",
        "off screen": r"(?<![\w-])(?:left|top|margin-left|margin-top|text-indent)\s*:\s*-(?:999|\d{4,})",
        "zero size": rf"\A(?=.*overflow\s*:\s*hidden).*(?<![\w-])(?:max-)?(?:width|height)\s*:\s*{_NEARLY_ZERO}",
        "clipped": r"(?<![\w-])clip\s*:\s*rect\((?:\s*[01](?:px)?[\s,]*){4}\)",
        "tiny text": rf"(?<![\w-])font-size\s*:\s*{_NEARLY_ZERO}",
    }.items()
}


def hidden_by_markup(element: Element) -> str | None:
    """Returns the way in which an element is hidden, or None if it is visible or a visitor can open what holds it."""
    line = [element, *(each for each in islice(element.ancestors, _MAX_DEPTH) if isinstance(each, Element))]
    hiders = [(way, each) for each in line if each.tag not in ("html", "body") and (way := _hiding_of(each))]
    # Layouts set a font size of zero on a row, and another on what it holds.
    hiders = [(way, each) for way, each in hiders if way != "tiny text" or (each in line[:2] and element.text.strip())]
    return hiders[0][0] if hiders and not any(each.matches(WIDGETS) for _, each in hiders) else None


def _hiding_of(element: Element) -> str | None:
    if element.attr("hidden") is not None:
        return "display"
    style = attribute(element, "style")[:1_000]
    return next((way for way, pattern in _HIDING_STYLES.items() if pattern.search(style)), None) if style else None
