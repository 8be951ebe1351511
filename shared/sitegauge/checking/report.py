"""Builds the report of a check, which has a row for each URL and is saved as CSV between runs."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sitegauge.checking.resource import Resource
from sitegauge.files.csv_writer import csv_lines, without_formula
from sitegauge.model.failure import UsageError
from sitegauge.model.text import printable

VERSION = 1
_VERSION_COLUMN = "__reportVersion"
_OBSERVED = ("url", "code", "location", "contentType", "title", "canonicalUrl", "hreflang", "index", "follow")
_DIAGNOSTIC = ("__requestLatency", "__downloadTime", "__requestTime", "__actualDataSize")
_LONGEST_CELL = 32_000  # a spreadsheet holds little more
_CONTROLLING_SPACE = re.compile("[\t-\r\x1c-\x1f\x85\u2028\u2029]")


class CheckReport(NamedTuple):
    """A table with a row for each URL."""

    columns: list[str]
    rows: list[dict[str, object]]
    """A row leaves out the columns that do not apply to it."""

    @classmethod
    def of(cls, resources: Iterable[Resource], cells: Mapping[str, Mapping[str, object]]) -> "CheckReport":
        """Builds the report. `cells` holds the cells that checkers add, by URL."""
        rows = [{**_row(resource), **cells.get(resource.url, {})} for resource in resources]
        added = dict.fromkeys(column for row in cells.values() for column in row)
        return cls(list(dict.fromkeys((*_OBSERVED, *added, *_DIAGNOSTIC))), rows)

    def to_csv(self) -> str:
        rows = ([*(_cell(row.get(column)) for column in self.columns), VERSION] for row in self.rows)
        return "".join(csv_lines([*map(cell_text, self.columns), _VERSION_COLUMN], rows))

    @classmethod
    def from_csv(cls, content: bytes) -> "CheckReport":
        """Reads a report that sitegauge or a spreadsheet saved. Every value is text."""
        from sitegauge.files.spreadsheet import Spreadsheet  # most checks read no report, and start sooner without it

        sheet = Spreadsheet(content)
        header = sheet.header({name: [name.lower().strip("_")] for name in (*_OBSERVED, *_DIAGNOSTIC)}, "url")
        if header is None:
            raise UsageError("It has no column called url, so it is no report")
        headings = next(row for row in sheet.rows() if row.line == header.line)
        known = {position: name for name, position in header.positions.items()}
        names = [known.get(position) or _unguarded(headings.cell(position)) for position in range(header.width)]
        columns = {name: position for position, name in enumerate(names) if name}
        version = next((columns.pop(name) for name in names if name.lower() == _VERSION_COLUMN.lower()), None)
        rows: list[dict[str, object]] = []
        for row in sheet.rows(below=header):
            if not row.cell(columns["url"]).lower().startswith(("http://", "https://")):
                if len(row.written) > 1 and row.cell(columns.get("code")).isdigit():
                    raise UsageError(f"Line {row.line} has no URL in the column url")
                continue  # a note or a total
            if version is not None and not row.cell(version):
                raise UsageError(f"Line {row.line} is cut short")
            if row.cell(version).isdecimal() and int(row.cell(version)) > VERSION:
                raise UsageError(f"It is in format {row.cell(version)}, which needs a later release of sitegauge")
            rows.append({name: _unguarded(row.cell(position)) for name, position in columns.items()})
        if not rows:
            raise UsageError("It has no row with a URL")
        return cls(list(columns), rows)


def cell_text(value: object) -> str:
    """Returns a value as the text that is saved, which is also the text that is read back."""
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    # Saved reports have "?" for an unprintable character, and this one must compare equal to them.
    return printable(_CONTROLLING_SPACE.sub(" ", text[:_LONGEST_CELL])).replace("\ufffd", "?")


def _cell(value: object) -> object:
    return value if type(value) in (int, float) else cell_text(value)


def _unguarded(cell: str) -> str:
    """Removes the apostrophe that was put before a formula."""
    return cell[1:] if cell.startswith("'") and without_formula(cell[1:]) == cell else cell


def _row(resource: Resource) -> dict[str, object]:
    row: dict[str, object] = {"url": resource.url}
    if resource.doubt or not resource.status:
        return {**row, "code": "unverified" if resource.doubt else "no answer"}
    row |= {"code": resource.status, "location": resource.location or "", "contentType": resource.content_type}
    if signals := resource.signals:
        row["title"] = resource.title or ""
        row["canonicalUrl"] = " ".join(signals.canonicals)
        row["hreflang"] = " ".join(f"{language}={url}" for language, url in signals.hreflang)
        row["index"] = "index" if signals.indexed else "noindex"
        row["follow"] = "follow" if signals.followed else "nofollow"
    times = (resource.first_byte_ms, resource.total_ms - resource.first_byte_ms, resource.total_ms)
    return row | dict(zip(_DIAGNOSTIC, (*map(round, times), resource.transferred), strict=True))
