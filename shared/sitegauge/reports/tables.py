"""The sites, the changes and the views as flat tables, for a spreadsheet or a script."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sitegauge.files.csv_writer import csv_lines
from sitegauge.files.text_list import write_texts
from sitegauge.history.state import SiteState
from sitegauge.history.views import Move, Ranking, Usage
from sitegauge.metrics import key_numbers
from sitegauge.model.change import Change
from sitegauge.tracking.tracked_site import TrackedSite


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]

    def csv_lines(self) -> Iterator[str]:
        return csv_lines(self.columns, self.rows)


def sites_table(sites: Iterable[TrackedSite]) -> Table:
    """In a form that the reader of site lists takes back."""
    words = {True: "yes", False: "no"}
    rows = (
        (
            *(site.url, words[site.browser], words[site.lighthouse], site.since),
            " ".join(map(str, site.expected.budgets)),
            write_texts(site.expected.texts),
        )
        for site in sites
    )
    return Table(("url", "browser", "lighthouse", "since", "budgets", "expect"), rows)


def changes_table(changes: Iterable[Change]) -> Table:
    return _attributes(("date", "site", "metric", "subject", "summary", "before", "after", "since"), changes)


def moves_table(moves: Iterable[Move]) -> Table:
    return _attributes(("date", "site", "technology", "move", "before", "after"), moves)


def usage_table(usages: Iterable[Usage]) -> Table:
    rows = (
        (usage.name, usage.category, site, version, site not in untracked)
        for usage in usages
        for untracked in [set(usage.untracked)]
        for site, version in usage.sites.items()
    )
    return Table(("technology", "category", "site", "version", "tracked"), rows)


def states_table(states: Iterable[SiteState]) -> Table:
    names = [key.name for key in key_numbers()]
    rows = (
        (
            *(state.site, state.tracked, state.date, state.title, state.grade),
            *map(state.numbers.get, names),
            list(state.palette),
            [f"{name} {version}" if version else name for name, version, _ in state.technologies],
            state.failure and state.failure.code,
            list(state.incomplete),
        )
        for state in states
    )
    return Table(
        ("site", "tracked", "date", "title", "grade", *names, "palette", "technologies", "failure", "incomplete"), rows
    )


def ranking_table(ranking: Ranking) -> Table:
    names = [key.name for key in key_numbers()]
    rows = (
        (
            each.site,
            each.date,
            *(part.get(name) for name in names for part in (each.numbers, each.ranks)),
            list(each.incomplete),
        )
        for each in ranking.standings
    )
    return Table(("site", "date", *(column for name in names for column in (name, f"{name}_rank")), "incomplete"), rows)


def _attributes(columns: Sequence[str], things: Iterable[object]) -> Table:
    return Table(columns, ([getattr(thing, column) for column in columns] for thing in things))
