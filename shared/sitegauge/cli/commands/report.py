"""`sitegauge report` writes a month of a site or a group for a client."""

import click

from sitegauge.cli.options import group_option
from sitegauge.model.settings import Settings
from sitegauge.model.text import without_ci_commands
from sitegauge.reports.monthly.report import monthly_report
from sitegauge.store.opening import open_store


@click.command("report")
@click.argument("site", required=False)
@group_option
@click.option("--month", metavar="YYYY-MM", required=True, help="The month to report on.")
def command(site: str | None, group: str | None, month: str) -> None:
    """Write a month's report for a client, as one HTML file.

    It covers SITE, a group, or else all tracked sites, and goes to standard output:

    sitegauge report --group Acme --month 2026-12 > acme.html
    """
    report = monthly_report(open_store(Settings.from_environment()), month, site, group)
    click.echo(without_ci_commands(report.html, is_markup=True).encode())  # UTF-8, whatever the terminal's encoding
