"""Keeps the feeds of changes, the findings and the latest states in step with the days.

All follow from a site's days, and are worked out anew from the written day onward. So it does not matter in which
order days are written, or how often. A change that the days can no longer confirm or refute stays as it was filed.
"""

import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import count, groupby
from typing import Any

from sitegauge.capture.serialization import unpack
from sitegauge.history import feed_keys, state
from sitegauge.history.changes import CHANGES, Feed
from sitegauge.history.comparison.days import Comparison
from sitegauge.history.comparison.stored_memory import Remembered, write_memories
from sitegauge.history.findings.life import FindingLives
from sitegauge.history.findings.lists import file_findings
from sitegauge.history.findings.site_calendar import is_missing_file
from sitegauge.history.findings.stored import StoredFinding
from sitegauge.history.state import STATES, Outage
from sitegauge.history.values import read_value
from sitegauge.metrics import find_metric, metric_names
from sitegauge.model import clock
from sitegauge.model.advisories import AdvisoryData
from sitegauge.model.settings import Settings
from sitegauge.model.stored.change import Change
from sitegauge.model.stored.formats import require_known_format
from sitegauge.model.stored.record import Record
from sitegauge.scanning.advisories.stored import advisories_to_judge_by
from sitegauge.scanning.failed_loads import DOWN
from sitegauge.store.protocol import Entry, Store

_UNFINISHED = "unfinished"
_FORMAT = 1
_LONGEST_WRITE_SECONDS = 3600


@contextmanager
def updating_index(
    store: Store,
    settings: Settings,
    site: str,
    since: str,
    metrics: Collection[str],
    blobs: Mapping[str, bytes] | None = None,
) -> Iterator["Indexer"]:
    """Wraps writes to a site's days, and then updates the index. After a kill, `finish_indexing` does that.

    `blobs` are those that the writer has at hand, so that they need not be read back.
    """
    key = feed_keys.of_site(site) + secrets.token_hex(8)
    note = {"format": _FORMAT, "site": site, "since": since, "metrics": list(metrics), "at": int(time.time())}
    store.entries.put(_UNFINISHED, {key: note})
    yield (indexer := Indexer(store, settings, site, since, metrics, blobs))
    with store.together() as is_alone:
        indexer.bring_up_to_date(is_alone=is_alone)
        store.entries.delete(_UNFINISHED, key)


def finish_indexing(store: Store, settings: Settings, site: str | None = None) -> None:
    """Does what killed writers left undone, for one site or for all."""
    for key, note in _unfinished_notes(store, site):
        with store.together():
            Indexer(store, settings, note["site"], note["since"], note["metrics"]).bring_up_to_date(after_kill=True)
            # A young note's writer may be alive, and have its day still to write.
            if time.time() - note["at"] > _LONGEST_WRITE_SECONDS:
                store.entries.delete(_UNFINISHED, key)


def _unfinished_notes(store: Store, site: str | None) -> Iterator[tuple[str, Entry]]:
    for key, note in store.entries.of_kind(_UNFINISHED, prefix=feed_keys.of_site(site) if site else ""):
        require_known_format(note["format"], _FORMAT)
        yield key, note


@dataclass(slots=True)
class _Derived:
    """What follows from a site's days: its changes, its findings, and the fields of its state."""

    changes: dict[str, Change] = field(default_factory=dict)
    """Each change is under its place in a feed."""
    findings: dict[str, StoredFinding] = field(default_factory=dict)
    """Each finding is under its place in a list."""
    memories: list[Remembered] = field(default_factory=list)
    stored_memories: set[Remembered] = field(default_factory=set, compare=False)
    state_fields: dict[str, Any] = field(default_factory=dict)
    newest: str = ""
    """The site's latest day, with which its state expires."""


class Indexer:
    """Works out one site's findings, and its changes and state for some metrics, from the day `since` onward."""

    def __init__(
        self,
        store: Store,
        settings: Settings,
        site: str,
        since: str,
        metrics: Collection[str],
        blobs: Mapping[str, bytes] | None = None,
    ) -> None:
        self._store = store
        self._settings = settings
        self._site = site
        self._since = since
        self._metrics = [name for name in metrics if name in metric_names()]
        self._value: Callable[[str | None], Any] = lru_cache(32)(lambda blob: read_value(store.blobs, blob, blobs))
        self._capture = partial(unpack, get=store.blobs.get, at_hand=blobs)
        self.open_findings: list[StoredFinding] = []
        """The site's open findings, once the index is up to date."""
        self.changes: list[Change] = []
        """The changes that were worked out, once the index is up to date."""

    @cached_property
    def _advisories(self) -> AdvisoryData | None:
        return advisories_to_judge_by(self._settings)

    def bring_up_to_date(self, *, after_kill: bool = False, is_alone: bool = False) -> None:
        """Writes the index and reads the days again, so that the last of two racing writers leaves the truth.

        A writer that `is_alone`, in a transaction, has no race to fear and reads them once.
        """
        filed = dict(Feed(self._store, self._site, since=self._since).with_places())
        written: _Derived | None = None
        while True:
            lives = FindingLives(self._store, self._site, self._since, self._value, self._capture, self._advisories)
            if (found := self._derive(lives, filed)) == written:
                break
            before = written or _Derived()
            write_memories(
                self._store, self._site, (each for each in found.memories if each not in found.stored_memories)
            )
            self._file(found.changes, self._own(filed) | before.changes)
            if found.state_fields:
                fields = {"format": state.FORMAT, **found.state_fields}
                self._store.entries.update(STATES, self._site, fields, expires_at=self._store.days.expiry(found.newest))
            # Findings go last. Until then, the filed ones tell whoever takes over which metrics to look at again.
            # After a kill or a race, the list of all sites may lack what the site's own list has.
            intact = {} if after_kill or written else lives.filed
            file_findings(
                self._store,
                {place: each for place, each in found.findings.items() if each != intact.get(place)},
                {place: each for place, each in (lives.filed | before.findings).items() if place not in found.findings},
            )
            written = found
            if is_alone:
                break
        self.changes = list(found.changes.values())
        self.open_findings = [each for _, each in sorted(found.findings.items()) if each.is_open]
        if (earlier := self._earliest_other_write(lives)) < self._since:
            self._since = earlier
            self.bring_up_to_date(after_kill=True, is_alone=is_alone)

    def _earliest_other_write(self, lives: FindingLives) -> str:
        """Returns the first day that any writer is at. Findings taken over from before `since` may be out of date."""
        if not any(each.since < self._since and each.until for each in lives.findings.values()):
            return self._since
        return min((note["since"] for _, note in _unfinished_notes(self._store, self._site)), default=self._since)

    def _own(self, changes: Mapping[str, Change]) -> dict[str, Change]:
        """Returns those of the changes that this run works out."""
        metrics = {*self._metrics, feed_keys.AVAILABILITY}
        return {place: change for place, change in changes.items() if change.metric in metrics}

    def _derive(self, lives: FindingLives, filed: Mapping[str, Change]) -> _Derived:
        findings = [*lives.filed.values(), *lives.findings.values()]
        if any(
            each.finding.distorts or is_missing_file(each) or (each.is_outage and each.finding.rule != DOWN)
            for each in findings
        ):
            self._metrics = list(metric_names())  # one metric's finding decides what the others' values are worth
        timeline, found = lives.timeline, _Derived(findings=lives.findings, newest=lives.timeline.newest_date)
        comparison = Comparison(
            self._store, self._settings, self._site, self._since, timeline, lives.calendar, self._value, filed.values()
        )
        comparison.add(self._metrics)
        if any(comparison.changes()) or any(change.metric in self._metrics for change in filed.values()):
            # One metric's line may tell the same fact as another's.
            comparison.add([name for name in metric_names() if name not in self._metrics])
            self._metrics = list(metric_names())
        found.changes = _by_place([*comparison.changes(), *lives.changes])
        found.memories = sorted(comparison.memories)  # another order must not pass for the work of another writer
        found.stored_memories = comparison.stored
        for metric in self._metrics:
            self._update_state(metric, lives, found)
        if found.newest:
            cause = lives.outage
            outage = Outage(cause.finding.rule, cause.since, cause.finding.message) if cause else None
            found.state_fields |= state.outage_field(found.newest, outage)
        return found

    def _update_state(self, name: str, lives: FindingLives, found: _Derived) -> None:
        """Adds the metric's latest attempt and latest success to the fields of the site's state."""
        today, timeline = clock.today(), lives.timeline
        # Release 0.1 could store a future day. That is no state, and any earlier day may have to take its place.
        since = "" if timeline.newest_date > today else self._since
        # A wrong page's figures may be in the state already, and then earlier ones must take their place too.
        if any(lives.calendar.wrong_page_on(each.date) for each in timeline.records(name, since=since)):
            since = ""
        past = (measured for measured in timeline.records(name, since=since) if measured.date <= today)
        for number, (_, date, record) in enumerate(past):
            if number == 0:
                found.state_fields |= state.attempt_field(name, date, record)
            if record.outcome.status != "ok" or record.is_error_page:
                continue
            if lives.calendar.wrong_page_on(date):
                found.state_fields |= state.no_success_field(name, date)
                continue
            summary = self._summary_for_state(name, record)
            is_partial = record.outcome.is_partial or lives.calendar.missed_a_file(name, date)
            found.state_fields |= state.success_field(name, date, summary, is_partial=is_partial)
            return

    def _summary_for_state(self, name: str, record: Record) -> Mapping[str, Any]:
        if (summarize := find_metric(name).summarize_for_state) is None:
            return record.summary
        return summarize(value) if (value := self._value(record.blob)) else {}

    def _file(self, changes: Mapping[str, Change], filed: Mapping[str, Change]) -> None:
        """Stores the changes. The site's own feed gains one first and loses it last, so it knows of every copy."""
        entries, own = self._store.entries, feed_keys.of_site(self._site)
        for place, change in filed.items():
            kept = [*feed_keys.other_feeds(changes[place]), own] if place in changes else []
            for feed in (*feed_keys.other_feeds(change), own):
                if feed not in kept:
                    entries.delete(CHANGES, feed + place)
        for date, of_day in groupby(sorted(changes.items()), lambda item: item[1].date):
            expiry, day = self._store.days.expiry(date), dict(of_day)
            entries.put(CHANGES, {own + place: change.to_entry() for place, change in day.items()}, expires_at=expiry)
            copies = {
                feed + place: each.to_entry() for place, each in day.items() for feed in feed_keys.other_feeds(each)
            }
            entries.put(CHANGES, copies, expires_at=expiry)


def _by_place(changes: Iterable[Change]) -> dict[str, Change]:
    """Puts each change under its place in a feed. Those of one metric and day are numbered in their order."""
    numbers: defaultdict[tuple[str, str], Iterator[int]] = defaultdict(count)
    return {feed_keys.place_of(change, next(numbers[change.date, change.metric])): change for change in changes}
