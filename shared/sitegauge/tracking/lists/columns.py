"""Decides which columns of a list of sites are settings, and which are the list's own."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from sitegauge.files.csv_writer import as_before_writing
from sitegauge.files.spreadsheet import Header, Row, Spreadsheet, heading_word, parse_switch
from sitegauge.model.failure import UsageError
from sitegauge.tracking.groups import parse_group
from sitegauge.tracking.lists import own_columns

WRITTEN_COLUMNS = ("url", "browser", "lighthouse", "since", "budgets", "expect", "group", "mobile", "check")
"""The columns with which sitegauge writes its list. The first four tell such a list from any other."""

# A list may use these headings for something else, as for a phone number or a sum of money, so its cells decide.
_SETTINGS = {
    "group": ("group",),
    "mobile": ("mobile",),
    "check": ("check",),
    "budgets": ("budgets", "budget"),
    "expect": ("expect", "expectedtext", "expectedtexts"),
}
_NAMES_A_LIMIT = re.compile(r"[A-Za-z]\s{0,9}=")

Cells = Iterable[tuple[int, str]]
"""The cells of one column that hold something, each with its line."""


@dataclass(frozen=True, slots=True)
class ListColumns:
    """Says where in a row each column is."""

    width: int
    positions: Mapping[str, int]
    """The position of the site, and of each setting that the list has."""
    own: Mapping[str, int]

    def setting(self, row: Row, name: str) -> str:
        return row.cell(self.positions.get(name))

    def own_cells(self, row: Row) -> dict[str, str]:
        return {heading: as_before_writing(row.cell(position)) for heading, position in self.own.items()}


def sort_columns(sheet: Spreadsheet, header: Header, note: Callable[[str], None]) -> ListColumns:
    """Sorts the columns. `note` is told of each that has the heading of a setting but holds something else."""
    words = [heading_word(heading) for heading in header.headings]
    positions = dict(header.positions)
    for setting, names in _SETTINGS.items():
        for position in (at for name in names for at, word in enumerate(words) if word == name):
            cells = ((row.line, cell) for row in sheet.rows(below=header) if (cell := row.cell(position)))
            if doubt := _why_not_a_setting(setting, cells):
                note(f"The column {header.headings[position]!r} is kept as the list's own, and sets nothing. {doubt}")
            elif words[positions.setdefault(setting, position)] == words[position] and positions[setting] != position:
                note(f"Two columns are called {words[position]!r}. The second is kept as the list's own")
    taken = set(positions.values())
    if tuple(words[:4]) == WRITTEN_COLUMNS[:4]:
        taken.add(WRITTEN_COLUMNS.index("since"))
    return ListColumns(header.width, positions, _own_headings(header, taken))


def written_heading(heading: str) -> str:
    """Returns the heading under which one of a list's own columns is written, so that it is read back as such."""
    return own_columns.PREFIX + heading if heading_word(heading) in WRITTEN_COLUMNS else heading


def _why_not_a_setting(setting: str, cells: Cells) -> str | None:
    if setting == "budgets":
        return _why_not_budgets(cells)
    for line, cell in cells:
        try:
            if setting == "group":
                parse_group(cell)
            elif setting != "expect":
                parse_switch(cell, setting)
        except UsageError as problem:
            return f"Line {line}: {problem}"
    return None


def _why_not_budgets(cells: Cells) -> str | None:
    """One cell in the form NUMBER=LIMIT shows what the column is for. Any other cell is then a mistake in its row."""
    doubt = None
    for _, cell in cells:
        if _NAMES_A_LIMIT.search(cell):
            return None
        if cell.lower() != "none":
            doubt = "No cell has the form NUMBER=LIMIT, such as weight=1.5MB"
    return doubt


def _own_headings(header: Header, taken: set[int]) -> dict[str, int]:
    """Gives each remaining column a heading that no other has, in any letter case."""
    own: dict[str, tuple[str, int]] = {}
    for position, written in enumerate(header.headings):
        if position not in taken:
            heading = " ".join(as_before_writing(written).split())[: own_columns.MAX_HEADING_LENGTH]
            if written_heading(bare := heading.removeprefix(own_columns.PREFIX)) == heading:
                heading = bare
            while not heading or heading.casefold() in own:
                heading = f"{heading or 'column'}_{position + 1}"
            own[heading.casefold()] = heading, position
    return dict(own.values())
