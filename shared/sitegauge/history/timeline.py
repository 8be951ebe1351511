"""A site's days, newest first, and which of them may be compared."""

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
    age: int
    """How many stored days are newer."""
    date: str
    record: Record


class Timeline:
    """Reads no further back than it is asked to."""

    def __init__(self, newest_first: Iterable[Day]) -> None:
        self._unread = iter(newest_first)
        self._days: list[Day] = []

    @property
    def newest_date(self) -> str:
        """The date of the site's newest day, or an empty string if it has none."""
        self._days = self._days or list(islice(self._unread, 1))
        return self._days[0].date if self._days else ""

    def records(self, metric: str, start: int = 0, stop: int | None = None, since: str = "") -> Iterator[Measured]:
        for index in islice(count(), start, stop):
            self._days += islice(self._unread, max(0, index + 1 - len(self._days)))
            if index >= len(self._days) or (day := self._days[index]).date < since:
                return
            if record := day.records.get(metric):
                yield Measured(index, day.date, record)

    def baseline(self, metric: str, measured: Measured, *, any_rules: bool = False) -> list[Measured]:
        """The day to compare a success with, then the like days just before that. Empty if there is none.

        With `any_rules`, it may be of another metric version or other packs, so its value cannot be used as it is.
        """
        terms = _load_terms if any_rules else _terms
        if not self._is_telling(metric, measured):
            return []
        nearest = None
        for earlier in self._alike(metric, measured, terms):
            if self._is_telling(metric, earlier):
                return [earlier, *self._alike(metric, earlier, _terms, stop=earlier.age + RECENT_DAYS)]
            nearest = nearest or earlier
        # The site has never loaded whole.
        return [nearest] if nearest and _gaps(nearest.record) == _gaps(measured.record) else []

    def can_compare(self, metric: str, measured: Measured, date: str) -> bool:
        """Whether that earlier day is still stored, and the two were loaded in the same way."""
        alike = self._alike(metric, measured, _load_terms, since=date)
        earlier = next((each for each in alike if each.date == date), None)
        if earlier is None or not self._is_telling(metric, measured):
            return False
        return self._is_telling(metric, earlier) or _gaps(earlier.record) == _gaps(measured.record)

    def _is_telling(self, metric: str, measured: Measured) -> bool:
        """A file that failed to load once would look like a removal. If it fails again, that is how the site is."""
        if not (gaps := _gaps(measured.record)):
            return True
        previous = next(self._alike(metric, measured, _load_terms), None)
        return previous is not None and gaps <= _gaps(previous.record)

    def _alike(
        self, metric: str, measured: Measured, terms: _Terms, stop: int | None = None, since: str = ""
    ) -> Iterator[Measured]:
        own = terms(measured.record)
        return (each for each in self.records(metric, measured.age + 1, stop, since) if terms(each.record) == own)


def have_same_rules(one: Record, other: Record) -> bool:
    return (one.outcome.version, one.basis) == (other.outcome.version, other.basis)


def _load_terms(record: Record) -> tuple[object, ...]:
    return record.outcome.status, record.outcome.source, record.is_error_page


def _terms(record: Record) -> tuple[object, ...]:
    return *_load_terms(record), record.outcome.version, record.basis


def _gaps(record: Record) -> set[str]:
    """What the load missed. Another probe is no gap: it is in the record's basis."""
    return {_PARTICULARS.sub("", gap) for gap in record.outcome.incomplete if gap != OTHER_PROBE}
