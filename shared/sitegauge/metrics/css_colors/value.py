"""Defines the value of the `css-colors` metric."""

from typing import NotRequired

from typing_extensions import TypedDict

from sitegauge.page.css.tallies import Tally


class CssColor(TypedDict):
    hex: str
    count: int
    family: str
    outside_srgb: bool
    spellings: dict[str, int]
    properties: dict[str, int]
    custom_properties: list[str]
    in_use: NotRequired[bool]
    """Whether a rule that applied uses the colour. Only a rendered page can tell."""


class CssColors(TypedDict):
    colors: list[CssColor]
    total: int
    unique: int
    near_duplicates: list[list[str]]
    keywords: dict[str, int]
    unresolved: Tally
    invalid: Tally


def by_use(value: CssColors) -> dict[str, list[CssColor]]:
    """Sorts the colours under the headings that the report and the exports give them."""
    headings = {True: "In use", False: "Only declared", None: "Palette"}
    sorted_out = {
        heading: [color for color in value["colors"] if color.get("in_use") is state]
        for state, heading in headings.items()
    }
    return {heading: colors for heading, colors in sorted_out.items() if colors}
