"""`sitegauge changes` shows what changed from day to day."""

from itertools import groupby, islice

import click

from sitegauge.cli.export import print_csv, print_json_lines
from sitegauge.cli.options import day_option, format_option, group_option, refuse_site_with_group
from sitegauge.history.changes import Feed, checked_feed
from sitegauge.model.profile import HistoryKey
from sitegauge.model.settings import Settings
from sitegauge.model.text import printable
from sitegauge.reports.tables import changes_table
from sitegauge.store.opening import open_store
from sitegauge.tracking.overview import site_state
from sitegauge.tracking.sites import Sites

_SHOWN = 100


@click.command("changes")
@click.argument("site", required=False)
@group_option
@click.option("-m", "--metric", metavar="NAME", help="Only this metric's.")
@day_option("--since", "The first day to show.")
@day_option("--until", "The last day to show.")
@click.option("--limit", metavar="N", type=click.IntRange(1), help=f"By default {_SHOWN} as text, and otherwise all.")
@format_option("text", "json", "csv")
def command(
    site: str | None,
    group: str | None,
    metric: str | None,
    since: str | None,
    until: str | None,
    limit: int | None,
    format_: str,
) -> None:
    """Show what changed on one site, in a group or on all, newest first."""
    refuse_site_with_group(site, group)
    store = open_store(Settings.from_environment())
    feed = checked_feed(store, site, metric, since, until, Sites(store.entries).keys_in(group))
    if format_ == "json":
        print_json_lines(islice(feed, limit))
    elif format_ == "csv":
        print_csv(changes_table(islice(feed, limit)))
    else:
        _print_text(feed, limit or _SHOWN)


def _print_text(feed: Feed, limit: int) -> None:
    page = feed.page_to_read(limit=limit)
    for (date, site), changes in groupby(
        page.items, lambda change: (change.date, HistoryKey(change.site, change.profile).label)
    ):
        click.echo(f"{click.style(date, dim=True)}  {click.style(printable(site), bold=True)}")
        for change in changes:
            click.echo(f"  {printable(change.summary)}")
    if page.next:
        click.echo(f"These are the newest {len(page.items):,}. --limit shows more.", err=True)
    elif not page.items and feed.site and site_state(feed.store, feed.site) is None:
        click.echo(f"Nothing is stored for {feed.site}. `sitegauge sites add` tracks a site.", err=True)
    elif not page.items:
        click.echo("No changes. They show from a site's second day on.", err=True)
