"""The stored findings as the command and the routes list them."""

from collections.abc import Iterable
from functools import cache
from operator import itemgetter

from sitegauge.history.finding_lists import FindingList
from sitegauge.history.stored_finding import StoredFinding
from sitegauge.reports.tables import Table
from sitegauge.store.protocol import Store
from sitegauge.tracking.overview import site_state
from sitegauge.tracking.sites import Sites


def listed_findings(
    store: Store, site: str | None = None, *, include_closed: bool = False, group: str | None = None
) -> FindingList:
    """Returns the findings of one site, of a group, or of the sites that `site_states` has.

    Those of a removed site are left out, since they would never close.
    """
    if site or group is not None:
        return FindingList(store, site, include_closed, whole_site=True, among=Sites(store.entries).keys_in(group))
    removed = Sites(store.entries).removed()

    @cache
    def is_listed(key: str) -> bool:
        if key not in removed:
            return True
        state = site_state(store, key)
        return state is not None and (state.tracked or (state.attempted_on or "") > removed[key])

    return FindingList(store, include_closed=include_closed, admits_site=is_listed)


def findings_table(findings: Iterable[StoredFinding]) -> Table:
    columns = "site profile rule severity subject message advice since until dismissed confirmed".split()
    return Table(columns, (itemgetter(*columns)(stored.to_dict()) for stored in findings))
