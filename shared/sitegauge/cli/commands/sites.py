"""`sitegauge sites` manages the list of tracked sites."""

import json
import sys
from typing import BinaryIO

import click

from sitegauge.cli.export import print_csv
from sitegauge.cli.options import Command, expectation_options, format_option, group_option
from sitegauge.model.failure import Failure, UsageError
from sitegauge.model.settings import Settings
from sitegauge.model.target import Target
from sitegauge.model.text import counted, printable
from sitegauge.reports.tables import sites_table
from sitegauge.scanning.expectations import Expectations, Revision
from sitegauge.tracking.lists.site_import import import_sites
from sitegauge.tracking.lists.site_list import MAX_LIST_BYTES
from sitegauge.tracking.machine import machine_id
from sitegauge.tracking.sites import Sites
from sitegauge.tracking.tracked_site import SiteRequest, TrackedSite

_VERBS = {"added": "Added", "updated": "Updated", "unchanged": "Already tracked:"}
_ROWS_SHOWN = 50


@click.group("sites")
def command() -> None:
    """Choose the sites that are collected every day."""


def _collection_options(subcommand: Command) -> Command:
    """Adds the options that say how a site is collected."""
    browser = click.option("--browser/--no-browser", default=None, help="Render the page. On for a new site.")
    lighthouse = click.option("--lighthouse/--no-lighthouse", default=None, help="Run Lighthouse. Off for a new site.")
    mobile = click.option("--mobile/--no-mobile", default=None, help="Also load it as a phone. Off for a new site.")
    check = click.option("--check/--no-check", default=None, help="Check the whole site weekly. Off for a new site.")
    group = click.option("--group", metavar="NAME", help="Put it in this group, such as a client. '' means none.")
    return group(browser(lighthouse(mobile(check(subcommand)))))


@command.command()
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@_collection_options
@expectation_options
@click.option("--clear-budgets", is_flag=True, help="Remove the budgets that were set before.")
@click.option("--clear-expect", is_flag=True, help="Remove the texts that were expected before.")
def add(
    urls: tuple[str, ...],
    browser: bool | None,
    lighthouse: bool | None,
    mobile: bool | None,
    check: bool | None,
    group: str | None,
    budgets: tuple[str, ...],
    texts: tuple[str, ...],
    clear_budgets: bool,
    clear_expect: bool,
) -> None:
    """Track sites, or change the settings of tracked ones."""
    revision = Revision(Expectations.parse(budgets, texts), clear_budgets, clear_expect)
    try:
        requests = [
            SiteRequest.parse(url, browser, lighthouse, revision, group=group, mobile=mobile, check=check)
            for url in urls
        ]
    except Failure as invalid:
        raise UsageError(f"{invalid}. No site was added") from None
    settings = Settings.from_environment()
    for added in Sites.open(settings).add(requests, named_on=machine_id(settings)):
        click.echo(f"{_VERBS[added.effect]} {_describe_site(added.site)}")


@command.command()
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
def remove(urls: tuple[str, ...]) -> None:
    """Stop tracking sites. Their history stays."""
    try:
        keys = dict.fromkeys(Target.parse(url).key for url in urls)
    except Failure as invalid:
        raise UsageError(f"{invalid}. No site was removed") from None
    sites, unknown = Sites.open(Settings.from_environment()), []
    for key in keys:
        if sites.remove(key):
            click.echo(f"Removed {key}")
        else:
            unknown.append(key)
    if unknown:
        raise UsageError(f"Not tracked: {', '.join(unknown)}. `sitegauge sites list` shows those that are")


@command.command("list")
@group_option
@format_option("text", "json", "csv")
def list_(group: str | None, format_: str) -> None:
    """Show the tracked sites. `import` reads the CSV back."""
    tracked = Sites.open(Settings.from_environment())
    sites = tracked.all() if group is None else tracked.in_group(group)
    if format_ == "csv":
        print_csv(sites_table(sites))
        return
    site = None
    for site in sites:
        print(json.dumps(site.to_dict()) if format_ == "json" else _describe_site(site))
    if site is None:
        click.echo("No site is tracked. `sitegauge sites add example.com` adds one.", err=True)


@command.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--first", metavar="N", type=click.IntRange(1), help="Take only the first N sites.")
@_collection_options
@format_option("text", "json")
def import_(file: BinaryIO, first: int | None, group: str | None, format_: str, **switches: bool | None) -> None:
    """Track the sites of a plain list, a ranked list or a CSV.

    A CSV has a column `url` or `domain`, and may have `group`, `browser`, `lighthouse`, `mobile`, `check`, `budgets`
    and `expect`. Its other columns are kept for `export`. FILE may be - for standard input.
    """
    content = file.read(MAX_LIST_BYTES + 1)
    imported = import_sites(Sites.open(Settings.from_environment()), content, first=first, group=group, **switches)
    if format_ == "json":
        click.echo(json.dumps(imported.to_dict()))
    else:
        for note in imported.notes:
            click.echo(printable(note), err=True)
        for row in imported.unusable[:_ROWS_SHOWN]:
            click.echo(f"Line {row.line}: {printable(row.problem)}", err=True)
        if len(imported.unusable) > _ROWS_SHOWN:
            click.echo(f"… and {len(imported.unusable) - _ROWS_SHOWN:,} more", err=True)
        others = {
            "updated": imported.effects["updated"],
            "already tracked": imported.effects["unchanged"],
            "repeated": imported.repeated,
            "unusable": len(imported.unusable),
        }
        rest = [f"{number:,} {what}" for what, number in others.items() if number]
        click.echo(", ".join([f"{counted(imported.effects['added'], 'site')} added", *rest]))
    sys.exit(1 if imported.unusable else 0)


def _describe_site(site: TrackedSite) -> str:
    switches = {
        "no browser": not site.browser,
        "Lighthouse": site.lighthouse,
        "mobile": site.mobile,
        "check": site.check,
    }
    notes = [f"group {printable(site.group)}"] if site.group else []
    notes += [note for note, applies in switches.items() if applies]
    notes += [*map(str, site.expected.budgets), *(f"expects “{printable(text)}”" for text in site.expected.texts)]
    return f"{site.key}  ({', '.join(notes)})" if notes else site.key
