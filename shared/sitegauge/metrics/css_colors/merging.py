"""Merges the palettes of several pages into that of their site."""

from collections import Counter
from collections.abc import Iterable, Sequence
from sys import intern
from typing import NamedTuple, Self

from sitegauge.metrics.css_colors.value import CssColor, CssColors
from sitegauge.page.color.palette import near_duplicates, palette_key
from sitegauge.page.css.adding import added_up
from sitegauge.page.css.colors import find_colors
from sitegauge.page.css.counting import read_sheet, read_style_attributes
from sitegauge.page.css.sheet import Sheet
from sitegauge.page.css.tallies import most_frequent, tally
from sitegauge.page.page import Page


class PagePalette(NamedTuple):
    """All that merging needs of a page, so that a long list of pages need not stay in memory."""

    value: CssColors
    sheets: Sequence[str]
    attributes: Sequence[str]
    was_rendered: bool

    @classmethod
    def of(cls, page: Page, value: CssColors) -> Self:
        sheets = [intern(sheet.text) for sheet in page.capture.sheets]  # pages then share a sheet's text
        return cls(value, sheets, list(page.document.style_attributes), page.capture.source == "rendered")


def merged(pages: Iterable[PagePalette]) -> CssColors:
    """Counts each sheet once, however many pages have it. A colour is in use if it is in use on any page.

    Only the counts come from the sheets together. The colours and their names come from the pages' own values,
    in which secrets are masked, and in which no page's custom properties have met another page's rules.
    """
    sheets: Counter[str] = Counter()
    attributes: list[str] = []
    colors: dict[str, CssColor] = {}
    all_rendered = True
    for page in pages:
        sheets |= Counter(page.sheets)
        attributes += page.attributes
        all_rendered &= page.was_rendered
        for color in page.value["colors"]:
            known = colors.get(color["hex"])
            colors[color["hex"]] = _joined(known, color) if known else color.copy()
    read = {text: read_sheet(text) for text in sheets}
    every_sheet = [*(read[text] for text in sheets.elements()), read_style_attributes(attributes)]
    found = find_colors(added_up(Sheet, every_sheet))
    for hex_color, color in colors.items():
        color["count"] = max(color["count"], sum(use[0] for use in found.uses.get(hex_color, ())))
        if not all_rendered and not color.get("in_use"):  # it may be in use on the page that was not rendered
            color.pop("in_use", None)
    return {
        "colors": [colors[hex_color] for hex_color in sorted(colors, key=palette_key)],
        "total": sum(color["count"] for color in colors.values()),
        "unique": len(colors),
        "near_duplicates": near_duplicates(sorted(colors, key=lambda hex_color: -colors[hex_color]["count"])),
        "keywords": most_frequent(found.keywords),
        "unresolved": tally(found.unresolved),
        "invalid": tally(found.invalid),
    }


def _joined(one: CssColor, other: CssColor) -> CssColor:
    joined = (other if other.get("in_use") and not one.get("in_use") else one).copy()
    joined["count"] = max(one["count"], other["count"])
    joined["outside_srgb"] = one["outside_srgb"] or other["outside_srgb"]
    joined["custom_properties"] = list(dict.fromkeys([*one["custom_properties"], *other["custom_properties"]]))
    return joined
