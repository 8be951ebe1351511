"""Reads a site's days backwards, as far as they are needed."""

from collections.abc import Iterable, Iterator
from itertools import count, islice
from typing import NamedTuple

from sitegauge.model.stored.record import Day, Record

OTHER_PROBE = "Replayed with the browser's answers to an earlier release or other fingerprint packs"


class Measured(NamedTuple):
    """One metric's record, with its place among the site's days."""

    age: int
    """How many stored days are newer."""
    date: str
    record: Record


class Timeline:
    """A site's days, newest first. It reads no further back than it is asked to."""

    def __init__(self, newest_first: Iterable[Day]) -> None:
        self._unread = iter(newest_first)
        self._days: list[Day] = []

    @property
    def newest_date(self) -> str:
        """The date of the site's newest day, or an empty string if it has none."""
        self._days = self._days or list(islice(self._unread, 1))
        return self._days[0].date if self._days else ""

    def records(self, metric: str, start: int = 0, stop: int | None = None, since: str = "") -> Iterator[Measured]:
        """Yields the metric's records, newest first, from the days whose age is from `start` up to `stop`."""
        for age, day in self.days(since, start, stop):
            if record := day.records.get(metric):
                yield Measured(age, day.date, record)

    def days(self, since: str = "", start: int = 0, stop: int | None = None) -> Iterator[tuple[int, Day]]:
        """Yields the days with their ages, newest first."""
        for index in islice(count(), start, stop):
            self._days += islice(self._unread, max(0, index + 1 - len(self._days)))
            if index >= len(self._days) or (day := self._days[index]).date < since:
                return
            yield index, day

    def measured_alike(self, metric: str, measured: Measured) -> Iterator[Measured]:
        """Yields the earlier records whose values mean the same as this one's, whatever was wrong with the site.

        A failure has no value, so for one it yields all earlier successes.
        """
        earlier = self.records(metric, measured.age + 1)
        if measured.record.outcome.status != "ok":
            return (each for each in earlier if each.record.outcome.status == "ok")
        own = _terms(measured.record)
        return (each for each in earlier if _terms(each.record) == own)


def have_same_rules(one: Record, other: Record) -> bool:
    """Whether two records were measured by the same version of the metric, with the same reference data."""
    return (one.outcome.version, one.basis) == (other.outcome.version, other.basis)


def _terms(record: Record) -> tuple[object, ...]:
    """Returns what must be equal for two stored values to be comparable as they are."""
    return record.outcome.status, record.outcome.source, record.is_error_page, record.outcome.version, record.basis
