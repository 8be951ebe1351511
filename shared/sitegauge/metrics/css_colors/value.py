"""Defines the value of the `css-colors` metric."""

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


class CssColors(TypedDict):
    colors: list[CssColor]
    total: int
    unique: int
    near_duplicates: list[list[str]]
    keywords: dict[str, int]
    unresolved: Tally
    invalid: Tally
