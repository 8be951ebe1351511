"""The stored findings as the command and the routes list them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from operator import itemgetter

from sitegauge.history.findings.lists import FindingList
from sitegauge.history.findings.stored import StoredFinding
from sitegauge.reports.tables import Table
from sitegauge.store.protocol import Store
from sitegauge.tracking.overview import site_state
from sitegauge.tracking.sites import Sites
from sitegauge.tracking.tracked_site import TrackedSite


def listed_findings(
    store: Store, site: str | None = None, *, include_closed: bool = False, group: str | None = None
) -> FindingList:
    """Returns the findings of one site, of a group, or of the sites that `site_states` has.

    Those of a removed site are left out, since they would never close.
    """
    admits = partial(_may_still_close, cache(Sites(store.entries).get))
    if site or group is not None:
        among = Sites(store.entries).keys_in(group)
        return FindingList(store, site, include_closed, among=among, whole_site=True, admits=admits)
    removed = Sites(store.entries).removed()

    @cache
    def is_listed(key: str) -> bool:
        if key not in removed:
            return True
        state = site_state(store, key)
        return state is not None and (state.tracked or (state.attempted_on or "") > removed[key])

    return FindingList(store, include_closed=include_closed, admits_site=is_listed, admits=admits)


def _may_still_close(tracked: Callable[[str], TrackedSite | None], stored: StoredFinding) -> bool:
    """Returns False for a lasting finding of a phone or a check whose switch is off, unless a scan saw it since."""
    if stored.series == "desktop" or stored.until or (site := tracked(stored.site)) is None:
        return True
    return site.watches(stored.series, stored.since)


def once_for_both_profiles(findings: FindingList) -> FindingList:
    """Returns the list for a person to read: without a phone's findings that stand in it for the desktop too."""

    def state(stored: StoredFinding) -> object:
        return stored.finding.key, stored.finding.severity, stored.until, stored.dismissed

    @cache
    def on_the_desktop(site: str) -> set[object]:
        return set(map(state, replace(findings, site=site, whole_site=False)))

    def admits(stored: StoredFinding) -> bool:
        is_repeat = stored.series == "mobile" and state(stored) in on_the_desktop(stored.site)
        return not is_repeat and (findings.admits is None or findings.admits(stored))

    return replace(findings, admits=admits)


def findings_table(findings: Iterable[StoredFinding]) -> Table:
    columns = "site profile rule severity subject message advice since until dismissed confirmed".split()
    cells = itemgetter(*columns)
    rows = ((*cells(each.to_dict()), *next(iter(each.finding.found_on), (None, None))) for each in findings)
    return Table([*columns, "page", "line"], rows)
