"""Takes one metric's memory through a site's days, and works out the changes of each."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile
from typing import Any

from sitegauge.history.changes import Feed
from sitegauge.history.comparison.echoes import without_echoes
from sitegauge.history.comparison.level import MAX_TEXT_LENGTH, Line
from sitegauge.history.comparison.memory import Memory, Track, is_explained
from sitegauge.history.comparison.stored_memory import Remembered, read_memories
from sitegauge.history.findings.site_calendar import FindingCalendar
from sitegauge.history.remeasure import measured_by_same_rules
from sitegauge.history.timeline import OTHER_PROBE, Measured, Timeline
from sitegauge.metrics import find_metric
from sitegauge.metrics.metric import Metric
from sitegauge.model.failure import StoreError
from sitegauge.model.secrets.logs import get_logger
from sitegauge.model.settings import Settings
from sitegauge.model.stored.change import Change
from sitegauge.model.stored.record import Record
from sitegauge.model.watched import Figure, Watched
from sitegauge.store.protocol import Store

_DAYS_TO_LEARN_FROM = 31  # for a site without a stored memory, as after an upgrade
_MAX_CHANGES = 200  # of one metric on one day


@dataclass
class ComparedDay:
    """What one day has to tell, over all metrics."""

    standing: list[Change] = field(default_factory=list)
    """The filed changes that the stored days can neither confirm nor refute."""
    lines: list[tuple[str, Line]] = field(default_factory=list)
    """Each comes with the name of its metric."""


@dataclass
class Comparison:
    """Compares one site's days from `since` onward. Each metric goes on from its memory of an earlier day."""

    store: Store
    settings: Settings
    site: str
    since: str
    timeline: Timeline
    calendar: FindingCalendar
    read_value: Callable[[str | None], Any]
    filed: Collection[Change]
    """The site's stored changes from `since` onward."""
    memories: list[Remembered] = field(default_factory=list)
    """The memories that are to be stored."""
    _days: dict[str, ComparedDay] = field(default_factory=dict)

    def add(self, metrics: Collection[str]) -> None:
        """Compares the days of these metrics."""
        present = [name for name in metrics if any(self.timeline.records(name, since=self.since))]
        remembered = read_memories(self.store, self.site, present, before=self.since)
        for name in present:
            self._go_through(find_metric(name), remembered.get(name))

    def changes(self) -> Iterator[Change]:
        """Yields the changes of the metrics that were added, with one line for one fact."""
        for date, day in sorted(self._days.items()):
            subjects = {each.subject.casefold() for each in day.standing}
            subjects |= {line.subject.casefold() for _, line in day.lines}
            yield from day.standing
            for metric, line in without_echoes([each for each in day.lines if not is_explained(each[1], subjects)]):
                summary, before, after, subject = map(_cut, (line.summary, line.before, line.after, line.subject))
                importance = min(max(line.importance, 0), 99)
                yield Change(
                    self.site, date, metric, summary, before, after, subject, line.since, importance, line.varies
                )

    def _go_through(self, metric: Metric[Any], remembered: Remembered | None) -> None:
        text, last = (remembered.json, remembered.date) if remembered else ("[]", "")
        records = takewhile(lambda each: each.date > last, self.timeline.records(metric.name, since=last))
        days = list(records if remembered else self._with_few_earlier(records))[::-1]
        filed = [change for change in self.filed if change.metric == metric.name]
        if days[0].date < self.since:
            earlier = Feed(self.store, self.site, metric.name, since=days[0].date, until=self.since)
            filed += [change for change in earlier if change.date < self.since]
        for measured in days:
            date, record = measured.date, measured.record
            if record.outcome.status == "ok" and not self.calendar.wrong_page_on(date):
                faults = self.calendar.faults(metric.name, date)
                of_day = [each for each in filed if each.date == date]
                of_day = [each for each in of_day if self.calendar.faults(metric.name, each.since) == faults]
                text, standing, lines = self._one_day(metric, measured, text, of_day)
                if date >= self.since:
                    day = self._days.setdefault(date, ComparedDay())
                    day.standing += standing
                    day.lines += [(metric.name, line) for line in lines]
            if date >= self.since:
                self.memories.append(Remembered(metric.name, date, text, is_first_of_month=date[:7] != last[:7]))
                last = date

    def _with_few_earlier(self, newest_first: Iterator[Measured]) -> Iterator[Measured]:
        for measured in newest_first:
            yield measured
            if measured.date < self.since:
                yield from islice(newest_first, _DAYS_TO_LEARN_FROM - 1)
                return

    def _one_day(
        self, metric: Metric[Any], measured: Measured, text: str, filed: list[Change]
    ) -> tuple[str, list[Change], list[Line]]:
        """Returns the memory after the day, the filed changes that stand, and the lines that were worked out."""
        # Through JSON every day, so that it makes no difference whether a memory was stored in between.
        memory = Memory.from_json(text)
        try:
            standing, lines = self._compare(metric, measured, memory, filed)
        except StoreError:
            raise
        except Exception:  # a fault in one metric must cost neither the day nor another's changes
            get_logger(__name__).exception("Comparing %s of %s failed", metric.name, self.site)
            memory, standing, lines = Memory.from_json(text), filed, []
        told = {each.subject: each.after for each in standing} | {line.subject: line.after for line in lines}
        memory.note_told(measured.date, told)
        return memory.to_json(), standing, lines

    def _compare(
        self, metric: Metric[Any], measured: Measured, memory: Memory, filed: list[Change]
    ) -> tuple[list[Change], list[Line]]:
        record, date = measured.record, measured.date
        gaps = [gap for gap in record.outcome.own_gaps if gap != OTHER_PROBE]
        faults = sorted(self.calendar.faults(metric.name, date))
        new = Track.starting(json.dumps([*_way_of_loading(record), faults]), _rules(record), date, gaps)
        if record.outcome.version != metric.version:  # only its capture can be compared, by a later day
            memory.keep(next((each.branch(date=date) for each in memory.tracks if _is_alike(each, new)), new))
            return filed, []
        if (things := self._watched(metric, record.blob)) is None:
            return filed, []
        track, unsure = self._track_to_follow(metric, measured, memory, new)
        if track is None:
            memory.keep(_begun(new, memory, things))
            return filed, []
        standing = [change for change in filed if not self._can_check(change, measured, track)]
        first_load = record.first_load and self._watched(metric, record.first_load.blob)
        lines = track.see(date, things, first_load or (), gaps)
        subjects = {change.subject for change in standing}
        track.adopt((each for each in things if isinstance(each, Figure) and each.subject in subjects), anew=True)
        memory.keep(track)
        lines = sorted((line for line in lines if line.subject not in subjects | unsure), key=lambda x: -x.importance)
        return standing, lines[: max(0, _MAX_CHANGES - len(standing))]

    def _watched(self, metric: Metric[Any], blob: str | None) -> list[Watched] | None:
        return None if (value := self.read_value(blob)) is None else list(metric.watched(value))

    def _track_to_follow(
        self, metric: Metric[Any], measured: Measured, memory: Memory, new: Track
    ) -> tuple[Track | None, set[str]]:
        """Returns the track that the day goes on with, and the subjects whose change may be due to new rules alone."""
        latest = next((track for track in memory.tracks if track.conditions == new.conditions), None)
        if latest and latest.rules != new.rules and (earlier := self._record_on(metric.name, latest.date, measured)):
            found = measured_by_same_rules(self.store.blobs, metric, earlier, measured.record, self.settings)
            if found:
                track = latest.branch(rules=new.rules)
                track.adopt(metric.watched(found.earlier_value))
                return track, found.unsure
        return next((track for track in memory.tracks if _is_alike(track, new) and track.levels), None), set()

    def _can_check(self, change: Change, measured: Measured, track: Track) -> bool:
        """Says whether the day that a filed change was measured from is among those that the track knows."""
        if not track.first <= change.since <= track.date:
            return False
        earlier = self._record_on(change.metric, change.since, measured)
        return earlier is None or _way_of_loading(earlier) == _way_of_loading(measured.record)

    def _record_on(self, metric: str, date: str, later: Measured) -> Record | None:
        records = self.timeline.records(metric, later.age + 1, since=date)
        return next((each.record for each in records if each.date == date), None)


def _begun(new: Track, memory: Memory, things: Sequence[Watched]) -> Track:
    """Returns a new track at its first levels. It takes over what the site's last track knew to vary."""
    if memory.tracks:
        new.levels, new.number = memory.tracks[0].branch().levels, memory.tracks[0].number
    new.adopt(things)
    return new


def _is_alike(one: Track, other: Track) -> bool:
    return (one.conditions, one.rules) == (other.conditions, other.rules)


def _way_of_loading(record: Record) -> tuple[object, ...]:
    return record.outcome.source, record.is_error_page


def _rules(record: Record) -> str:
    return f"{record.outcome.version} {record.basis}"


def _cut(data: Any) -> Any:
    """Shortens texts, because a site decides how long its title is, and an item in DynamoDB has a limit."""
    if isinstance(data, list):
        return list(map(_cut, data))
    return data[:MAX_TEXT_LENGTH] if isinstance(data, str) else data
