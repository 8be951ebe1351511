"""Writes one table of one day as a CSV or a Parquet file."""

import csv
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from itertools import islice
from typing import Any, BinaryIO, Protocol

from sitegauge.exporting.schema import DATE, Columns, Row
from sitegauge.files.csv_writer import csv_lines
from sitegauge.model.failure import UsageError

_ROWS_IN_GROUP = 50_000


class TableFile(Protocol):
    """Writes a table into an open file."""

    def __init__(self, file: BinaryIO, columns: Columns, date: str) -> None: ...

    def write(self, rows: Iterable[Row]) -> None: ...

    def finish(self) -> None: ...

    @staticmethod
    def count_columns(file: BinaryIO) -> int:
        """Counts the columns of a file that was written earlier, as they are counted in the schema."""

    @staticmethod
    def widen(earlier: BinaryIO, file: BinaryIO, added: Columns) -> None:
        """Copies an earlier file, with these columns added and empty."""


def dated_csv_lines(columns: Iterable[str], rows: Iterable[Row], date: str) -> Iterator[str]:
    """A CSV file may be opened by itself, so it repeats the date that its folder gives."""
    return csv_lines((DATE, *columns), ((date, *row) for row in rows))


class CsvFile:
    def __init__(self, file: BinaryIO, columns: Columns, date: str) -> None:
        self._file = file
        self._date = date
        file.write(next(dated_csv_lines(columns, (), date)).encode())

    def write(self, rows: Iterable[Row]) -> None:
        self._file.write("".join(islice(dated_csv_lines((), rows, self._date), 1, None)).encode())

    def finish(self) -> None:
        """A CSV file has no ending."""

    @staticmethod
    def count_columns(file: BinaryIO) -> int:

        return len(next(csv.reader([file.readline().decode(errors="replace")]), ())) - 1

    @staticmethod
    def widen(earlier: BinaryIO, file: BinaryIO, added: Columns) -> None:
        """The writer leaves no line break in a cell, so each line is a row."""
        headings, empty_cells = (line.encode() for line in csv_lines(["", *added], [[None] * (len(added) + 1)]))
        file.write(earlier.readline().rstrip(b"\r\n") + headings)
        file.writelines(line.rstrip(b"\r\n") + empty_cells for line in earlier)


class ParquetFile:
    """It has no column for the date, since pyarrow and pandas refuse a folder that gives one twice."""

    def __init__(self, file: BinaryIO, columns: Columns, date: str) -> None:
        import pyarrow.parquet

        self._columns = columns
        self._rows: list[Row] = []
        self._writer = pyarrow.parquet.ParquetWriter(file, _arrow_table(columns, []).schema)

    def write(self, rows: Iterable[Row]) -> None:
        self._rows += rows
        if len(self._rows) >= _ROWS_IN_GROUP:
            self._write_group()

    def finish(self) -> None:
        try:
            self._write_group()
        finally:
            self._writer.close()

    def _write_group(self) -> None:
        rows, self._rows = self._rows, []
        if rows:
            self._writer.write_table(_arrow_table(self._columns, rows))

    @staticmethod
    def count_columns(file: BinaryIO) -> int:
        import pyarrow.parquet

        return len(pyarrow.parquet.read_schema(file))

    @staticmethod
    def widen(earlier: BinaryIO, file: BinaryIO, added: Columns) -> None:
        import pyarrow.parquet

        table = pyarrow.parquet.ParquetFile(earlier).read(use_threads=False)
        for field in _arrow_table(added, []).schema:
            table = table.append_column(field, pyarrow.nulls(len(table), field.type))
        pyarrow.parquet.write_table(table, file)


def file_kind(file_format: str) -> type[TableFile]:
    if file_format == "csv":
        return CsvFile
    if find_spec("pyarrow") is None:
        remedy = "Install it with `pip install 'sitegauge[parquet]'`, or export with --format csv"
        raise UsageError(f"Parquet needs pyarrow, which comes with the extra `parquet`. {remedy}")
    return ParquetFile


def _arrow_table(columns: Columns, rows: list[Row]) -> Any:
    import pyarrow

    types = {"integer": pyarrow.int64(), "number": pyarrow.float64(), "boolean": pyarrow.bool_()}
    arrays = {}
    for position, (name, kind) in enumerate(columns.items()):
        cells: list[Any] = [row[position] for row in rows]
        if kind in types:
            arrays[name] = pyarrow.array(cells, types[kind])
        else:
            # A site's text may hold half of a surrogate pair, which UTF-8 cannot.
            texts = pyarrow.array([cell and cell.encode(errors="replace") for cell in cells], pyarrow.string())
            arrays[name] = texts.cast(pyarrow.date32()) if kind == "date" else texts
    return pyarrow.table(arrays)
