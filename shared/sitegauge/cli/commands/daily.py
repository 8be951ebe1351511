"""`sitegauge daily` collects the tracked sites on this machine."""

import sys
from collections.abc import Sequence

import click

from sitegauge.cli.advisories import print_updates
from sitegauge.cli.ledger import print_ledger
from sitegauge.cli.options import day_option, format_option
from sitegauge.cli.progress import with_progress
from sitegauge.history.days import History
from sitegauge.history.reflagging import reflag_sites
from sitegauge.history.task_kinds import SCAN
from sitegauge.model import clock
from sitegauge.model.failure import StoreError
from sitegauge.model.profile import HistoryKey
from sitegauge.model.secrets.redaction import mask_parameters
from sitegauge.model.settings import Settings
from sitegauge.model.text import counted, printable
from sitegauge.scanning.advisories.update import refresh_advisories
from sitegauge.scanning.concurrency import usable_cores
from sitegauge.scanning.scanner import MAX_TIMEOUT
from sitegauge.tracking.closing import close_day
from sitegauge.tracking.machine import sweep_lock
from sitegauge.tracking.messages.posting import WebhookError
from sitegauge.tracking.sweep import Sweep

_LOG_LINES = 10
_SITES_NAMED = 5


@click.command("daily")
@day_option("--date", "Store the results under this past day, and not under today (UTC).")
@click.option("--concurrency", metavar="N", type=click.IntRange(1, 64), help="Sites at once.")
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, MAX_TIMEOUT, min_open=True),
    help=f"Per attempt at a site.  [default: {SCAN.time_limit:g}]",
)
@format_option("text", "json")
def command(date: str | None, concurrency: int | None, timeout: float | None, format_: str) -> None:
    """Collect every tracked site on this machine.

    Run it again to resume: what the day has already is left alone, and what failed or is incomplete is tried
    again.
    """
    date = date or clock.today()
    settings = Settings.from_environment()
    with sweep_lock(settings, on_wait=lambda: click.echo("Another sweep is running. Waiting for it to end.", err=True)):
        all_ok = _collect(settings, date, concurrency, timeout, format_)
    sys.exit(0 if all_ok else 1)


def _collect(settings: Settings, date: str, concurrency: int | None, timeout: float | None, format_: str) -> bool:
    """Sweeps and closes the day. Returns False if a site or the webhook failed."""
    history = History.open(settings)
    print_updates(refresh_advisories(settings), to_stderr=True)
    sweep = Sweep(history, date, concurrency, timeout, usable_cores())
    if sweep.left_alone:
        click.echo(printable(mask_parameters(_left_alone(sweep.left_alone, date))), err=True)
    elif not sweep.sites:
        click.echo("No site is tracked. `sitegauge sites add example.com` adds one.", err=True)
        reflag_sites(history.store, settings)  # those that `scan --save` stored
        return True
    left = len({task.target.key for task in sweep.pending})
    done = f"; {sweep.sites - left:,} done already" if left < sweep.sites else ""
    if sweep.sites:
        click.echo(f"Collecting {counted(left, 'site')} for {date}{done}", err=True)
    try:
        all_ok = _run_with_progress(sweep)
    except (KeyboardInterrupt, StoreError):
        click.echo(f"\nInterrupted. `sitegauge daily --date {date}` resumes.", err=True)
        raise
    ledger = sweep.ledger()
    if ledger.expected or format_ == "json":
        print_ledger(ledger, format_)
    else:
        click.echo(f"{date}: nothing was collected. A site's days can only be added in their order.")
    try:
        close_day(history.store, ledger, settings, say=lambda line: click.echo(line, err=True))
    except WebhookError as error:
        click.echo(printable(f"✗ {error}. The next `sitegauge daily` tries again."), err=True)
        return False
    return all_ok


def _left_alone(sites: Sequence[str], date: str) -> str:
    named = ", ".join(sites[:_SITES_NAMED]) + (", …" if len(sites) > _SITES_NAMED else "")
    return f"Leaving {counted(len(sites), 'site')} alone, for which a day after {date} is stored: {named}"


def _run_with_progress(sweep: Sweep) -> bool:
    """Runs the sweep, with a bar on a terminal and a few lines in a log. Returns False if a site failed."""
    total, failed = len(sweep.pending), 0
    step = max(_LOG_LINES, total // _LOG_LINES)
    for done, attempt in enumerate(with_progress(sweep.run(), total, "Collecting"), 1):
        if attempt.failures:
            failed += 1
            failure = attempt.failures[0]
            site = HistoryKey.parse(attempt.task.key).label
            click.echo(printable(mask_parameters(f"✗ {site}  {failure.code}: {failure.message}")), err=True)
        if done % step == 0 and not sys.stderr.isatty():
            click.echo(f"{done:,} of {total:,} done, {failed:,} failed", err=True)
    return not failed
