"""Decides which of a site's days may be compared with each other."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from typing import NamedTuple

from sitegauge.model.record import Day, Record

RECENT_DAYS = 7
OTHER_PROBE = "Replayed with the browser's answers to an earlier release or other fingerprint packs"

_Terms = Callable[[Record], tuple[object, ...]]

# What varies between two reports of the same gap: the path of a file, a count, a time.
_PARTICULARS = re.compile(r"(?<=[^/:])/\S*|\d+")


class Measured(NamedTuple):
    """One metric's record, with its place among the site's days."""

    age: int
    """How many stored days are newer."""
    date: str
    record: Record


class Timeline:
    """A site's days, newest first. It reads no further back than it is asked to."""

    def __init__(self, newest_first: Iterable[Day], faults: Callable[[str, str], object] = lambda *_: None) -> None:
        """`faults` is given a metric and a date, and names what distorted that value, such as a failed style sheet."""
        self._faults = faults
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

    def baseline(self, metric: str, measured: Measured, *, any_rules: bool = False) -> list[Measured]:
        """Returns the day to compare a success with, then the like days just before it, or an empty list.

        With `any_rules`, it may be of another metric version or other packs, so its value cannot be used as it is.
        """
        terms = _load_terms if any_rules else _terms
        if not self._is_representative(metric, measured):
            return []
        nearest = None
        for earlier in self._alike(metric, measured, terms):
            if self._is_representative(metric, earlier):
                return [earlier, *self._alike(metric, earlier, _terms, stop=earlier.age + RECENT_DAYS)]
            nearest = nearest or earlier
        # The site has never loaded whole.
        return [nearest] if nearest and _gaps(nearest.record) == _gaps(measured.record) else []

    def can_compare(self, metric: str, measured: Measured, date: str) -> bool:
        """Whether that earlier day is still stored, and the two were loaded in the same way."""
        alike = self._alike(metric, measured, _load_terms, since=date)
        earlier = next((each for each in alike if each.date == date), None)
        if earlier is None or not self._is_representative(metric, measured):
            return False
        return self._is_representative(metric, earlier) or _gaps(earlier.record) == _gaps(measured.record)

    def _is_representative(self, metric: str, measured: Measured) -> bool:
        """Whether a day shows the site as it is. A file that fails once is an accident, but twice it is not."""
        if not (gaps := _gaps(measured.record)):
            return True
        previous = next(self._alike(metric, measured, _load_terms), None)
        return previous is not None and gaps <= _gaps(previous.record)

    def _alike(
        self, metric: str, measured: Measured, terms: _Terms, stop: int | None = None, since: str = ""
    ) -> Iterator[Measured]:
        """Yields the earlier records that were measured on the same terms as this one, and under the same faults."""
        own, faults = terms(measured.record), self._faults(metric, measured.date)
        for each in self.records(metric, measured.age + 1, stop, since):
            if terms(each.record) == own and self._faults(metric, each.date) == faults:
                yield each


def have_same_rules(one: Record, other: Record) -> bool:
    """Whether two records were measured by the same version of the metric, with the same reference data."""
    return (one.outcome.version, one.basis) == (other.outcome.version, other.basis)


def _load_terms(record: Record) -> tuple[object, ...]:
    """Returns what must be equal for two loads to be comparable."""
    return record.outcome.status, record.outcome.source, record.is_error_page


def _terms(record: Record) -> tuple[object, ...]:
    """Returns what must be equal for two stored values to be comparable as they are."""
    return *_load_terms(record), record.outcome.version, record.basis


def _gaps(record: Record) -> set[str]:
    """Returns what the load missed. A replay with another probe is no gap, because the record's basis holds that."""
    return {_PARTICULARS.sub("", gap) for gap in record.outcome.incomplete if gap != OTHER_PROBE}
