"""Reads all the CSS of a page once, for the metrics that share it."""

from dataclasses import dataclass

from sitegauge.model.capture import StyleSheet
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.page.css.adding import added_up
from sitegauge.page.css.counting import read_sheet, read_style_attributes
from sitegauge.page.css.sheet import Sheet
from sitegauge.page.css.syntax import Memo
from sitegauge.page.page import Page

MAX_CHARACTERS = 128_000_000


@dataclass(frozen=True, slots=True)
class Styles:
    sheets: list[tuple[StyleSheet | None, Sheet]]
    """Each sheet with its source. The one without a source holds the `style` attributes."""
    site: Sheet


def read_styles(page: Page) -> Styles:
    if sum(len(source.text) for source in page.capture.sheets) > MAX_CHARACTERS:
        raise Failure(ErrorCode.TOO_LARGE, f"The page has more than {MAX_CHARACTERS // 10**6} MB of CSS")
    # Each instance of a web component may bring the same `<style>`.
    read: Memo[str, Sheet] = Memo(lambda text: page.once_for_text("sheet", text, lambda: read_sheet(text)))
    sheets: list[tuple[StyleSheet | None, Sheet]] = [(each, read[each.text]) for each in page.capture.sheets]
    if attributes := page.document.style_attributes:
        sheets.append((None, read_style_attributes(attributes)))
    return Styles(sheets, added_up(Sheet, [sheet for _, sheet in sheets]))


def style_inputs(page: Page, *, with_addresses: bool) -> object:
    """Returns all that `read_styles` follows from, for `Metric.depends_on`. Without addresses, sites may share it."""
    sheets = [each if with_addresses else (each.text, each.used) for each in page.capture.sheets]
    return page.capture.source, sheets, page.document.style_attributes
