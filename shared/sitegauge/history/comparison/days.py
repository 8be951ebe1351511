"""Takes one metric's memory through a site's days, and works out the changes of each."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date as calendar_date
from functools import lru_cache, partial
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
_DAYS_OF_REST = 6  # less than the week that a memory lasts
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
    stored: set[Remembered] = field(default_factory=set)
    """Those that an earlier write of the day `since` has stored."""
    _days: dict[str, ComparedDay] = field(default_factory=dict)
    _watched: Callable[[str, str | None], list[Watched] | None] = field(init=False)

    def __post_init__(self) -> None:
        self._watched = lru_cache(4)(partial(_watched, self.read_value))  # most days have the value of the day before

    def add(self, metrics: Collection[str]) -> None:
        """Compares the days of these metrics."""
        present = [name for name in metrics if any(self.timeline.records(name, since=self.since))]
        stored = read_memories(self.store, self.site, present, self.since)
        self.stored.update(stored.of_the_day.values())
        for name in present:
            remembered = stored.earlier.get(name)
            # What an earlier write of the day has stored must be put right, so then there is no putting it off.
            is_stored = name in stored.of_the_day or any(change.metric == name for change in self.filed)
            if is_stored or not (remembered and self._can_wait(remembered)):
                self._go_through(find_metric(name), remembered)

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

    def _can_wait(self, remembered: Remembered) -> bool:
        """Says that the day has nothing to tell of a metric, so that a later day may take the memory through it."""
        if self.since != self.timeline.newest_date or self.since[:7] != remembered.date[:7]:
            return False
        age = (calendar_date.fromisoformat(self.since) - calendar_date.fromisoformat(remembered.date)).days
        longest = min(_DAYS_OF_REST, self.settings.retention_days or _DAYS_OF_REST)  # a memory is pruned with its day
        return age < longest and self._has_rested(remembered, until=self.since)

    def _has_rested(self, remembered: Remembered, until: str) -> bool:
        """Says whether a memory is at rest, and the days after its own only repeat that."""
        if not remembered.is_at_rest:
            return False
        name = remembered.metric
        days = [each for each in self.timeline.records(name, since=remembered.date) if each.date <= until]
        if not days or days[-1].date != remembered.date:
            return False
        terms = {
            (record.blob, _rules(record), record.outcome.incomplete, *_way_of_loading(record)) for *_, record in days
        }
        return (
            len(terms) == 1
            and len({self.calendar.faults(name, each.date) for each in days}) == 1
            and all(record.first_load is None or record.first_load.blob == record.blob for *_, record in days[:-1])
        )

    def _go_through(self, metric: Metric[Any], remembered: Remembered | None) -> None:
        text, last = (remembered.json, remembered.date) if remembered else ("[]", "")
        records = takewhile(lambda each: each.date > last, self.timeline.records(metric.name, since=last))
        days = list(records if remembered else self._with_few_earlier(records))[::-1]
        filed = [change for change in self.filed if change.metric == metric.name]
        last_before = max((each.date for each in days if each.date < self.since), default=None)
        if last_before and not (remembered and self._has_rested(remembered, until=last_before)):
            earlier = Feed(self.store, self.site, metric.name, since=days[0].date, until=self.since)
            filed += [change for change in earlier if change.date < self.since]
        for measured in days:
            date, record, is_at_rest = measured.date, measured.record, False
            if record.outcome.status == "ok" and not self.calendar.wrong_page_on(date):
                faults = self.calendar.faults(metric.name, date)
                of_day = [each for each in filed if each.date == date]
                of_day = [each for each in of_day if self.calendar.faults(metric.name, each.since) == faults]
                text, standing, lines, is_at_rest = self._one_day(metric, measured, text, of_day)
                if date >= self.since:
                    day = self._days.setdefault(date, ComparedDay())
                    day.standing += standing
                    day.lines += [(metric.name, line) for line in lines]
            if date >= self.since:
                self.memories.append(Remembered(metric.name, date, text, date[:7] != last[:7], is_at_rest))
                last = date

    def _with_few_earlier(self, newest_first: Iterator[Measured]) -> Iterator[Measured]:
        for measured in newest_first:
            yield measured
            if measured.date < self.since:
                yield from islice(newest_first, _DAYS_TO_LEARN_FROM - 1)
                return

    def _one_day(
        self, metric: Metric[Any], measured: Measured, text: str, filed: list[Change]
    ) -> tuple[str, list[Change], list[Line], bool]:
        """Returns the memory after the day, the filed changes that stand, the new lines, and whether it is at rest."""
        # Through JSON every day, so that it makes no difference whether a memory was stored in between.
        memory = Memory.from_json(text)
        try:
            standing, lines = self._compare(metric, measured, memory, filed)
            is_at_rest = measured.date == self.timeline.newest_date and self._is_at_rest(metric, measured, memory)
        except StoreError:
            raise
        except Exception:  # a fault in one metric must cost neither the day nor another's changes
            get_logger(__name__).exception("Comparing %s of %s failed", metric.name, self.site)
            memory, standing, lines, is_at_rest = Memory.from_json(text), filed, [], False
        told = {each.subject: each.after for each in standing} | {line.subject: line.after for line in lines}
        memory.note_told(measured.date, told)
        return memory.to_json(), standing, lines, is_at_rest

    def _is_at_rest(self, metric: Metric[Any], measured: Measured, memory: Memory) -> bool:
        is_compared = memory.tracks and memory.tracks[0].date == measured.date
        if not is_compared or measured.record.outcome.version != metric.version:
            return False
        things = self._watched(metric.name, measured.record.blob)
        return things is not None and memory.tracks[0].rests_on(things)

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
        if (things := self._watched(metric.name, record.blob)) is None:
            return filed, []
        track, unsure = self._track_to_follow(metric, measured, memory, new)
        if track is None:
            memory.keep(_begun(new, memory, things))
            return filed, []
        standing = [change for change in filed if not self._can_check(change, measured, track)]
        first_load = record.first_load and self._watched(metric.name, record.first_load.blob)
        lines = track.see(date, things, first_load or (), gaps)
        subjects = {change.subject for change in standing}
        track.adopt((each for each in things if isinstance(each, Figure) and each.subject in subjects), anew=True)
        memory.keep(track)
        lines = sorted((line for line in lines if line.subject not in subjects | unsure), key=lambda x: -x.importance)
        return standing, lines[: max(0, _MAX_CHANGES - len(standing))]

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


def _watched(read_value: Callable[[str | None], Any], metric: str, blob: str | None) -> list[Watched] | None:
    return None if (value := read_value(blob)) is None else list(find_metric(metric).watched(value))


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
