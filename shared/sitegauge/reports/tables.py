"""The sites, the changes and the views as flat tables, for a spreadsheet or a script."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sitegauge.files.csv_writer import csv_lines
from sitegauge.files.text_list import write_texts
from sitegauge.history.state import Outage, SiteState
from sitegauge.history.views import Move, Ranking, Usage
from sitegauge.metrics import key_numbers
from sitegauge.model.stored.change import Change
from sitegauge.model.versions import with_versions
from sitegauge.tracking.lists.columns import WRITTEN_COLUMNS, written_heading
from sitegauge.tracking.lists.own_columns import headings_of
from sitegauge.tracking.tracked_site import TrackedSite

_OUTAGE_COLUMNS = ("outage", "outage_since")


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]

    def csv_lines(self) -> Iterator[str]:
        return csv_lines(self.columns, self.rows)


def sites_table(sites: Iterable[TrackedSite]) -> Table:
    """In a form that the reader of site lists takes back."""
    words = {True: "yes", False: "no"}
    sites = list(sites)
    own = headings_of(site.columns for site in sites)
    rows = (
        (
            *(site.url, words[site.browser], words[site.lighthouse], site.since),
            " ".join(map(str, site.expected.budgets)),
            write_texts(site.expected.texts),
            *(site.group, words[site.mobile], words[site.check]),
            *map(site.columns.get, own),
        )
        for site in sites
    )
    return Table((*WRITTEN_COLUMNS, *map(written_heading, own)), rows)


def changes_table(changes: Iterable[Change]) -> Table:
    return _attributes(("date", "site", "metric", "subject", "summary", "before", "after", "since", "profile"), changes)


def moves_table(moves: Iterable[Move]) -> Table:
    return _attributes(("date", "site", "technology", "move", "before", "after"), moves)


def usage_table(usages: Iterable[Usage]) -> Table:
    def rows(usage: Usage) -> Iterator[Sequence[Any]]:
        share = round(usage.share, 6)
        for site, versions in usage.copies.items():
            outage, last_figures = usage.outages.get(site, (None, None))
            tracked = site not in usage.untracked
            for version in versions:
                yield usage.name, usage.category, site, version, tracked, *_outage_cells(outage), last_figures, share

    columns = ("technology", "category", "site", "version", "tracked", *_OUTAGE_COLUMNS, "last_figures", "share")
    return Table(columns, (row for usage in usages for row in rows(usage)))


def states_table(states: Iterable[SiteState]) -> Table:
    names = [key.name for key in key_numbers()]
    rows = (
        (
            *(state.site, state.tracked, state.date, state.title, state.grade),
            *map(state.numbers.get, names),
            list(state.palette),
            [with_versions(each.name, each.versions) for each in state.technologies],
            state.failure and state.failure.code,
            list(state.incomplete),
            *_outage_cells(state.outage),
        )
        for state in states
    )
    return Table(
        (
            "site",
            "tracked",
            "date",
            "title",
            "grade",
            *names,
            "palette",
            "technologies",
            "failure",
            "incomplete",
            *_OUTAGE_COLUMNS,
        ),
        rows,
    )


def ranking_table(ranking: Ranking) -> Table:
    names = [key.name for key in key_numbers()]
    rows = (
        (
            each.site,
            each.date,
            *(part.get(name) for name in names for part in (each.numbers, each.ranks)),
            list(each.incomplete),
            *_outage_cells(each.outage),
        )
        for each in ranking.standings
    )
    figures = (column for name in names for column in (name, f"{name}_rank"))
    return Table(("site", "date", *figures, "incomplete", *_OUTAGE_COLUMNS), rows)


def _outage_cells(outage: Outage | None) -> tuple[str | None, str | None]:
    return (outage.rule, outage.since) if outage else (None, None)


def _attributes(columns: Sequence[str], things: Iterable[object]) -> Table:
    return Table(columns, ([getattr(thing, column) for column in columns] for thing in things))
