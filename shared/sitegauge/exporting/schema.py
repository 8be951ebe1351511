"""Declares the columns of each exported table. They are the same on every day, whatever that day measured."""

from collections.abc import Iterable, Mapping
from typing import Literal

from sitegauge.metrics import key_numbers
from sitegauge.tracking.lists.own_columns import PREFIX

ColumnType = Literal["text", "integer", "number", "boolean", "date"]
Columns = Mapping[str, ColumnType]
TableName = Literal["technologies", "colors", "elements", "headers", "changes", "findings", "sites"]
Row = tuple[object, ...]
"""It has a cell for each column of its table, in their order."""

DATE = "date"
"""The column that a day's folder stands for."""

_KEY: Columns = {"site": "text", "profile": "text"}
_FRACTIONAL = "cls"


def _texts(names: str) -> Columns:
    return dict.fromkeys(names.split(), "text")


def fixed_columns() -> dict[TableName, Columns]:
    """Returns the columns of every table, apart from those that come from an imported list."""
    numbers: Columns = {
        key.name: "number" if key.unit in ("ms", "share") or key.name == _FRACTIONAL else "integer"
        for key in key_numbers()
    }
    return {
        "technologies": {**_KEY, **_texts("name version category"), "confidence": "integer", "resource": "text"},
        "colors": {**_KEY, **_texts("hex source"), "count": "integer", "share": "number", "in_use": "boolean"},
        "elements": {**_KEY, "name": "text", "count": "integer"},
        "headers": {**_KEY, **_texts("name value")},
        "changes": {**_KEY, **_texts("metric subject summary before after"), "since": "date"},
        "findings": {
            **_KEY,
            **_texts("rule severity subject message advice url"),
            "since": "date",
            "until": "date",
            "dismissed": "boolean",
            "confirmed": "boolean",
            **_texts("task page"),
            "line": "integer",
        },
        "sites": {
            **_KEY,
            **_texts("group status code wrong_page url final_url title grade"),
            **numbers,
            "technology_count": "integer",
            "incomplete": "text",
        },
    }


class Schema:
    """The columns of one export. Those of `sites` only ever grow, so that added days fit the earlier ones."""

    def __init__(self, own_headings: Iterable[str], earlier: Columns | None = None) -> None:
        """`own_headings` come from the imported lists, and `earlier` is what `sites` has in the export so far."""
        self.tables = fixed_columns()
        taken = {DATE, *self.tables["sites"]}
        columns = {**(earlier or {}), **self.tables["sites"]}
        # SQL does not tell `Owner` from `owner`, so neither does the export.
        spellings = {name.casefold(): name for name in columns}
        self.column_of: dict[str, str] = {}
        """The column of each of the lists' own headings."""
        headings = list(own_headings)
        in_lists = {heading.casefold() for heading in headings}
        for heading in headings:
            name = heading
            while name.casefold() in taken or (name != heading and name.casefold() in in_lists):
                name = PREFIX + name
            self.column_of[heading] = spellings.setdefault(name.casefold(), name)
            columns.setdefault(self.column_of[heading], "text")
        self.tables["sites"] = columns
