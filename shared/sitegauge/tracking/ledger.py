"""The ledger of a day: which sites were expected, and what became of each."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from sitegauge.history.task_kinds import TASK_KINDS, TaskKind, kinds_wanted
from sitegauge.model.counts import largest_first
from sitegauge.model.failure import Failure
from sitegauge.model.profile import HistoryKey
from sitegauge.model.stored.record import Day, Record
from sitegauge.tracking.tracked_site import TrackedSite

State = Literal["collected", "failed", "never_attempted"]


@dataclass(frozen=True, slots=True)
class Cause:
    """One failure, with the metrics that it stopped."""

    failure: Failure
    metrics: Sequence[str]


@dataclass(frozen=True, slots=True)
class Problem:
    """A site that was not wholly collected."""

    site: str
    causes: Sequence[Cause]
    missing: Sequence[str]
    """The metrics that were never attempted."""

    @property
    def state(self) -> State:
        return "failed" if self.causes else "never_attempted"

    def to_dict(self) -> dict[str, Any]:
        causes = [{**cause.failure.to_dict(), "metrics": list(cause.metrics)} for cause in self.causes]
        return {"site": self.site, "status": self.state, "causes": causes, "missing": list(self.missing)}


@dataclass(slots=True)
class MetricTally:
    """Counts what became of one metric across all sites."""

    collected: int = 0
    skipped: int = 0
    never_attempted: int = 0
    causes: Counter[str] = field(default_factory=Counter)

    @property
    def failed(self) -> int:
        return self.causes.total()

    def to_dict(self) -> dict[str, Any]:
        return {
            "collected": self.collected,
            "failed": self.failed,
            "skipped": self.skipped,
            "never_attempted": self.never_attempted,
            "causes": largest_first(self.causes),
        }


@dataclass(frozen=True, slots=True)
class Ledger:
    """What became of every site that was expected on one day."""

    date: str
    expected: int
    untracked: int
    """How many of the expected sites only a message or a saved scan brought in."""
    metrics: Mapping[str, MetricTally]
    problems: Sequence[Problem]
    """They are sorted by site."""

    @property
    def collected(self) -> int:
        return self.expected - len(self.problems)

    @property
    def failed(self) -> int:
        return sum(problem.state == "failed" for problem in self.problems)

    @property
    def never_attempted(self) -> int:
        return len(self.problems) - self.failed

    @property
    def failure_share(self) -> float:
        """The share of sites with a problem. Those never attempted count, or a missed sweep would look healthy."""
        return len(self.problems) / self.expected if self.expected else 0.0

    @property
    def causes(self) -> dict[str, int]:
        """Counts the sites by error code. A site with two causes counts under both."""
        codes = ({cause.failure.code.value for cause in problem.causes} for problem in self.problems)
        return largest_first(Counter(code for of_site in codes for code in of_site))

    def totals(self) -> dict[str, Any]:
        """Returns the ledger as JSON data, without the problems, which may be many."""
        return {
            "date": self.date,
            "expected": self.expected,
            "collected": self.collected,
            "failed": self.failed,
            "never_attempted": self.never_attempted,
            "failure_share": round(self.failure_share, 6),
            "untracked": self.untracked,
            "causes": self.causes,
            "metrics": {name: tally.to_dict() for name, tally in self.metrics.items()},
        }


def draw_up(
    date: str,
    tracked: Mapping[str, TrackedSite],
    days: Iterable[Day],
    scan_metrics: Sequence[str],
    is_due: Callable[[str, TaskKind], bool] = lambda _site, _kind: True,
) -> Ledger:
    """Draws up the ledger in one pass over the days. `scan_metrics` are those that the scan had on that date."""
    book = _Book(scan_metrics, is_due)
    seen: set[HistoryKey] = set()
    for day in days:
        if day.records:  # otherwise the item holds only other programs' attributes
            seen.add(key := HistoryKey.parse(day.site))
            book.enter(key, day.records)
            for kind in kinds_wanted(tracked[key.site].switches) if key.site in tracked else ():
                if kind.series == key.series:
                    book.expect(key, kind, day.records)
    for name, site in tracked.items():
        for kind in kinds_wanted(site.switches):
            if (key := HistoryKey(name, kind.series)) not in seen:
                book.expect(key, kind, {})
    untracked = len({key.site for key in seen} - tracked.keys())
    return Ledger(date, len(tracked) + untracked, untracked, dict(book.tallies), book.problems())


class _Book:
    """Collects the counts and the problems of a ledger. A site has one problem, however many of its tasks failed."""

    def __init__(self, scan_metrics: Sequence[str], is_due: Callable[[str, TaskKind], bool]) -> None:
        self.tallies = defaultdict(MetricTally, {name: MetricTally() for name in scan_metrics})
        self._failed: defaultdict[str, dict[str, Record]] = defaultdict(dict)
        self._missing: defaultdict[str, list[str]] = defaultdict(list)
        self._is_due = is_due
        self._expected = {
            kind: [*scan_metrics, *(metric.name for metric in kind.metrics() if metric.only_on)]
            if kind.is_scan
            else kind.record_names()
            for kind in TASK_KINDS
        }

    def enter(self, key: HistoryKey, records: Mapping[str, Record]) -> None:
        for name, record in records.items():
            _count(self.tallies[_shown(key, name)], record)
            if record.outcome.error:
                self._failed[key.site][_shown(key, name)] = record

    def expect(self, key: HistoryKey, kind: TaskKind, records: Mapping[str, Record]) -> None:
        """Notes what the records lack of a task, if that was due."""
        absent = [_shown(key, name) for name in self._expected[kind] if name not in records]
        if absent and self._is_due(key.site, kind):
            self._missing[key.site] += absent
            for name in absent:
                self.tallies[name].never_attempted += 1

    def problems(self) -> list[Problem]:
        sites = sorted({*self._failed, *self._missing})
        return [Problem(site, _causes(self._failed[site]), self._missing[site]) for site in sites]


def _shown(key: HistoryKey, metric: str) -> str:
    """Returns the name under which the ledger counts a metric, such as `vitals` or `mobile:vitals`."""
    return metric if key.profile == "desktop" else f"{key.profile}:{metric}"


def _count(tally: MetricTally, record: Record) -> None:
    if record.outcome.error:
        tally.causes[record.outcome.error.code.value] += 1
    elif record.outcome.status == "ok":
        tally.collected += 1
    else:
        tally.skipped += 1


def _causes(records: Mapping[str, Record]) -> list[Cause]:
    """Returns one cause for each distinct failure, however many metrics it stopped."""
    stopped: dict[tuple[str, str], tuple[Failure, list[str]]] = {}
    for name, record in sorted(records.items()):
        if error := record.outcome.error:
            stopped.setdefault((error.code, error.message), (error, []))[1].append(name)
    return [Cause(*cause) for cause in stopped.values()]
