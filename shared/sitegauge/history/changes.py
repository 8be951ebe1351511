"""Reads the feeds of changes. They were worked out when the days were written, so a page costs one short read."""

from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, replace

from sitegauge.history import feed_keys, merging
from sitegauge.metrics import require_metric
from sitegauge.model.clock import parse_day
from sitegauge.model.profile import HistoryKey
from sitegauge.model.stored.change import Change, without_repeats_on_a_phone
from sitegauge.model.target import Target
from sitegauge.store.paging import Paged, page_of
from sitegauge.store.protocol import Store

CHANGES = "change"


@dataclass(frozen=True, slots=True)
class Feed:
    """The changes that match some filters, newest day first and within a day by site. `Feed(store)` has them all."""

    store: Store
    site: str | None = None
    """This is a site's key, not its URL."""
    metric: str | None = None
    technology: str | None = None
    """A technology's name may be in any letter case."""
    since: str | None = None
    until: str | None = None
    """Both days are included."""
    both_profiles: bool = False
    """Whether a site's feed includes the changes on a phone. The feeds of all sites always do."""
    among: Set[str] | None = None
    """The keys of the sites to which the feed is narrowed, such as those of a group."""
    admits: Callable[[Change], bool] | None = None

    def __iter__(self) -> Iterator[Change]:
        return (change for _, change in self.with_places())

    def page(self, after: str = "", limit: int = 100) -> Paged[Change]:
        placed, cursor = page_of(self.with_places(after), limit, lambda found: found[0])
        return Paged([change for _, change in placed], cursor)

    def page_to_read(self, after: str = "", limit: int = 100) -> Paged[Change]:
        """Returns a page for a person, on which what both profiles saw is one line."""
        page = self.page(after, limit)
        return Paged(without_repeats_on_a_phone(page.items), page.next)

    def with_places(self, after: str = "") -> Iterator[tuple[str, Change]]:
        """Yields each change with its place in the feed, which serves as a cursor."""
        if self.among and not self.site and len(self.among) <= merging.FEW_SITES and not self.technology:
            of_sites = (replace(self, site=site, both_profiles=True) for site in self.among)
            yield from merging.by_places(each.with_places(after) for each in of_sites)
            return
        if self.site and self.both_profiles:
            keys = (self.site, str(HistoryKey(self.site, "mobile")))
            feeds = (replace(self, site=key, both_profiles=False) for key in keys)
            yield from merging.by_places(each.with_places(after) for each in feeds)
            return
        feed = self._narrowest()
        start = max(after, feed_keys.start_of(self.until or ""))
        for key, entry in self.store.entries.of_kind(CHANGES, feed + start, prefix=feed):
            if entry["date"] < (self.since or ""):
                return
            if self._admits(change := Change.from_entry(entry)):
                yield key.removeprefix(feed), change

    def _narrowest(self) -> str:
        """Returns the key prefix of the smallest stored feed that holds all the changes asked for."""
        if self.site:
            return feed_keys.of_site(self.site)
        if self.technology:
            return feed_keys.of_technology(self.technology)
        return feed_keys.of_metric(self.metric) if self.metric else feed_keys.ALL

    def _admits(self, change: Change) -> bool:
        if self.among is not None and change.site not in self.among:
            return False
        if self.admits and not self.admits(change):
            return False
        if self.technology and feed_keys.of_technology(self.technology) not in feed_keys.other_feeds(change):
            return False
        return self.metric in (None, change.metric)


def checked_feed(
    store: Store,
    site: str | None,
    metric: str | None,
    since: str | None,
    until: str | None,
    among: Set[str] | None = None,
) -> Feed:
    """Makes a feed from the filters that a user typed, and raises if one is not valid."""
    first, last = (parse_day(day) if day else None for day in (since, until))
    name = metric.strip().lower() if metric else None
    if name not in (None, feed_keys.AVAILABILITY):
        name = require_metric(name or "")
    return Feed(store, site and Target.parse(site).key, name, since=first, until=last, both_profiles=True, among=among)
