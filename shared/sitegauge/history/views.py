"""Works out the views over all sites from their latest states: technologies in use, and ranks."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from sitegauge.history.feed_keys import TECHNOLOGIES
from sitegauge.history.state import Outage, SiteState
from sitegauge.history.technology_search import TechnologySearch
from sitegauge.metrics import key_numbers
from sitegauge.model.stored.change import Change
from sitegauge.model.versions import version_order


@dataclass(frozen=True, slots=True)
class Usage:
    """Who uses one technology."""

    name: str
    category: str | None
    sites: dict[str, str | None]
    """The version on each site, or None where it is not known. Of several copies, it is one that the search matches."""
    copies: dict[str, list[str | None]]
    """Every version on each site that the search matches, the oldest first."""
    untracked: set[str]
    """Those of the sites that are not tracked, so that what is known of them may be old."""
    outages: dict[str, tuple[Outage, str | None]]
    """Those of the sites that are down or show a wrong page, each with the day of its last figures."""
    measured: int
    """How many sites have had their technologies measured, whatever was found on them."""

    @property
    def share(self) -> float:
        return len(self.sites) / self.measured

    @property
    def versions(self) -> dict[str, int]:
        """Counts the sites on each known version, the newest first."""
        counts = Counter(version for versions in self.copies.values() for version in versions if version)
        return {version: counts[version] for version in sorted(counts, key=version_order, reverse=True)}

    def to_dict(self) -> dict[str, Any]:
        return {
            "technology": self.name,
            "category": self.category,
            "share": round(self.share, 6),
            "measured": self.measured,
            "versions": self.versions,
            "sites": self.sites,
            "several_versions": {site: versions for site, versions in self.copies.items() if len(versions) > 1},
            "untracked": sorted(self.untracked),
            "outages": {site: outage._asdict() | {"date": date} for site, (outage, date) in self.outages.items()},
        }


@dataclass(frozen=True, slots=True)
class Move:
    """A site took up a technology, dropped it, or went to another version."""

    date: str
    site: str
    technology: str
    move: Literal["adopted", "dropped", "version"]
    before: str | None
    after: str | None
    """`before` and `after` are versions, where they are known. Those of several copies are joined by commas."""

    @staticmethod
    def is_told_by(change: Change) -> bool:
        """Whether a change of the technologies is a move. Those on a phone and those of a theme are not."""
        return change.profile == "desktop" and not is_theme_change(change)

    @classmethod
    def of(cls, change: Change) -> Self:
        before, after = change.before, change.after
        move: Any = "adopted" if before is None else "dropped" if after is None else "version"
        return cls(change.date, change.site, change.subject, move, before or None, after or None)

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


@dataclass(frozen=True, slots=True)
class Standing:
    """One site's key numbers, and its rank on each."""

    site: str
    date: str | None
    numbers: Mapping[str, float]
    ranks: Mapping[str, int]
    """Rank 1 is the best, and equal figures share one. An incomplete figure, or a site in an outage, has none."""
    incomplete: Sequence[str]
    """The names of the numbers that were measured on only a part of the page."""
    outage: Outage | None

    def to_dict(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return fields | {"outage": self.outage and self.outage._asdict()}


@dataclass(frozen=True, slots=True)
class Ranking:
    """The standings of all sites, best first."""

    standings: Sequence[Standing]
    ranked: Mapping[str, int]
    """How many sites have a rank on each key number."""
    by: str
    """The key number that gives the order."""

    def has_figures(self, name: str) -> bool:
        """Whether any site has this key number, even if none has a rank on it."""
        return any(name in standing.numbers for standing in self.standings)


def is_theme_change(change: Change) -> bool:
    from sitegauge.metrics.technologies.themes import THEME_SUBJECTS  # It needs the HTML parser, which loads slowly.

    return change.subject in THEME_SUBJECTS.values()


def usages_of(states: Sequence[SiteState], search: TechnologySearch) -> list[Usage]:
    """Returns who uses each technology and version that the search matches, the most used first."""
    usages: dict[str, Usage] = {}
    measured = sum(TECHNOLOGIES in state.measured for state in states)
    for state in states:
        for technology in state.technologies:
            if not (versions := search.versions_found(technology)):
                continue
            name, version, category, _ = technology
            if name not in usages:
                usages[name] = Usage(name, category, {}, {}, set(), {}, measured)
            usages[name].sites[state.site] = version if version in versions else versions[-1]
            usages[name].copies[state.site] = versions
            if not state.tracked:
                usages[name].untracked.add(state.site)
            if state.outage:
                usages[name].outages[state.site] = state.outage, state.date
    return sorted(usages.values(), key=lambda usage: (-len(usage.sites), usage.name.casefold()))


def ranking_of(states: Sequence[SiteState], by: str | None) -> Ranking:
    """Ranks the sites that have figures, and sorts them on `by`. Those with no rank on it come last."""
    signs = {key.name: 1 if key.best == "lowest" else -1 for key in key_numbers()}
    complete = [{} if state.outage else state.complete_numbers for state in states]
    fields = {
        name: sorted(sign * numbers[name] for numbers in complete if name in numbers) for name, sign in signs.items()
    }
    standings = [
        Standing(
            state.site,
            state.date,
            state.numbers,
            {name: bisect_left(fields[name], signs[name] * figure) + 1 for name, figure in numbers.items()},
            state.incomplete,
            state.outage,
        )
        for state, numbers in zip(states, complete, strict=True)
        if state.numbers
    ]
    by = by or next((name for name, figures in fields.items() if figures), key_numbers()[0].name)
    standings.sort(key=lambda standing: (standing.ranks.get(by, len(states) + 1), bool(standing.outage), standing.site))
    return Ranking(standings, {name: len(figures) for name, figures in fields.items()}, by)
