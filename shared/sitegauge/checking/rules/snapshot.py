"""Compares this run's report with an earlier one."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any
from unicodedata import normalize

from sitegauge.checking.baseline import origin_mover
from sitegauge.checking.checker import Checker, Item
from sitegauge.checking.report import CheckReport, cell_text
from sitegauge.checking.rules.entries import unused_rule
from sitegauge.checking.rules.expressions import read_xpath
from sitegauge.checking.site import Site
from sitegauge.files.config_value import ConfigValue
from sitegauge.files.spreadsheet import PADDING
from sitegauge.model.finding import Finding, Place
from sitegauge.page.document import Document
from sitegauge.page.urls import path_of, resolve

_COUNT = "__mandatoryElementCount"
_MISSING_SHOWN = 20

Row = Mapping[str, object]


class Snapshot(Checker):
    def __init__(self, setting: ConfigValue, previous: CheckReport | None) -> None:
        fields = setting.fields(
            optional=("missingUrlCountThreshold", "ignoreColumns", "ignoreUrls", "mandatoryElement")
        )
        self._previous = previous
        self._threshold = fields.get("missingUrlCountThreshold", ConfigValue(0.1, "")).share()
        self._ignored_columns, self._ignored_paths = (
            [entry.text() for entry in fields[key].entries()] if key in fields else []
            for key in ("ignoreColumns", "ignoreUrls")
        )
        self._count: Callable[[Item], int] | None = None
        self._hysteresis = 0
        if "mandatoryElement" in fields and fields["mandatoryElement"].value:
            element = fields["mandatoryElement"].fields(("selector", "hysteresis"))
            self._count, self._hysteresis = _counter(element["selector"]), element["hysteresis"].whole_number()

    def columns(self, analysis: Item) -> dict[str, int] | None:
        return {_COUNT: self._count(analysis)} if self._count and analysis.is_page else None

    def finish(self, analyses: Mapping[str, Any], site: Site) -> Iterator[Finding]:
        if not self._previous or not self._previous.rows:
            return
        now = {str(row["url"]): row for row in site.report.rows}
        urls = [_normalised(row) for row in self._previous.rows]
        move = str if any(url in site.scope for url in urls) else origin_mover(urls[0], site.url)
        before = {move(url): row for url, row in zip(urls, self._previous.rows, strict=True)}
        for path in self._ignored_paths:
            if site.complete and not any(path in url for url in (*before, *now)):
                yield unused_rule(f"snapshot, ignoreUrls ({path})", site)
        before = {url: row for url, row in before.items() if not self._is_ignored(url)}
        columns = self._compared_columns(self._previous, site.report)
        for url in before.keys() & now.keys():
            for change in self._changes(before[url], now[url], columns, move):
                yield Finding("snapshot", url, change)
        missing = [url for url in before if url not in now]
        if site.complete and missing and len(missing) / len(before) > self._threshold:
            listed = ", ".join(missing[:_MISSING_SHOWN]) + (" and more" if len(missing) > _MISSING_SHOWN else "")
            share = f"{len(missing):,} of {len(before):,} earlier URLs are gone, more than {self._threshold * 100:g}%"
            yield Finding("snapshot", site.url, f"{share}: {listed}", found_on=(Place(site.url),))

    def _is_ignored(self, url: str) -> bool:
        return any(path in (path_of(url) if path.startswith("/") else url) for path in self._ignored_paths)

    def _compared_columns(self, before: CheckReport, now: CheckReport) -> dict[str, str]:
        """Maps each column that is compared to its heading in the earlier report."""
        earlier = {column.lower(): column for column in before.columns}
        skipped = {"url", *map(str.lower, self._ignored_columns)}
        compared = [column for column in now.columns if not column.startswith("__") and column.lower() not in skipped]
        return {column: earlier[column.lower()] for column in compared if column.lower() in earlier}

    def _changes(self, before: Row, now: Row, columns: dict[str, str], move: Callable[[str], str]) -> Iterator[str]:
        codes = {_plain(row.get("code")): row for row in (before, now)}
        if "unverified" in codes or (codes.keys() == {"200", "404"} and self._is_sparse(codes["200"])):
            return
        for column, earlier in {"code": "code"}.items() if len(codes) > 1 and "code" in columns else columns.items():
            old, new = cell_text(before.get(earlier)), cell_text(now.get(column))
            if _plain(new) not in (_plain(old), _plain(move(old))):
                yield f"{column} changed from {old[:200]!r} to {new[:200]!r}"

    def _is_sparse(self, row: Row) -> bool:
        """Whether the page had so few of the mandatory elements that it may come and go."""
        count = _plain(row.get(_COUNT))
        return count.isdecimal() and int(count) < self._hysteresis


def _normalised(row: Row) -> str:
    url = str(row["url"])
    return resolve(url, url) or "http://invalid.invalid/"


def _plain(value: object) -> str:
    """Undoes what a spreadsheet changes: padding, a first apostrophe, `TRUE` for `true`, `200.0` for `200`."""
    text = normalize("NFC", " ".join(cell_text(value).split())).lstrip(f"'{PADDING}").rstrip(PADDING)
    if text.lower() in ("true", "false"):
        return text.lower()
    whole, _, fraction = text.replace(",", ".").partition(".")
    return whole if whole.isdecimal() and fraction in ("0", "00") else text


def _counter(setting: ConfigValue) -> Callable[[Item], int]:
    """Returns a function that counts a page's matches of a CSS selector or an XPath expression."""
    selector = setting.text()
    if selector.startswith(("/", "(")):
        read_xpath(setting)
        return lambda item: len(item.xpath(selector))
    try:
        Document(b"", "").select(selector)
    except ValueError:
        setting.refuse("is neither a valid CSS selector nor XPath")
    return lambda item: len(item.select(selector))
