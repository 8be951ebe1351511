"""`sitegauge export` writes the history as tables."""

import sys
from pathlib import Path

import click

from sitegauge.cli.options import day_option, group_option
from sitegauge.exporting.export import export_days
from sitegauge.history.days import History
from sitegauge.model.failure import UsageError
from sitegauge.model.settings import Settings
from sitegauge.model.text import counted, printable
from sitegauge.model.watched import listed


@click.command("export")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@day_option("--since", "The first day. Days from then on are written anew, even if the folder has them.")
@day_option("--until", "The last day.")
@group_option
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["csv", "parquet"], case_sensitive=False),
    help="By default that of the folder's earlier export, or else csv.",
)
def command(folder: Path, since: str | None, until: str | None, group: str | None, file_format: str | None) -> None:
    """Write the history as tables, for DuckDB, Athena or a spreadsheet.

    The files are FOLDER/TABLE/date=YYYY-MM-DD/part-0.csv or .parquet. Run it again to add the days since.
    """
    exported = export_days(
        History.open(Settings.from_environment()),
        folder,
        since=since,
        until=until,
        file_format=file_format,
        group=group,
        on_written=lambda date: click.echo(f"Wrote {date}", err=True),
    )
    if not (exported.written or exported.kept):
        period = f"{f' from {since}' if since else ''}{f' up to {until}' if until else ''}"
        raise UsageError(f"No day is stored{period}, so nothing was exported. `sitegauge daily` collects a day")
    kept = f"; it had {len(exported.kept):,} already" if exported.kept else ""
    click.echo(printable(f"Exported {counted(len(exported.written), 'day')} to {folder}{kept}"))
    if exported.lost:
        problem = f"The store has lost {counted(len(exported.lost), 'value')}, whose rows are missing"
        click.echo(printable(f"{problem}: {listed(exported.lost)}"), err=True)
        sys.exit(1)
