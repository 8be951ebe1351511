"""Exports days to a folder, or one table of one day as CSV."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from sitegauge.exporting.folder import ExportFolder, Manifest
from sitegauge.exporting.formats import dated_csv_lines
from sitegauge.exporting.reading import DayReader
from sitegauge.exporting.schema import TableName
from sitegauge.history.days import History
from sitegauge.model import clock
from sitegauge.model.failure import UsageError
from sitegauge.tracking.groups import parse_group


@dataclass(slots=True)
class Exported:
    """What an export did. The days are listed newest first."""

    lost: list[str]
    """Names each value that was missing from the store, and so has no rows."""
    written: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    """The days that the folder had already."""


def export_days(
    history: History,
    path: Path,
    *,
    since: str | None = None,
    until: str | None = None,
    file_format: str | None = None,
    group: str | None = None,
    on_written: Callable[[str], None] = lambda _date: None,
) -> Exported:
    """Writes the stored days that the folder lacks, or with `since`, all of them from that day on.

    The format and the group are those of the folder's earlier export, unless they are given.
    """
    today = clock.today()
    if since and until and since > until:
        raise UsageError(f"--since {since} is after --until {until}")
    try:
        manifest = _manifest_for(path, file_format, group)
        reader = DayReader(history, manifest.group, manifest.site_columns)
        folder, exported = ExportFolder(path, manifest, reader.schema.tables), Exported(reader.lost)
        with folder.writing():
            for date in reader.dates(since, min(until or today, today)):
                if since is None and folder.has_finished(date):
                    exported.kept.append(date)
                elif folder.write_day(date, reader.rows(date, reader.schema.tables), today):
                    exported.written.append(date)
                    on_written(date)
    except OSError as error:
        remedy = "No file is half written, and the same command goes on from here"
        raise UsageError(f"{path} cannot be written: {error.strerror or error}. {remedy}") from None
    return exported


def table_as_csv(history: History, table: TableName, date: str, group: str | None = None) -> Iterator[str]:
    """Yields the lines of the file that an export would have for this table and day."""
    reader = DayReader(history, group)
    rows = (row for _, batch in reader.rows(date, [table]) for row in batch)
    return dated_csv_lines(reader.schema.tables[table], rows, date)


def _manifest_for(path: Path, file_format: str | None, group: str | None) -> Manifest:
    """Refuses to mix formats or groups in one folder, since a query over it would then miss rows without a word."""
    if (earlier := Manifest.read(path)) is None:
        return Manifest(file_format or "csv", group)
    if file_format not in (None, earlier.file_format):
        raise UsageError(f"{path} holds an export as {earlier.file_format}. Export {file_format} to another folder")
    if group is not None and (
        earlier.group is None or parse_group(earlier.group).casefold() != parse_group(group).casefold()
    ):
        holds = f"the group {earlier.group!r}" if earlier.group else "all sites"
        raise UsageError(f"{path} holds an export of {holds}. Export the group {group!r} to another folder")
    return earlier
