"""After the advisories have changed, opens and closes the findings of the stored sites. No site is contacted."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import dropwhile, islice

from sitegauge.history.change_index import updating_index
from sitegauge.history.feed_keys import TECHNOLOGIES
from sitegauge.history.findings.from_advisories import judge_stored_versions
from sitegauge.history.findings.lists import FindingList
from sitegauge.history.state import STATES
from sitegauge.history.values import read_value
from sitegauge.model.advisories import ADVISORY_RULES, AdvisoryData, technology_key
from sitegauge.model.finding import Finding
from sitegauge.model.settings import Settings
from sitegauge.model.stored.formats import require_known_format
from sitegauge.scanning.advisories.stored import advisories_to_judge_by
from sitegauge.scanning.concurrency import as_they_end
from sitegauge.store.protocol import LAST_DAY, Store

_ADVISORIES, _APPLIED = "advisories", "applied"
_FORMAT = 1
_REQUESTS_AT_ONCE = 16
_SITES_IN_A_TRANSACTION = 100


def reflag_sites(store: Store, settings: Settings) -> int:
    """Applies the revisions that are not applied yet. Returns how many sites, on any profile, were judged again.

    It notes its success last, so the next call finishes the work of one that was killed.
    """
    data = advisories_to_judge_by(settings)
    if not data or not data.revisions:
        return 0
    applied = store.entries.get(_ADVISORIES, _APPLIED) or {"format": _FORMAT, "token": None}
    require_known_format(applied["format"], _FORMAT)
    from_applied = list(dropwhile(lambda each: each.token != applied["token"], data.revisions))
    if not (pending := from_applied[1:] if from_applied else data.revisions):
        return 0
    reflagging, judged = _Reflagging(store, settings, data, pending[0].day), 0
    sites = iter(list(reflagging.candidates()))
    if settings.bucket:  # Each read is a request. On a disk, threads would only cost time.
        judged = sum(as_they_end(reflagging.bring_up_to_date, sites, _REQUESTS_AT_ONCE))
    while batch := list(islice(sites, _SITES_IN_A_TRANSACTION)):
        with store.together():
            judged += sum(map(reflagging.bring_up_to_date, batch))
    store.entries.put(_ADVISORIES, {_APPLIED: {"format": _FORMAT, "token": pending[-1].token}})
    return judged


class _Reflagging:
    """Finds the sites whose filed findings are out of date, and has only their index worked out again."""

    def __init__(self, store: Store, settings: Settings, data: AdvisoryData, since: str) -> None:
        self._store = store
        self._settings = settings
        self._data = data
        self._since = since
        self._value = lru_cache(64)(partial(read_value, store.blobs))
        self._lasting: defaultdict[str, set[Finding]] = defaultdict(set)
        for stored in FindingList(store, include_closed=True, closed_since=LAST_DAY):
            if stored.finding.rule in ADVISORY_RULES:
                self._lasting[stored.history_key].add(stored.finding)

    def candidates(self) -> Iterator[tuple[str, str]]:
        """Yields each site that has such a finding or could have one, with the last day that shows its technologies."""
        for site, state in self._store.entries.of_kind(STATES):
            if "summary" in (latest := state.get(TECHNOLOGIES, {})):
                names = (row[0] for row in latest["summary"].get(TECHNOLOGIES, ()))
                if site in self._lasting or any(technology_key(name) in self._data.facts for name in names):
                    yield site, latest["date"]

    def bring_up_to_date(self, candidate: tuple[str, str]) -> bool:
        """Returns False if the site's findings were right already."""
        site, date = candidate
        if (record := self._store.days.read(site, date).get(TECHNOLOGIES)) is None:
            return False
        lasting, known = self._lasting.get(site, set()), self._data.on(max(date, self._data.revisions[-1].day))
        judgement = judge_stored_versions(record, self._value(record.blob), lasting, known)
        if not judgement.rules or set(judgement.findings) == lasting:
            return False
        with updating_index(self._store, self._settings, site, self._since, ()):
            return True
