"""Reads the views over all sites. Each reads one small entry for each site, and no day."""

import time
from collections.abc import Callable, Collection, Iterator
from functools import cache

from sitegauge.history.changes import Feed
from sitegauge.history.feed_keys import TECHNOLOGIES
from sitegauge.history.state import STATES, SiteState
from sitegauge.history.technology_search import TechnologySearch
from sitegauge.history.views import Move, Ranking, Usage, ranking_of, usages_of
from sitegauge.metrics import key_numbers
from sitegauge.model import clock
from sitegauge.model.failure import UsageError
from sitegauge.model.profile import HistoryKey
from sitegauge.store.paging import Paged
from sitegauge.store.protocol import Store
from sitegauge.tracking.sites import Sites


def site_states(store: Store, group: str | None = None) -> list[SiteState]:
    """Returns, by name, the states of the tracked sites and of those that a saved scan or a message brought in.

    A site that was removed is left out, unless it has been measured since. A group has only tracked sites.
    """
    sites = Sites(store.entries)
    tracked, removed = sites.keys_in(group) or {site.key for site in sites.all()}, sites.removed()
    states = {key: SiteState(key) for key in tracked}
    is_current = _current_days(store)
    for key, entry in store.entries.of_kind(STATES):
        if HistoryKey.parse(key).series != "desktop" or (group is not None and key not in tracked):
            continue
        state = SiteState.from_entry(key, entry, is_current, tracked=key in tracked)
        if state.tracked or (state.attempted_on or "") > removed.get(key, ""):
            states[key] = state
    return [states[key] for key in sorted(states)]


def removed_states(store: Store, listed: Collection[str]) -> list[SiteState]:
    """Returns, by name, the states of the removed sites that have a history and are not among those `listed`."""
    is_current = _current_days(store)
    entries = ((key, store.entries.get(STATES, key)) for key in Sites(store.entries).removed() if key not in listed)
    return [SiteState.from_entry(key, entry, is_current, tracked=False) for key, entry in entries if entry]


def site_state(store: Store, site: str) -> SiteState | None:
    """Returns None if the site with this key is not tracked and has no history."""
    tracked = Sites(store.entries).get(site) is not None
    if entry := store.entries.get(STATES, site):
        return SiteState.from_entry(site, entry, _current_days(store), tracked=tracked)
    return SiteState(site) if tracked else None


def technology_usage(
    store: Store, technology: str | None = None, search: str = "", group: str | None = None
) -> list[Usage]:
    """Returns who uses what today, the most used first. A name may be in any letter case."""
    usages = usages_of(site_states(store, group), TechnologySearch(search))
    return [usage for usage in usages if not technology or usage.name.casefold() == technology.casefold()]


def technology_moves(
    store: Store,
    technology: str | None = None,
    since: str | None = None,
    after: str = "",
    limit: int = 100,
    group: str | None = None,
) -> Paged[Move]:
    """Returns who adopted, dropped or updated what, newest first. What a site had on its first day is no move."""
    page = _feed_of_moves(store, technology, since, group).page(after, limit)
    return Paged(list(map(Move.of, page.items)), page.next)


def all_technology_moves(
    store: Store, technology: str | None = None, since: str | None = None, group: str | None = None
) -> Iterator[Move]:
    return map(Move.of, _feed_of_moves(store, technology, since, group))


def ranking(store: Store, by: str | None = None, group: str | None = None) -> Ranking:
    """Ranks the sites on every key number, and sorts them on `by`, or else on the first that any site has."""
    names = [key.name for key in key_numbers()]
    if by and by not in names:
        raise UsageError(f"There is no key number {by[:60]!r}. They are: {', '.join(names)}")
    return ranking_of(site_states(store, group), by)


def _feed_of_moves(store: Store, technology: str | None, since: str | None, group: str | None) -> Feed:
    among = Sites(store.entries).keys_in(group)
    return Feed(store, metric=TECHNOLOGIES, admits=Move.is_told_by, technology=technology, since=since, among=among)


def _current_days(store: Store) -> Callable[[str], bool]:
    """Returns a test that a day is neither in the future, as release 0.1 allowed, nor expired.

    On AWS a state expires with the site's newest day, so it can outlive the day that one metric's figures are from.
    """
    today, now = clock.today(), time.time()
    return cache(lambda date: date <= today and (store.days.expiry(date) or now) >= now)
