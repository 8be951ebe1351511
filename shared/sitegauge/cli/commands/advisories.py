"""`sitegauge advisories` gets the data by which vulnerable and unsupported versions are found."""

import sys

import click

from sitegauge.cli.advisories import print_updates
from sitegauge.history.findings.lists import FindingList
from sitegauge.history.reflagging import reflag_sites
from sitegauge.model.advisories import ADVISORY_RULES, ENDOFLIFE, RETIRE
from sitegauge.model.settings import Settings
from sitegauge.model.text import counted
from sitegauge.reports.findings import listed_findings
from sitegauge.scanning.advisories.reading import is_url
from sitegauge.scanning.advisories.stored import read_advisories
from sitegauge.scanning.advisories.update import CREDITS, describe_source, update_advisories
from sitegauge.store.opening import open_store


@click.group("advisories")
def command() -> None:
    """Get the data on vulnerable and unsupported versions."""


@command.command()
@click.argument("source", required=False)
@click.option("--end-of-life", metavar="SOURCE", help="A URL or a file in the format of endoflife.date's products.")
def update(source: str | None, end_of_life: str | None) -> None:
    """Download the advisories, and flag the stored sites by them.

    SOURCE is a URL or a file in retire.js's format, or "public" for retire.js's own. If you name a source, only that
    is read. Otherwise both are, from where they were last read or from their public addresses.

    From then on, `sitegauge daily` reads them again every week. Nothing about your sites is sent.
    """
    settings = Settings.from_environment()
    given = {name: address for name, address in ((RETIRE, source), (ENDOFLIFE, end_of_life)) if address is not None}
    updates = update_advisories(settings, given)
    print_updates(updates, to_stderr=False)
    if credits := [CREDITS[each.name] for each in updates if not each.error]:
        click.echo(f"The data is from {' and '.join(credits)}.")
        store = open_store(settings)
        if reflag_sites(store, settings):
            _print_count(listed_findings(store))
    failed = [each.name for each in updates if each.error]
    sys.exit(2 if any(name in given and not is_url(given[name]) for name in failed) else 1 if failed else 0)


@command.command()
def status() -> None:
    """Show where the advisories are from, and how old they are."""
    settings = Settings.from_environment()
    data = read_advisories(settings)
    for name in data.sources:
        click.echo(describe_source(data, name))
    if not data.sources:
        click.echo("There are no advisories yet. `sitegauge advisories update` gets them.")
    else:
        click.echo(f"The data is from {' and '.join(CREDITS[name] for name in data.sources)}.")
    if settings.advisories == "off":
        click.echo("SITEGAUGE_ADVISORIES is off, so none are used or refreshed.")


def _print_count(open_findings: FindingList) -> None:
    # One that both the desktop and the phone have counts once, as `sitegauge findings` lists it.
    distinct = {(each.site, each.finding.rule, each.finding.subject) for each in open_findings}
    sites = [site for site, rule, _ in distinct if rule in ADVISORY_RULES]
    where = f" on {counted(len(set(sites)), 'site')}. `sitegauge findings` lists them" if sites else ""
    click.echo(f"Vulnerable or unsupported versions: {counted(len(sites), 'open finding')}{where}.")
