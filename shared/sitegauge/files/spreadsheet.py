"""Reads CSV as people and spreadsheets save it: with any usual separator, a byte-order mark, a title, empty rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from io import StringIO
from itertools import chain, islice

from sitegauge.files.user_files import decode_text
from sitegauge.model.failure import UsageError

Columns = Mapping[str, Sequence[str]]
"""For each column, the headings that it may have, best first, in lower case and without spaces or punctuation."""

# On a tie the earlier wins: a file with semicolons often has decimal commas.
_SEPARATORS = "\t;,|"
_SAMPLE_ROWS = 100
_NAMED_SEPARATOR = re.compile(r'"?sep=(.)"?[\r\n]', re.I)  # Excel's own first line
_NOT_A_WORD = re.compile(r"[\W_]+")
_ADDRESS = re.compile(r"\S+\.\w\w\S*")
PADDING = " \t\r\n\xa0\u200b\u2009\u202f\u3000\ufeff"
_END = "\0"  # a last row of our own, which a quote that is never closed swallows
_YES = frozenset("yes y true t on 1 1.0 x ✓ ✔ ja wahr oui vrai sí si verdadero vero".split())
_NO = frozenset("no n false f off 0 0.0 nein falsch non faux falso".split())


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    written: Sequence[str]
    """The cells with their padding, up to the last that holds something."""

    def cell(self, position: int | None) -> str:
        """Returns the cell without its padding, or an empty string if the row has no such cell."""
        return "" if position is None or position >= len(self.written) else self.written[position].strip(PADDING)


@dataclass(frozen=True, slots=True)
class Header:
    line: int
    headings: Sequence[str]
    positions: Mapping[str, int]
    """The position of each wanted column that the file has."""

    @property
    def width(self) -> int:
        return len(self.headings)


class Spreadsheet:
    """A CSV file, whose separator is the one that splits the most rows."""

    def __init__(self, content: bytes) -> None:
        self._text = decode_text(content)
        named = _NAMED_SEPARATOR.match(self._text)
        self._first_line = 2 if named else 1
        self.separator = named[1] if named else max(_SEPARATORS, key=self._rows_split_by)

    def rows(self, below: Header | None = None) -> Iterator[Row]:
        """Yields the rows that are not empty. With `below`, it skips the header and wherever that is repeated."""
        rows = self._rows(self.separator)
        if below is None:
            return rows
        headings = next(row.written for row in rows if row.line == below.line)
        return (row for row in rows if row.written != headings)

    def usual_width(self) -> int:
        widths = Counter(len(row.written) for row in islice(self.rows(), _SAMPLE_ROWS))
        return max(sorted(widths), key=widths.__getitem__, default=1)

    def header(self, columns: Columns, required: str) -> Header | None:
        """Finds the row near the top that names the most columns, `required` among them. Above it is a title."""
        candidates = [row for row in islice(self.rows(), _SAMPLE_ROWS) if _may_be_header(row, columns, required)]
        if not candidates:
            return None
        row = max(candidates, key=lambda row: (len(_headings(row, columns)), len(row.written)))
        words = _words(row)
        positions = {}
        for column, heading in _headings(row, columns).items():
            if words.count(heading) > 1:
                raise UsageError(f"Line {row.line} has two columns called {heading!r}. Rename one")
            positions[column] = words.index(heading)
        return Header(row.line, [cell.strip(PADDING) for cell in row.written], positions)

    def _rows_split_by(self, separator: str) -> int:
        return sum(len(cells) > 1 for _, cells in islice(self._cells(separator), _SAMPLE_ROWS))

    def _rows(self, separator: str) -> Iterator[Row]:
        for line, cells in self._cells(separator):
            if cells[-1].endswith(_END):
                if cells != [_END]:
                    raise _unclosed_quote(line)
                return
            while cells and not cells[-1].strip(PADDING):
                cells.pop()
            if cells:
                yield Row(line, cells)

    def _cells(self, separator: str) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(chain(StringIO(self._text, newline=""), [_END]), delimiter=separator, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                if cells and line >= self._first_line:
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error:  # the cell outgrew the reader's limit of 131,072 characters
            yield line, ["", _END]


def parse_switch(cell: str, column: str) -> bool | None:
    """Reads a cell that says yes or no, in one of several languages. An empty cell gives None."""
    word = cell.lower()
    if word and word not in _YES and word not in _NO:
        raise UsageError(f"The column {column} must say yes or no, not {cell[:40]!r}")
    return word in _YES if word else None


def heading_word(heading: str) -> str:
    """Returns a heading as `Columns` lists it: in lower case, and without spaces or punctuation."""
    return _NOT_A_WORD.sub("", heading).lower()


def _unclosed_quote(line: int) -> UsageError:
    return UsageError(f"Line {line} opens a quote that is never closed, or has a cell of over 131,072 characters")


def _words(row: Row) -> list[str]:
    return [heading_word(cell) for cell in row.written]


def _headings(row: Row, columns: Columns) -> dict[str, str]:
    words = _words(row)
    found = {column: [name for name in names if name in words] for column, names in columns.items()}
    return {column: names[0] for column, names in found.items() if names}


def _may_be_header(row: Row, columns: Columns, required: str) -> bool:
    """Whether the row could be the header. `example.com,website` is data, though one cell is like a heading."""
    headings = _headings(row, columns)
    has_address = any(_ADDRESS.fullmatch(cell.strip()) for cell in row.written)
    return required in headings and (len(headings) > 1 or not has_address)
