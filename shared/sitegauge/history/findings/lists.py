"""Stores findings so that each list of them is one range of keys, and reads those lists.

A finding is stored twice: in its site's list and in that of all sites. Each list holds the open findings, worst and
then newest first; then the dismissed ones that still last; then the closed ones, the last to close first.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, replace

from sitegauge.history import feed_keys, merging
from sitegauge.history.findings.stored import StoredFinding, finding_id
from sitegauge.model.profile import history_keys
from sitegauge.store.paging import Paged, page_of
from sitegauge.store.protocol import Store

FINDINGS = "finding"

_OPEN, _DISMISSED, _CLOSED = "1 ", "2 ", "3 "


@dataclass(frozen=True, slots=True)
class FindingList:
    """The findings that match some filters. `FindingList(store)` has the open ones of all sites, worst first."""

    store: Store
    site: str | None = None
    """This is a site's key, not its URL. It may be the key of another series of the site's days."""
    include_closed: bool = False
    """Whether the dismissed and the closed findings follow the open ones."""
    closed_since: str | None = None
    """With `include_closed`, the list ends before the findings that closed earlier than this day."""
    admits_site: Callable[[str], bool] | None = None
    """It is given a site's key, and says whether the site's findings are listed."""
    among: Set[str] | None = None
    """The keys of the sites to which the list is narrowed, such as those of a group."""
    whole_site: bool = False
    """Whether the findings of the site's other series, which are the phone's and the check's, are included."""
    admits: Callable[[StoredFinding], bool] | None = None

    def __iter__(self) -> Iterator[StoredFinding]:
        return (stored for _, stored in self.with_places())

    def page(self, after: str = "", limit: int = 100) -> Paged[StoredFinding]:
        placed, cursor = page_of(self.with_places(after), limit, lambda found: found[0])
        return Paged([stored for _, stored in placed], cursor)

    def with_places(self, after: str = "") -> Iterator[tuple[str, StoredFinding]]:
        """Yields each finding with its place in the list, which serves as a cursor."""
        # The open findings of all sites are few enough to search. The closed ones grow with every day.
        if self.include_closed and self.among and not self.site and len(self.among) <= merging.FEW_SITES:
            of_sites = (replace(self, site=site, whole_site=True) for site in self.among)
            yield from merging.by_places(each.with_places(after) for each in of_sites)
            return
        if self.site and self.whole_site:
            lists = (replace(self, site=key, whole_site=False) for key in history_keys(self.site))
            yield from merging.by_places(each.with_places(after) for each in lists)
            return
        prefix = feed_keys.of_site(self.site) if self.site else feed_keys.ALL
        wanted = prefix if self.include_closed else prefix + _OPEN
        for key, entry in self.store.entries.of_kind(FINDINGS, prefix + after, prefix=wanted):
            stored = StoredFinding.from_entry(entry)
            if stored.until and stored.until < (self.closed_since or ""):
                return
            if self.among is not None and stored.site not in self.among:
                continue
            if (self.admits_site is None or self.admits_site(stored.site)) and (not self.admits or self.admits(stored)):
                yield key.removeprefix(prefix), stored


def by_place(findings: Iterable[StoredFinding]) -> dict[str, StoredFinding]:
    return {_place_of(stored): stored for stored in findings}


def file_findings(store: Store, findings: Mapping[str, StoredFinding], outdated: Mapping[str, StoredFinding]) -> None:
    """Stores some findings and then deletes others, each by its place. A finding that lasts never expires.

    The site's own list gains one first and loses it last, so it knows of every copy.
    """
    for place, stored in findings.items():
        copies = {
            prefix + place: stored.to_entry() for prefix in (feed_keys.of_site(stored.history_key), feed_keys.ALL)
        }
        store.entries.put(FINDINGS, copies, expires_at=store.days.expiry(stored.until) if stored.until else None)
    for place, stored in outdated.items():
        for prefix in (feed_keys.ALL, feed_keys.of_site(stored.history_key)):
            store.entries.delete(FINDINGS, prefix + place)


def _place_of(stored: StoredFinding) -> str:
    """Returns the part of a finding's key that is the same in both lists."""
    if stored.until:
        part = f"{_CLOSED}{feed_keys.start_of(stored.until)} "
    else:
        part = _DISMISSED if stored.dismissed else _OPEN
    site = feed_keys.of_site(stored.history_key)
    return f"{part}{stored.finding.severity} {feed_keys.start_of(stored.since)} {site}{finding_id(stored.finding)}"
