"""Reports the statistics of a page's CSS, for the site and for each sheet."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any, Literal

from typing_extensions import TypedDict

from sitegauge.metrics.css.figures import ratio
from sitegauge.metrics.css.statistics import CssStatistics, statistics
from sitegauge.metrics.metric import Metric, Summary
from sitegauge.model.capture import Need, StyleSheet
from sitegauge.model.shapes import Distribution, Fact, KeyNumber, Listing, Shape
from sitegauge.model.watched import MINOR, Figure, Members, Tolerance, Watched, steady
from sitegauge.page.css.adding import added_up
from sitegauge.page.css.sheet import Sheet
from sitegauge.page.css.styles import read_styles, style_inputs
from sitegauge.page.css.syntax import Memo
from sitegauge.page.css.usage import Usage, sheet_usage
from sitegauge.page.css.values import Values, count_values
from sitegauge.page.page import Page, View

MAX_SHEETS_LISTED = 500
MAX_SHEETS_IN_FULL = 25
_TOP_ENTRIES_OF_A_SHEET = 5
_LONGEST_URL = 2000
_NESTED = (dict, list)


class CssUsage(TypedDict):
    """How much of the style rules applied to the page. `share` is measured in characters."""

    share: float
    rules: int
    used_rules: int
    characters: int
    used_characters: int


class CssSheet(TypedDict):
    url: str | None
    kind: Literal["file", "inline", "constructed", "attributes"]
    size: int
    rules: int
    selectors: int
    declarations: int
    usage: CssUsage | None
    statistics: CssStatistics | None


class Css(CssStatistics):
    usage: CssUsage | None
    sheet_count: int
    sheets: list[CssSheet]


def measure(page: Page) -> Css:
    styles = page.view(read_styles)
    texts = {sheet: source.text for source, sheet in styles.sheets if source}

    def for_each_sheet(name: str, work: Callable[[Sheet], View]) -> Memo[Sheet, View]:
        return Memo(lambda sheet: page.once_for_text(name, texts.get(sheet, ""), lambda: work(sheet)))

    values = for_each_sheet("sheet values", count_values)
    site = statistics(styles.site, added_up(Values, [values[sheet] for _, sheet in styles.sheets]))
    own_statistics = for_each_sheet("sheet statistics", lambda sheet: statistics(sheet, values[sheet]))
    largest_first = sorted(styles.sheets, key=lambda pair: -pair[1].size)
    usages = [_usage_of(source) for source, _ in largest_first]
    sheets = [_entry(*pair, usage) for pair, usage in zip(largest_first[:MAX_SHEETS_LISTED], usages, strict=False)]
    for entry, (_, sheet) in zip(sheets[:MAX_SHEETS_IN_FULL], largest_first, strict=False):
        entry["statistics"] = _shortened(site if sheet is styles.site else own_statistics[sheet])
    return {
        **site,
        "usage": _usage([usage for usage in usages if usage]),
        "sheet_count": len(styles.sheets),
        "sheets": sheets,
    }


def _usage_of(source: StyleSheet | None) -> Usage | None:
    return None if source is None or source.used is None else sheet_usage(source.text, source.used)


def _usage(usages: list[Usage]) -> CssUsage | None:
    if not usages:
        return None
    rules, used_rules, characters, used_characters = map(sum, zip(*usages, strict=True))
    return {
        "share": ratio(used_characters, characters),
        "rules": rules,
        "used_rules": used_rules,
        "characters": characters,
        "used_characters": used_characters,
    }


def _entry(source: StyleSheet | None, sheet: Sheet, usage: Usage | None) -> CssSheet:
    return {
        "url": source.url[:_LONGEST_URL] if source and source.url else None,
        "kind": source.kind if source else "attributes",
        "size": sheet.size,
        "rules": sheet.rules.total(),
        "selectors": sheet.selectors.total(),
        "declarations": sheet.declarations.total(),
        "usage": _usage([usage] if usage else []),
        "statistics": None,
    }


def _shortened(figures: Any, key: str = "") -> Any:
    """Returns a copy in which every list of entries has only its first few."""
    if isinstance(figures, list):
        return figures[:_TOP_ENTRIES_OF_A_SHEET]
    if key == "top":
        return dict(islice(figures.items(), _TOP_ENTRIES_OF_A_SHEET))
    return {key: _shortened(each, key) if isinstance(each, _NESTED) else each for key, each in figures.items()}


def summarize(value: Css) -> Summary:
    return {
        "size": value["size"],
        "sheets": value["sheet_count"],
        "rules": value["rules"]["total"],
        "selectors": value["selectors"]["total"],
        "declarations": value["declarations"]["total"],
        "important": value["declarations"]["important"],
        "id_selectors": value["selectors"]["ids"]["total"],
        "max_specificity": _highest_specificity(value),
        "custom_properties": value["properties"]["custom"]["unique"],
        "font_sizes": value["values"]["font_sizes"]["unique"],
        "complexity": value["complexity"],
        "used_share": value["usage"]["share"] if value["usage"] else None,
    }


def show(value: Css) -> list[Shape]:
    values, variables = value["values"], value["properties"]["custom_names"]
    shapes: list[Shape] = [Fact("Size", value["size"], "bytes")]
    if value["usage"]:
        shapes.append(Fact("Used on this page", value["usage"]["share"], "share"))
    shapes += [
        Fact("Rules", value["rules"]["total"]),
        Fact("Selectors", value["selectors"]["total"]),
        Fact("Declarations", value["declarations"]["total"]),
        Fact("!important", value["declarations"]["important"]),
        Fact("Highest specificity", _highest_specificity(value)),
    ]
    asides = {
        "Selectors with an id": value["selectors"]["ids"]["total"],
        "Custom properties": variables["defined"]["total"],
        "Custom properties never read": variables["unused"]["total"],
        "Custom properties never set": variables["undefined"]["total"],
        "Empty rules": value["rules"]["empty"],
        "Invalid rules": value["rules"]["invalid"]["total"],
        "Invalid declarations": value["declarations"]["invalid"]["total"],
    }
    shapes += [Fact(label, count) for label, count in asides.items() if count]
    tallies = {
        "Font families": values["font_families"],
        "Font sizes": values["font_sizes"],
        "Media queries": value["at_rules"]["media"],
    }
    shapes += [Distribution(label, tally["top"]) for label, tally in tallies.items() if tally["top"]]
    if value["sheets"]:
        columns = ("Sheet", "Bytes", "Rules", "Used")[: 4 if value["usage"] else 3]
        shapes.append(Listing("Sheets", columns, [_row(sheet)[: len(columns)] for sheet in value["sheets"]]))
    return shapes


def _highest_specificity(value: Css) -> str:
    return ",".join(map(str, value["selectors"]["specificity"]["max"]))


def _row(sheet: CssSheet) -> tuple[str, ...]:
    unnamed = {"inline": "<style>", "constructed": "made by a script", "attributes": "style attributes"}
    used = f"{sheet['usage']['share']:.0%}" if sheet["usage"] else ""
    return sheet["url"] or unnamed.get(sheet["kind"], ""), f"{sheet['size']:,}", f"{sheet['rules']:,}", used


def watch(value: Css) -> Iterator[Watched]:
    """Watches the totals. Sheets are not watched by name, since a bundler renames them with every build."""
    totals: Mapping[str, Any] = summarize(value)
    weights = ["Style sheets", "Inline styles", "Inline images and fonts", "Page weight"]
    yield Figure("CSS size", totals["size"], "bytes", importance=MINOR, explained_by=weights)
    sizes = ["CSS size", *weights]
    yield Figure("CSS rules", totals["rules"], tolerance=Tolerance(0.2, 20), importance=MINOR, explained_by=sizes)
    yield Figure("Uses of !important", totals["important"], tolerance=Tolerance(0.5, 20), importance=0)
    fonts = value["values"]["font_families"]
    if fonts["unique"] == len(fonts["top"]):  # of a list that was cut, nothing can be said
        yield Members("Fonts", [steady(font) for font in fonts["top"]])


METRIC = Metric(
    name="css",
    title="CSS",
    position=50,
    version=2,
    needs=Need.DOCUMENT | Need.STYLES | Need.STYLE_USAGE,
    measure=measure,
    depends_on=lambda page: style_inputs(page, with_addresses=True),
    summarize=summarize,
    show=show,
    key_numbers=[KeyNumber("css_size", "CSS size", "size", "bytes", position=90)],
    watch=watch,
    prefers_served=True,
)
