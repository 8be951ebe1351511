"""Runs metrics again over stored captures. No site is contacted."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Any, Literal

from sitegauge.capture.serialization import LostCaptureError, unpack
from sitegauge.history.change_index import updating_index
from sitegauge.history.days import records_of
from sitegauge.history.remeasure import can_serve
from sitegauge.history.state import STATES
from sitegauge.history.task_kinds import kind_measuring
from sitegauge.history.timeline import OTHER_PROBE, have_same_rules
from sitegauge.history.values import read_value
from sitegauge.metrics.metric import Metric
from sitegauge.model.capture import StoredCapture
from sitegauge.model.profile import HistoryKey
from sitegauge.model.report import Outcome, Report
from sitegauge.model.settings import Settings
from sitegauge.model.stored.record import Day, FirstLoad, Record
from sitegauge.page.page import Page
from sitegauge.scanning.measure import measure
from sitegauge.scanning.reference_data import load_reference_data
from sitegauge.scanning.stored_capture import probe_hash
from sitegauge.store.protocol import FIRST_DAY, LAST_DAY, Store

Result = Literal["unchanged", "updated", "added", "no_capture", "failed"]
RESULTS: tuple[Result, ...] = ("unchanged", "updated", "added", "no_capture", "failed")

_BLOBS_KEPT = 128


@dataclass(slots=True)
class Replayed:
    """Counts what a replay did to one site's outcomes."""

    site: str
    days: int = 0
    results: Counter[Result] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        counts: dict[str, int] = {result: self.results[result] for result in RESULTS}
        key = HistoryKey.parse(self.site)
        return {
            "site": key.site,
            **({} if key.series == "desktop" else {"series": key.series}),
            "days": self.days,
            **counts,
            "problems": self.problems,
        }


def sites_with_history(store: Store) -> list[str]:
    return [site for site, _ in store.entries.of_kind(STATES)]


class Replay:
    """Measures the stored captures of a range of days again, and stores the outcomes that have changed."""

    def __init__(
        self,
        store: Store,
        settings: Settings,
        metrics: Sequence[Metric[Any]],
        since: str | None = None,
        until: str | None = None,
    ) -> None:
        self._store = store
        self._settings = settings
        self._metrics = metrics
        self._since, self._until = since or FIRST_DAY, until or LAST_DAY
        self._reference_data = load_reference_data(metrics, settings)
        self._blob = lru_cache(_BLOBS_KEPT)(store.blobs.get)  # most parts are those of the day before
        self._probe_hash = cache(lambda number: probe_hash(metrics[number], self._reference_data))
        self._without_capture: list[tuple[str, str, str]] = []

    def of_site(self, site: str) -> Replayed:
        """Replays one site. Each day is stored as it ends, and changes and findings are worked out after the last."""
        replayed = Replayed(site)
        self._without_capture.clear()
        with updating_index(self._store, self._settings, site, self._since, [metric.name for metric in self._metrics]):
            for day in self._store.days.of_site(site, self._since, self._until):
                replayed.days += 1
                try:
                    self._replay_day(day, replayed)
                except LostCaptureError as lost:
                    replayed.results["failed"] += 1
                    replayed.problems.append(f"{day.date}: {lost}")
        # Only now, since a later day with the same value may have mended it.
        for date, name, blob in self._without_capture:
            if read_value(self._store.blobs, blob) is None:
                replayed.results["no_capture"] -= 1
                replayed.results["failed"] += 1
                replayed.problems.append(f"{date}: {name}: The value is missing or damaged, and no capture can mend it")
        return replayed

    def _replay_day(self, day: Day, replayed: Replayed) -> None:
        loads = cache(self._load)
        records: dict[str, Record] = {}
        blobs: dict[str, bytes] = {}
        key = HistoryKey.parse(day.site)
        for number, metric in enumerate(self._metrics if key.has_scans else ()):
            stored = day.records.get(metric.name)
            if stored is None and metric.only_on not in (None, key.profile):
                continue
            usable = (origin for origin in _origins(day, stored) if can_serve(loads(origin.capture)[0], metric))
            if (origin := next(usable, None)) is None:
                is_for_every_site = kind_measuring(metric.name).switch is None
                replayed.results["no_capture"] += stored.outcome.status == "ok" if stored else is_for_every_site
                if stored and stored.blob:
                    self._without_capture.append((day.date, metric.name, stored.blob))
                continue
            record, its_blobs = self._measure(number, origin, *loads(origin.capture))
            if stored and stored.first_load and origin is stored:
                first_load, first_blobs = self._first_load(number, stored, record, loads)
                record, its_blobs = replace(record, first_load=first_load), its_blobs | first_blobs
            result = _result(stored, record)
            if result == "unchanged" and record.blob and read_value(self._store.blobs, record.blob) is None:
                result = "updated"
            replayed.results[result] += 1
            if result == "failed":
                replayed.problems.append(f"{day.date}: {metric.name}: {record.outcome.error}")
            elif result != "unchanged":
                records[metric.name] = record
                blobs |= its_blobs
        if records:
            self._store.blobs.put_compressed(blobs)
            self._store.days.write(day.site, day.date, records, refresh=True)

    def _first_load(
        self, number: int, stored: Record, record: Record, loads: Callable[[str], tuple[StoredCapture, Page]]
    ) -> tuple[FirstLoad | None, dict[str, bytes]]:
        """Measures the first of a day's two loads again too, so that the same noise is learned from the pair."""
        if capture := stored.first_load and stored.first_load.capture:
            with suppress(LostCaptureError):
                first, blobs = self._measure(number, stored, *loads(capture))
                return FirstLoad(first.blob, capture) if first.blob else None, blobs
        return stored.first_load if have_same_rules(stored, record) else None, {}

    def _load(self, name: str) -> tuple[StoredCapture, Page]:
        kept = unpack(name, self._blob)
        return kept, Page(kept.capture, self._reference_data)

    def _measure(self, number: int, origin: Record, kept: StoredCapture, page: Page) -> tuple[Record, dict[str, bytes]]:
        metric = self._metrics[number]
        outcome = measure(metric, page)
        if outcome.status == "ok" and metric.added_after_measuring:
            outcome = self._with_additions(metric, outcome, origin)
        asked = kept.probes.get(metric.name)
        is_stale = outcome.status == "ok" and asked is not None and asked != self._probe_hash(number)
        if is_stale:
            outcome = replace(outcome, incomplete=(*outcome.incomplete, OTHER_PROBE))
        records, blobs = records_of(Report(origin.url, origin.final_url, origin.captured_at, {metric.name: outcome}))
        record = replace(records[metric.name], capture=origin.capture, attempts=origin.attempts)
        # Against a fresh load, what only the new probe can see would pass for a change.
        return replace(record, basis=f"{record.basis}/{asked}") if is_stale else record, blobs

    def _with_additions(self, metric: Metric[Any], outcome: Outcome, origin: Record) -> Outcome:
        """Carries over the parts of the stored value that no capture holds, such as links to a report."""
        earlier = read_value(self._store.blobs, origin.blob) or {}
        value = outcome.value | {name: earlier[name] for name in metric.added_after_measuring if name in earlier}
        return replace(outcome, value=value, incomplete=origin.outcome.incomplete)


def _origins(day: Day, stored: Record | None) -> Iterator[Record]:
    """Yields the records whose capture may serve. A success keeps to its own, or it would become another load's."""
    if stored and stored.capture:
        yield stored
    if stored is None or stored.outcome.status != "ok":
        others = (record for record in day.records.values() if record.capture)
        yield from sorted(others, key=lambda each: (each.outcome.source == "rendered", each.captured_at), reverse=True)


def _result(stored: Record | None, record: Record) -> Result:
    if stored is None:
        return "added"
    if record.in_place_of(stored).to_dict() == stored.to_dict():
        return "unchanged"
    return "updated" if record.supersedes(stored, refresh=True) else "failed"
