"""Keeps an export's folder: its files, which appear whole or not at all, and the note of what it holds."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from itertools import chain, islice, product
from pathlib import Path
from typing import BinaryIO, Self

from sitegauge.exporting.formats import TableFile, file_kind
from sitegauge.exporting.schema import DATE, Columns, Row, TableName
from sitegauge.files.atomic import when_not_in_use, write_whole
from sitegauge.files.lock import lock
from sitegauge.model.failure import UsageError
from sitegauge.model.stored.formats import require_known_format

FORMAT = 1

_MANIFEST = "export.json"
# Drafts lie outside the tables' folders and have no extension, so that no query ever reads one.
_DRAFTS = ".drafts"
_LOCK = ".lock"
_GROWING_TABLES: tuple[TableName, ...] = ("sites", "technologies")


@dataclass(slots=True)
class Manifest:
    """Says what an export holds, so that days can be added to it."""

    file_format: str
    group: str | None
    site_columns: Columns = field(default_factory=dict)
    days: dict[str, str] = field(default_factory=dict)
    """For each exported day, the day on which it was written."""

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        if not (path := folder / _MANIFEST).exists():
            return None
        try:
            fields = json.loads(path.read_bytes())
            require_known_format(fields["format"], FORMAT)
            return cls(fields["file_format"], fields["group"], dict(fields["site_columns"]), dict(fields["days"]))
        except (ValueError, KeyError, TypeError):
            raise UsageError(f"{path} is damaged, or is another program's. Export to another folder") from None


class ExportFolder:
    """The files of one export."""

    def __init__(self, path: Path, manifest: Manifest, tables: Mapping[TableName, Columns]) -> None:
        self._path = path
        self._manifest = manifest
        self._tables = tables
        self._kind = file_kind(manifest.file_format)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keeps other exports out of the folder, and leaves no draft in it, not even one from an export that died."""
        self._path.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            if not lock(stack.enter_context((self._path / _LOCK).open("ab"))):
                raise UsageError(f"Another export is writing to {self._path}")
            stack.callback(shutil.rmtree, self._path / _DRAFTS, ignore_errors=True)
            (self._path / _DRAFTS).mkdir(exist_ok=True)
            self._add_new_columns()
            yield

    def has_finished(self, date: str) -> bool:
        """Whether the day is there, and was over when it was written."""
        is_over = self._manifest.days.get(date, date) > date
        return is_over and all(self._file_of(table, date).exists() for table in self._tables)

    def write_day(self, date: str, batches: Iterator[tuple[TableName, Iterable[Row]]], today: str) -> bool:
        """Writes all tables, and only then replaces the day's files. If there are no rows, it returns False."""
        if (first := next(batches, None)) is None:
            return False
        with ExitStack() as stack:
            files: dict[TableName, TableFile] = {}
            for table, columns in self._tables.items():
                files[table] = self._kind(stack.enter_context(self._draft(table)), columns, date)
                stack.callback(files[table].finish)
            for table, rows in chain([first], batches):
                files[table].write(rows)
        self._make_folders(date)
        for table in self._tables:
            self._publish(table, date)
        self._manifest.days = dict(sorted({**self._manifest.days, date: today}.items()))
        self._save_manifest()
        return True

    def _add_new_columns(self) -> None:
        """Gives the earlier days the columns that a list or a release has brought since, and leaves them empty."""
        self._manifest.site_columns = self._tables["sites"]
        if self._manifest.days:
            self._save_manifest()  # first, so that the order of the columns is fixed if this is interrupted
        for date, table in product(self._manifest.days, _GROWING_TABLES):
            with suppress(FileNotFoundError):
                if self._draft_widened(table, self._file_of(table, date)):
                    self._publish(table, date)  # only now, since Windows replaces no file that is open

    def _draft_widened(self, table: TableName, path: Path) -> bool:
        """Drafts a copy of the file with the columns that it lacks. Returns False if it has them all."""
        with path.open("rb") as earlier:
            try:
                added = dict(islice(self._tables[table].items(), self._kind.count_columns(earlier), None))
            except ValueError:
                raise UsageError(f"{path} is damaged. Delete it, and export again") from None
            if added:
                earlier.seek(0)
                with self._draft(table) as file:
                    self._kind.widen(earlier, file, added)
        return bool(added)

    @contextmanager
    def _draft(self, table: TableName) -> Iterator[BinaryIO]:
        with (self._path / _DRAFTS / table).open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())

    def _make_folders(self, date: str) -> None:
        """A folder takes room too, so all are made before the first file is moved."""
        for table in self._tables:
            self._file_of(table, date).parent.mkdir(parents=True, exist_ok=True)

    def _publish(self, table: TableName, date: str) -> None:
        when_not_in_use(lambda: (self._path / _DRAFTS / table).replace(self._file_of(table, date)))

    def _file_of(self, table: TableName, date: str) -> Path:
        return self._path / table / f"{DATE}={date}" / f"part-0.{self._manifest.file_format}"

    def _save_manifest(self) -> None:
        write_whole(self._path / _MANIFEST, json.dumps({"format": FORMAT, **asdict(self._manifest)}, indent=1).encode())
