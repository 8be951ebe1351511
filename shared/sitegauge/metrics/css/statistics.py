"""Puts together all the statistics of one sheet, or of a whole site's."""

from typing_extensions import TypedDict

from sitegauge.metrics.css.at_rules import CssAtRules, at_rule_statistics
from sitegauge.metrics.css.declarations import (
    CssDeclarations,
    CssProperties,
    declaration_statistics,
    property_statistics,
)
from sitegauge.metrics.css.figures import regrouped
from sitegauge.metrics.css.rules import CssRules, CssSelectors, rule_statistics, selector_statistics
from sitegauge.metrics.css.values import CssValues, value_statistics
from sitegauge.page.css.sheet import Sheet
from sitegauge.page.css.tallies import Tally, tally
from sitegauge.page.css.values import Values


class Comments(TypedDict):
    total: int
    size: int


class EmbeddedContent(Tally):
    """The `data:` URLs in the CSS, by media type."""

    size: int


class CssStatistics(TypedDict):
    size: int
    lines: int
    source_lines: int
    complexity: int
    comments: Comments
    embedded: EmbeddedContent
    at_rules: CssAtRules
    rules: CssRules
    selectors: CssSelectors
    declarations: CssDeclarations
    properties: CssProperties
    values: CssValues


def statistics(sheet: Sheet, all_values: Values) -> CssStatistics:
    at_rules = at_rule_statistics(sheet, all_values)
    selectors = selector_statistics(sheet)
    declarations = declaration_statistics(sheet, all_values)
    properties = property_statistics(sheet, all_values)
    values = value_statistics(sheet, all_values)
    parts = (at_rules, selectors, declarations, properties, values)
    return {
        "size": sheet.size,
        "lines": sheet.lines,
        "source_lines": sum(part["total"] for part in (at_rules, selectors, selectors["keyframes"], declarations)),
        "complexity": sum(part["complexity"]["sum"] for part in parts),
        "comments": {"total": sheet.comments, "size": sheet.comment_size},
        "embedded": {
            **tally(regrouped(sheet.data_urls, lambda url: url[:1])),
            "size": sum(size * count for (_, size), count in sheet.data_urls.items()),
        },
        "at_rules": at_rules,
        "rules": rule_statistics(sheet),
        "selectors": selectors,
        "declarations": declarations,
        "properties": properties,
        "values": values,
    }
