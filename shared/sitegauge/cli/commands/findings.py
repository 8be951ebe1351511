"""`sitegauge findings` shows what is wrong with the tracked sites."""

from collections.abc import Iterable
from itertools import islice

import click

from sitegauge.cli.export import print_csv, print_json_lines
from sitegauge.cli.options import format_option, group_option, refuse_site_with_group
from sitegauge.history.findings.causes import place_wording
from sitegauge.history.findings.stored import StoredFinding
from sitegauge.model.profile import HistoryKey
from sitegauge.model.settings import Settings
from sitegauge.model.target import Target
from sitegauge.reports.findings import findings_table, listed_findings, once_for_both_profiles
from sitegauge.store.opening import open_store
from sitegauge.tracking.overview import site_state

_SHOWN = 100


@click.command("findings")
@click.argument("site", required=False)
@group_option
@click.option("--all", "include_closed", is_flag=True, help="Add the dismissed and the closed ones.")
@click.option("--limit", metavar="N", type=click.IntRange(1), help=f"By default {_SHOWN} as text, and otherwise all.")
@format_option("text", "json", "csv")
def command(site: str | None, group: str | None, include_closed: bool, limit: int | None, format_: str) -> None:
    """Show what is wrong with one site, a group or all, worst first."""
    refuse_site_with_group(site, group)
    store, key = open_store(Settings.from_environment()), Target.parse(site).key if site else None
    findings = listed_findings(store, key, include_closed=include_closed, group=group)
    # An empty list must not read as good news about a site that was never loaded.
    is_unknown = key is not None and not ((state := site_state(store, key)) and state.attempted_on)
    if is_unknown:
        click.echo(f"Nothing is stored for {key}. `sitegauge daily` collects the sites that are tracked.", err=True)
    if format_ == "json":
        print_json_lines(islice(findings, limit))
    elif format_ == "csv":
        print_csv(findings_table(islice(findings, limit)))
    elif (page := once_for_both_profiles(findings).page(limit=limit or _SHOWN)).items:
        _print_text(page.items)
        if page.next:
            click.echo(f"These are the first {len(page.items):,}. --limit shows more.", err=True)
    elif not is_unknown:
        click.echo("No findings." if include_closed else "No open findings. --all adds the closed ones.", err=True)


def _print_text(findings: Iterable[StoredFinding]) -> None:
    from sitegauge.cli.terminal import console, finding_lines

    terminal = console()
    for stored in findings:
        life = f"from {stored.since}, closed {stored.until}" if stored.until else f"since {stored.since}"
        notes = [HistoryKey(stored.site, stored.series).label, life, *(["dismissed"] if stored.dismissed else [])]
        subject = stored.finding.subject  # It is shown whole, since `dismiss` takes it.
        about = None if subject == Target.parse(stored.site).url else f"Subject: {subject}"
        details = [*(f"On {place_wording(place)}" for place in stored.finding.found_on), *stored.effects]
        terminal.print(finding_lines(stored.finding, about, notes, details, is_over=not stored.is_open))
        terminal.print()
