"""Writes CSV whose cells are safe to open in a spreadsheet and to print in a terminal."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain

from sitegauge.model.text import printable


class _Unbuffered:
    """A file whose `write` returns the line, which `writerow` then returns in turn."""

    write = str


def csv_lines(columns: Iterable[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Yields the header and then each row, with its line ending. None is an empty cell, and a list is joined."""
    writer = csv.writer(_Unbuffered())
    return (writer.writerow(map(_cell, row)) for row in chain([columns], rows))


def without_formula(text: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_before_writing(cell: str) -> str:
    """Takes away the apostrophe that `without_formula` put there."""
    return cell[1:] if cell.startswith("'") and without_formula(cell[1:]) == cell else cell


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    return without_formula(printable(value)) if isinstance(value, str) else value
