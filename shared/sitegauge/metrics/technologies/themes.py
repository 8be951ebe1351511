"""Names the theme of a platform, where the page's own markup makes it plain."""

import re
from collections.abc import Collection, Iterator

from sitegauge.page.document import attribute
from sitegauge.page.page import Page

_NAME = r"([\w.-]{1,60})"
# Each platform has its signs, best first. They are searched in the classes of <body>, in the addresses of the
# style sheets and scripts that the markup names, and in inline scripts. So a file that fails to load changes nothing.
_SIGNS = {
    "WordPress": (
        ("addresses", rf"/(?:wp-content|app)/themes/(?:pub/|premium/)?{_NAME}/"),
        ("styles", rf"/(?:wp-content|app)/themes/(?:pub/|premium/)?{_NAME}/"),  # a block theme may link no file
        ("classes", rf"(?:^| )wp-(?:child-)?theme-{_NAME}"),
    ),
    "Drupal": (
        ("scripts", rf'"ajaxPageState":\{{[^{{}}]{{0,9000}}?"theme":"{_NAME}"'),
        ("addresses", rf"[?&]theme={_NAME}"),
        ("addresses", rf"/themes/(?:custom|contrib)/{_NAME}/"),
    ),
    "Joomla": (("addresses", rf"/templates/(?:site/)?(?!system/){_NAME}/"),),
    "Shopify": (
        ("scripts", r'Shopify\.theme = \{[^{}]{0,500}?"schema_name":"([^"\\]{1,60})"'),
        ("scripts", r'Shopify\.theme = \{"name":"([^"\\]{1,60})"'),
    ),
    "Magento": (("addresses", r"/frontend/(\w{1,30}/[\w-]{1,30})/"),),
    "PrestaShop": (("addresses", rf"/themes/{_NAME}/assets/"),),
    "MediaWiki": (("addresses", rf"load\.php\?\S*\bskin={_NAME}"),),
    "DokuWiki": (("addresses", rf"/lib/exe/css\.php\?t={_NAME}"),),
    "Moodle": (("addresses", rf"/theme/styles\.php/{_NAME}/"),),
    "Grav": (("addresses", rf"/user/themes/{_NAME}/"),),
}
_MAX_NAMES = 3

THEME_SUBJECTS = {platform: f"{platform} theme" for platform in _SIGNS}
"""The subject of the change that tells of each platform's new theme."""


def themes_of(page: Page, technologies: Collection[str]) -> dict[str, list[str]]:
    """Returns the theme of each platform among the technologies. A child theme and its parent are two names."""
    themes = {}
    for platform in sorted(_SIGNS.keys() & technologies):
        for place, sign in _SIGNS[platform]:
            if names := {name for text in _texts(page, place) for name in re.findall(sign, text)}:
                themes[platform] = sorted(names)[:_MAX_NAMES]
                break
    return themes


def _texts(page: Page, place: str) -> Iterator[str]:
    document = page.served
    if place == "classes":
        yield from (attribute(body, "class") for body in document.select("body"))
    elif place == "addresses":
        for element in document.select("link[rel~=stylesheet i], script[src]"):
            yield (attribute(element, "href") or attribute(element, "src"))[:2000]
    else:
        yield from (element.text for element in document.elements(("script" if place == "scripts" else "style",)))
