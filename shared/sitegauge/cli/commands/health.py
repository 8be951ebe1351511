"""`sitegauge health` shows a day's ledger."""

import click

from sitegauge.cli.ledger import print_ledger
from sitegauge.cli.options import day_option, format_option, group_option
from sitegauge.model import clock
from sitegauge.model.settings import Settings
from sitegauge.store.opening import open_store
from sitegauge.tracking.health import ledger_of


@click.command("health")
@day_option("--date", "The day to show. By default, today (UTC).")
@group_option
@format_option("text", "json")
@click.option("--all", "all_sites", is_flag=True, help="List every site with a problem, not a few for each cause.")
def command(date: str | None, group: str | None, format_: str, all_sites: bool) -> None:
    """Show what a day collected, what failed and why."""
    print_ledger(
        ledger_of(open_store(Settings.from_environment()), date or clock.today(), group=group),
        format_,
        all_sites=all_sites,
    )
