"""Keeps the list of tracked sites, and knows what it was on any earlier day."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from typing import Literal, NamedTuple, Self

from sitegauge.history.expected import note_expectations
from sitegauge.model import clock
from sitegauge.model.settings import Settings
from sitegauge.scanning.expectations import Expectations
from sitegauge.store.opening import open_store
from sitegauge.store.protocol import Entries, Entry, Store
from sitegauge.tracking.groups import count_groups, members_of
from sitegauge.tracking.tracked_site import FORMAT, SiteRequest, TrackedSite

Effect = Literal["added", "updated", "unchanged"]

_TRACKED = "site"
# How a site was tracked before it was removed or switched, under `<the day it ended>/<key>`. In that order, one
# range holds all that still applied on a day.
_FORMER = "former-site"
_REMOVED = "removed-site"
_FEW = 20  # more than these are compared with one pass over all sites, and not looked up one by one
_BATCH = 5000


@dataclass(frozen=True, slots=True)
class Added:
    """A site that was asked for, and what the request did to the list."""

    site: TrackedSite
    effect: Effect


class Labels(NamedTuple):
    """What the user has said of a site that has no effect on how it is collected."""

    group: str | None
    columns: Mapping[str, str]


class Sites:
    """The tracked sites in a store."""

    def __init__(self, entries: Entries, on_revised: Callable[[str], None] = lambda _key: None) -> None:
        """`on_revised` is called with the key of each tracked site whose budgets or expected texts have changed."""
        self._entries = entries
        self._on_revised = on_revised

    @classmethod
    def open(cls, settings: Settings) -> Self:
        store = open_store(settings)
        return cls(store.entries, partial(_judge_today_again, store, settings))

    def get(self, key: str) -> TrackedSite | None:
        entry = self._entries.get(_TRACKED, key)
        return TrackedSite.from_entry(entry) if entry else None

    def all(self, after: str = "") -> Iterator[TrackedSite]:
        """Yields the sites in the order of their keys, reading pages as they are needed."""
        return (TrackedSite.from_entry(entry) for _, entry in self._entries.of_kind(_TRACKED, after))

    def in_group(self, name: str) -> list[TrackedSite]:
        """Returns the tracked sites of a group, or raises `UnknownGroupError`, which lists the known groups."""
        return members_of(name, self.all())

    def keys_in(self, group: str | None) -> Set[str] | None:
        """Returns the keys of a group's sites as a filter for the feeds and views. Without a group there is none."""
        return None if group is None else {site.key for site in self.in_group(group)}

    def add(self, requests: Sequence[SiteRequest], *, named_on: str | None = None) -> list[Added]:
        """Tracks the sites, with one result for each distinct one. `named_on` is for URLs typed on this machine."""
        today = clock.today()
        found = self.all() if len(requests) > _FEW else filter(None, (self.get(request.key) for request in requests))
        before = {site.key: site for site in found}
        removals = self._removals_of({request.key for request in requests} - before.keys())
        after: dict[str, TrackedSite] = {}
        for request in self._with_known_spelling(requests):
            site = request.applied_to(
                after.get(request.key) or before.get(request.key), today, removals.get(request.key, {})
            )
            after[site.key] = replace(site, named_on=named_on) if named_on else site
        changed = [site for site in after.values() if site != before.get(site.key)]
        switched = (before[site.key] for site in changed if site.key in before and site.since == today)
        self._keep_former(switched, until=today)
        revised = {site.key: site.expected for site in changed if _has_other_expectations(site, before.get(site.key))}
        note_expectations(self._entries, revised, today)
        for start in range(0, len(changed), _BATCH):
            self._entries.put(_TRACKED, {site.key: site.to_entry() for site in changed[start : start + _BATCH]})
        for key in revised.keys() & before.keys():
            self._on_revised(key)
        return [Added(site, _effect(before.get(key), site)) for key, site in after.items()]

    def remove(self, key: str) -> bool:
        """Returns False if the site is not tracked. Its history stays, and its settings return if it is added again."""
        if site := self.get(key):
            self._keep_former([site], until=clock.today())
            removal = {"format": FORMAT, "date": clock.today(), "switches": site.switches, **site.expected.to_dict()}
            self._entries.put(_REMOVED, {key: {**removal, "group": site.group, "columns": dict(site.columns)}})
            self._entries.delete(_TRACKED, key)
            if site.expected:
                note_expectations(self._entries, {key: Expectations()}, clock.today())
        return site is not None

    def removed(self) -> dict[str, str]:
        """Returns the day on which each removed site was last removed. It may have been added again since."""
        return {key: entry["date"] for key, entry in self._entries.of_kind(_REMOVED)}

    def labels(self) -> dict[str, Labels]:
        """Returns the labels of the tracked sites, and those that the removed ones last had."""
        entries = (each for kind in (_REMOVED, _TRACKED) for each in self._entries.of_kind(kind))
        return {key: Labels(entry.get("group"), entry.get("columns", {})) for key, entry in entries}

    def tracked_on(self, day: str) -> dict[str, TrackedSite]:
        """Returns the sites that were tracked on a day, with the switches that they had then."""
        former = (TrackedSite.from_entry(entry) for _, entry in self._entries.of_kind(_FORMER, after=_day_after(day)))
        return {site.key: site for sites in (self.all(), former) for site in sites if site.since <= day}

    def track_earlier(self, sites: Iterable[TrackedSite], day: str) -> None:
        """Makes a past day expect the sites that were added since, because it is being swept for them."""
        if later := [site for site in sites if site.since > day]:
            tracked = self.tracked_on(day)
            self._keep_former((replace(site, since=day) for site in later if site.key not in tracked), _day_after(day))

    def _with_known_spelling(self, requests: Sequence[SiteRequest]) -> Iterator[SiteRequest]:
        """Spells each group as its other sites do, so that `Acme` and `ACME` do not become two groups."""
        regrouped = {request.key for request in requests if request.group}
        others = (site for site in self.all() if site.key not in regrouped) if regrouped else ()
        spellings = {name.casefold(): name for name in count_groups(others)}
        for request in requests:
            name = request.group and spellings.setdefault(request.group.casefold(), request.group)
            yield request if name == request.group else replace(request, group=name)

    def _removals_of(self, keys: Set[str]) -> dict[str, Entry]:
        removals: Iterable[tuple[str, Entry | None]] = (
            self._entries.of_kind(_REMOVED)
            if len(keys) > _FEW
            else ((key, self._entries.get(_REMOVED, key)) for key in keys)
        )
        return {key: entry for key, entry in removals if entry and key in keys}

    def _keep_former(self, sites: Iterable[TrackedSite], until: str) -> None:
        if former := {f"{until}/{site.key}": site.to_entry() for site in sites if site.since < until}:
            self._entries.put(_FORMER, former)


def count_effects(results: Iterable[Added]) -> dict[Effect, int]:
    counts = Counter(result.effect for result in results)
    return {"added": counts["added"], "updated": counts["updated"], "unchanged": counts["unchanged"]}


def _judge_today_again(store: Store, settings: Settings, key: str) -> None:
    if store.days.read(key, today := clock.today()):
        from sitegauge.history.change_index import updating_index

        with store.together(), updating_index(store, settings, key, today, ()):
            pass  # No day changes, only what follows from it.


def _has_other_expectations(site: TrackedSite, before: TrackedSite | None) -> bool:
    return site.expected != before.expected if before else bool(site.expected)


def _effect(before: TrackedSite | None, after: TrackedSite) -> Effect:
    return "added" if before is None else "unchanged" if before == after else "updated"


def _day_after(day: str) -> str:
    return (min(date.fromisoformat(day), date.max - timedelta(1)) + timedelta(1)).isoformat()
