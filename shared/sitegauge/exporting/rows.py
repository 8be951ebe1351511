"""Turns what is stored of one site's day into the rows of the exported tables."""

import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from sitegauge.exporting.schema import Columns, Row, TableName
from sitegauge.history.findings.stored import StoredFinding
from sitegauge.metrics import key_numbers
from sitegauge.model.stored.change import Change
from sitegauge.model.stored.record import Record


def _technologies(value: Any) -> Iterator[Row]:
    from sitegauge.metrics.technologies.conclusions import copies_of  # It needs the HTML parser, which loads slowly.

    for found in value["technologies"]:
        category = next(iter(found["categories"]), None)
        for copy in copies_of(found):
            yield found["name"], copy["version"], category, found["confidence"], copy["resource"]


def _colors(source: str, value: Any) -> Iterator[Row]:
    for color in value["colors"]:
        yield color["hex"], source, color.get("count"), color.get("share"), color.get("in_use")


MEASUREMENTS: Mapping[str, tuple[TableName, Callable[[Any], Iterator[Row]]]] = {
    "technologies": ("technologies", _technologies),
    "css-colors": ("colors", partial(_colors, "css")),
    "screenshot-colors": ("colors", partial(_colors, "screenshot")),
    "html": ("elements", lambda value: iter(value["elements"].items())),
    "headers": ("headers", lambda value: ((name.lower(), text) for name, text in value["headers"])),
}
"""For each metric, its table and what makes rows of its value. The rows lack the site and the profile."""


def site_cells(records: Mapping[str, Record], wrong_page: str | None) -> dict[str, object]:
    """Returns what a day's records say for the table `sites`. `wrong_page` is the rule that knew it for one."""
    succeeded = {name: record for name, record in records.items() if record.outcome.status == "ok"}
    code = next((record.outcome.error.code.value for record in records.values() if record.outcome.error), None)
    latest = max(records.values(), key=lambda record: (record.captured_at, record.final_url or ""))
    figures = {} if wrong_page else succeeded

    def read(metric: str, entry: str) -> object:
        return figures[metric].summary.get(entry) if metric in figures else None

    return {
        "status": "failed" if not succeeded else "wrong_page" if wrong_page else "partial" if code else "ok",
        "code": code,
        "wrong_page": wrong_page,
        "url": latest.url,
        "final_url": latest.final_url,
        "title": read("page", "title"),
        "grade": read("headers", "grade"),
        **{key.name: read(key.metric, key.entry) for key in key_numbers()},
        "technology_count": read("technologies", "count"),
        "incomplete": " ".join(name for name, record in figures.items() if record.outcome.incomplete) or None,
    }


def change_row(change: Change, columns: Columns) -> Row:
    """`before` and `after` may be of any type, so they are given as JSON."""
    fields = change.to_dict()
    as_json = {name: json.dumps(fields[name]) for name in ("before", "after") if fields[name] is not None}
    return row_of(fields | as_json, columns)


def finding_row(stored: StoredFinding, date: str, columns: Columns) -> Row:
    """Gives the finding as it was worded on that day, with the first place where it was found."""
    finding = stored.said_on(date)
    place = finding.found_on[0]._asdict() if finding.found_on else {}
    return row_of(stored.to_dict() | finding._asdict() | place, columns)


def row_of(cells: Mapping[str, object], columns: Columns) -> Row:
    return tuple(map(cells.get, columns))
