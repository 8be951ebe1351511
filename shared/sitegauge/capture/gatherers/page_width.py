"""Asks the settled page whether it scrolls sideways, and which element makes it."""

from pathlib import Path
from typing import TypedDict

from sitegauge.model.gatherer import BrowserTab, Gatherer, ReadPart
from sitegauge.model.response import Response


class PageWidth(TypedDict):
    """Both widths are in CSS pixels."""

    screen: int
    page: int
    """How far a visitor can scroll. What the page clips does not count."""
    element: str | None
    """A selector for the element that reaches furthest out, if the page is wider than the screen."""


async def _watch(tab: BrowserTab) -> ReadPart[PageWidth]:
    async def read(_: Response) -> PageWidth | None:
        script = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
        width: PageWidth | None = await tab.evaluate_isolated(f"({script})()")
        return width

    return read


PAGE_WIDTH = Gatherer(name="page_width", rendered=_watch)
