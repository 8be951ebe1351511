"""Keeps the columns of an imported list that mean nothing to sitegauge, such as a rank or a client's number."""

from collections.abc import Iterable, Mapping

MAX_COLUMNS = 50
MAX_HEADING_LENGTH = 100
MAX_CELL_LENGTH = 1000
MAX_LENGTH_FOR_SITE = 4000
LIMITS = (
    f"A site keeps {MAX_COLUMNS} of them, with {MAX_CELL_LENGTH:,} characters in a cell "
    f"and {MAX_LENGTH_FOR_SITE:,} in all"
)
PREFIX = "list_"
"""Goes before the heading of such a column in a table that has a column of that name already."""


def within_limits(cells: Mapping[str, str]) -> dict[str, str]:
    """Returns the cells that hold something, as far as they fit. A cell that was cut ends with an ellipsis."""
    kept: dict[str, str] = {}
    room = MAX_LENGTH_FOR_SITE
    for heading, cell in cells.items():
        longest = min(MAX_CELL_LENGTH, room - len(heading))
        if cell and longest > 0 and len(kept) < MAX_COLUMNS:
            kept[heading] = cell if len(cell) <= longest else f"{cell[: longest - 1]}…"
            room -= len(heading) + len(kept[heading])
    return kept


def fits(cells: Mapping[str, str]) -> bool:
    return within_limits(cells) == {heading: cell for heading, cell in cells.items() if cell}


def merged(before: Mapping[str, str], newer: Mapping[str, str]) -> dict[str, str]:
    """Returns a site's cells after another list was imported. They replace the columns of the same name."""
    if not before:
        return within_limits(newer)
    replaced = {heading.casefold() for heading in newer}
    others = {heading: cell for heading, cell in before.items() if heading.casefold() not in replaced}
    return within_limits({**newer, **others})


def headings_of(all_cells: Iterable[Mapping[str, str]]) -> list[str]:
    """Returns each heading that any site has, in the order in which they first appear."""
    return list(dict.fromkeys(heading for cells in all_cells for heading in cells))
