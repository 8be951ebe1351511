"""Collects each day of the demo's sites in a real browser, then serves the dashboard on that history."""

import shlex
import signal
from collections.abc import Iterator
from datetime import date, timedelta
from tempfile import TemporaryDirectory
from threading import Event

import click

from demo.history.server import DemoServer
from demo.history.stories import CHECKED, DAYS, GROUPS, ON_A_PHONE, STORIES
from sitegauge.cli.progress import with_progress
from sitegauge.history.days import History
from sitegauge.model import clock
from sitegauge.model.failure import UsageError
from sitegauge.model.settings import Settings
from sitegauge.tracking.sites import Sites
from sitegauge.tracking.sweep import Sweep
from sitegauge.tracking.tracked_site import SiteRequest
from sitegauge.web.server import serve

TOUR = """\
Each client is a group, by which the tabs filter, and the tab Reports has each client's monthly report.
Northline's page has a phone's history and the findings of a weekly check.
The tab Ledger offers a day's tables as CSV. While the demo runs, this exports all days:
  SITEGAUGE_HOME={home} .venv/bin/sitegauge export {export}"""


@click.command()
@click.option("--days", type=click.IntRange(1, DAYS), default=DAYS, show_default=True, help="Days of history.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Of the dashboard. By default a free one.")
def main(days: int, port: int) -> None:
    # A day's loads must end before their folder is removed, so a signal is only noted.
    ended = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: ended.set())
    with TemporaryDirectory(prefix="sitegauge-demo-") as home, DemoServer() as sites:
        # The demo must reach neither the user's history, nor a deployed stack, nor a webhook.
        settings = Settings(chosen_home=home, allow=("127.0.0.1",), chromium=Settings.from_environment().chromium)
        click.echo(f"Collecting {days} days of {len(STORIES)} sites on this machine, into {home}", err=True)
        for line in collect(sites, days, settings):
            if ended.is_set():
                return
            click.echo(line, err=True)
        click.echo(f"\nA page to try in the URL box: {sites.url(next(iter(STORIES)))}", err=True)
        click.echo(TOUR.format(home=shlex.quote(home), export=shlex.quote(f"{home}/export")), err=True)
        try:
            serve(
                "127.0.0.1",
                port,
                settings,
                lambda url: click.echo(f"The dashboard is at {url} (Ctrl-C ends it)", err=True),
            )
        except UsageError as error:
            raise click.ClickException(str(error)) from None


def collect(sites: DemoServer, days: int, settings: Settings) -> Iterator[str]:
    """Collects the last days of each site's story, up to today, and yields a line of progress after each day."""
    Sites.open(settings).add(
        [
            SiteRequest.parse(sites.url(name), group=GROUPS[name], mobile=name in ON_A_PHONE, check=name in CHECKED)
            for name in STORIES
        ]
    )
    today = date.fromisoformat(clock.today())
    for day in range(DAYS - days + 1, DAYS + 1):
        sites.day = day
        stored_as = (today - timedelta(DAYS - day)).isoformat()
        sweep = Sweep(History.open(settings), stored_as, concurrency=3)
        attempts = list(with_progress(sweep.run(), len(sweep.pending), stored_as))
        failures = [each.failures[0].message for each in attempts if each.failures]
        count = f"{day - DAYS + days:2} of {days}"
        yield "; ".join([f"{count}  {stored_as}  {len(attempts) - len(failures)} collected", *failures])


if __name__ == "__main__":
    main()
