"""`sitegauge overview` compares all sites."""

from collections.abc import Sequence
from itertools import islice

import click

from sitegauge.cli.export import print_csv, print_json_lines
from sitegauge.cli.options import day_option, format_option, group_option
from sitegauge.history.state import Outage
from sitegauge.history.views import Move, Standing, Usage
from sitegauge.metrics import key_numbers
from sitegauge.model.settings import Settings
from sitegauge.model.shapes import KeyNumber, format_amount
from sitegauge.model.watched import listed
from sitegauge.reports import tables
from sitegauge.store.opening import open_store
from sitegauge.tracking import overview

_FORMATS = format_option("text", "json", "csv")
_NO_HISTORY = "No site has been measured yet. `sitegauge sites add example.com` and `sitegauge daily` make a start."
_COLUMNS_THAT_FIT = 5
_MOVES_SHOWN = 100


@click.group("overview")
def command() -> None:
    """Compare all sites: their states, technologies and ranks."""


@command.command("sites")
@group_option
@_FORMATS
def sites(group: str | None, format_: str) -> None:
    """Show each site's latest state."""
    states = overview.site_states(open_store(Settings.from_environment()), group)
    if format_ == "json":
        return print_json_lines(states)
    if format_ == "csv":
        return print_csv(tables.states_table(states))
    rows = [
        (
            each.site,
            each.date or "–",
            (each.title or "")[:40],
            each.grade or "",
            f"{each.outage.rule} since {each.outage.since}"
            if each.outage
            else each.failure.code
            if each.failure
            else "",
        )
        for each in states
    ]
    return _print_table(("Site", "Measured", "Title", "Security", "Failing"), rows, _NO_HISTORY)


@command.command("technologies")
@click.argument("name", required=False)
@click.option("--search", metavar="TEXT", default="", help="Words and versions, such as 'jquery 1.x' or '>=2 <3.5'.")
@group_option
@_FORMATS
def technologies(name: str | None, search: str, group: str | None, format_: str) -> None:
    """Show who uses which technology and version."""
    usages = overview.technology_usage(open_store(Settings.from_environment()), name, search, group)
    if format_ == "json":
        return print_json_lines(usages)
    if format_ == "csv":
        return print_csv(tables.usage_table(usages))
    if name:
        uses = [
            (_user(usage, site), ", ".join(filter(None, versions)) or "–")
            for usage in usages
            for site, versions in usage.copies.items()
        ]
        return _print_table(("Site", "Version"), uses, "No site is known to use that.")
    rows = [
        (
            each.name,
            each.category or "",
            f"{len(each.sites):,} of {each.measured:,} ({each.share:.0%})",
            listed(list(each.versions)),
            listed([_user(each, site) for site in each.sites]),
        )
        for each in usages
    ]
    return _print_table(("Technology", "Category", "Sites", "Versions", "Used by"), rows, "No technology was found.")


@command.command("moves")
@click.argument("name", required=False)
@day_option("--since", "The first day to show.")
@click.option("--limit", metavar="N", type=click.IntRange(1), help=f"By default {_MOVES_SHOWN} as text, or else all.")
@group_option
@_FORMATS
def moves(name: str | None, since: str | None, limit: int | None, group: str | None, format_: str) -> None:
    """Show who adopted, dropped or updated a technology, and when."""
    settings = Settings.from_environment()
    if format_ != "text":
        found = islice(overview.all_technology_moves(open_store(settings), name, since, group), limit)
        return print_json_lines(found) if format_ == "json" else print_csv(tables.moves_table(found))
    page = overview.technology_moves(open_store(settings), name, since, limit=limit or _MOVES_SHOWN, group=group)
    rows = [(move.date, move.site, move.technology, _describe_move(move)) for move in page.items]
    _print_table(("Date", "Site", "Technology", "Move"), rows, "No moves. They show from a site's second day on.")
    if page.next:
        click.echo(f"These are the newest {len(rows):,}. --limit shows more.", err=True)
    return None


@command.command("ranks")
@click.option(
    "--by",
    type=click.Choice([key.name for key in key_numbers()], case_sensitive=False),
    help="The key number to sort by. By default, the first that any site has.",
)
@group_option
@_FORMATS
def ranks(by: str | None, group: str | None, format_: str) -> None:
    """Show each site's rank on the key numbers. 1 is the best."""
    ranking = overview.ranking(open_store(Settings.from_environment()), by, group)
    if format_ == "json":
        return print_json_lines(ranking.standings)
    if format_ == "csv":
        return print_csv(tables.ranking_table(ranking))
    shown = [
        key for key in key_numbers() if ranking.has_figures(key.name) and (key.in_ranks_table or key.name == ranking.by)
    ]
    keys = sorted(shown, key=lambda key: key.name != ranking.by)[:_COLUMNS_THAT_FIT]
    rows = [
        (_marked(each.site, each.outage, each.date), *(_describe_rank(each, key) for key in keys))
        for each in ranking.standings
    ]
    return _print_table(("Site", *(key.label for key in keys)), rows, _NO_HISTORY)


def _user(usage: Usage, site: str) -> str:
    name = f"{site} (not tracked)" if site in usage.untracked else site
    return _marked(name, *usage.outages.get(site, (None, None)))


def _marked(site: str, outage: Outage | None, last_figures: str | None) -> str:
    return f"{site} ({outage.rule} since {outage.since}, figures of {last_figures})" if outage else site


def _describe_move(move: Move) -> str:
    if move.move == "version":
        return f"{move.before} to {move.after}"
    return f"{move.move} {move.after or move.before or ''}"


def _describe_rank(standing: Standing, key: KeyNumber) -> str:
    if standing.outage and key.name in standing.numbers:
        return format_amount(standing.numbers[key.name], key.unit)
    if key.name not in standing.ranks:
        return "incomplete" if key.name in standing.numbers else "–"
    return f"#{standing.ranks[key.name]} {format_amount(standing.numbers[key.name], key.unit)}"


def _print_table(columns: Sequence[str], rows: Sequence[Sequence[str]], if_empty: str) -> None:
    from sitegauge.cli.terminal import console, table

    if rows:
        console().print(table(columns, rows))
    else:
        click.echo(if_empty, err=True)
