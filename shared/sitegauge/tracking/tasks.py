"""What a day's sweep has to do, wherever it runs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from sitegauge.metrics import find_metric, select_metrics
from sitegauge.metrics.metric import Metric
from sitegauge.model import clock
from sitegauge.model.failure import UsageError
from sitegauge.model.record import Record
from sitegauge.model.target import Target
from sitegauge.store.protocol import Store
from sitegauge.tracking.health import note_sweep
from sitegauge.tracking.ledger import LIGHTHOUSE
from sitegauge.tracking.order import Order
from sitegauge.tracking.sites import Sites
from sitegauge.tracking.tracked_site import TrackedSite

MAX_LOADS_FOR_A_GAP = 3  # in one day, since many a site has a script that never loads


class Lack(IntEnum):
    """Why a metric is still wanted. The higher, the more an attempt is likely to bring."""

    NOTHING = 0
    LASTING_FAILURE = 1
    INCOMPLETE = 2
    PASSING_FAILURE = 3
    NEVER_ATTEMPTED = 4


@dataclass(frozen=True, slots=True)
class Task:
    site: TrackedSite
    date: str
    metric: str | None
    lack: Lack

    @property
    def order(self) -> Order:
        browser = self.site.browser or self.metric == LIGHTHOUSE
        return Order(Target.parse(self.site.url), self.date, self.metric, browser)


@dataclass(frozen=True, slots=True)
class DayPlan:
    tasks: Sequence[Task]
    """One for each tracked site, and another if it has Lighthouse on."""
    left_alone: Sequence[str]
    """The sites that get no task, since they have a later day stored."""


def refuse_future(date: str) -> None:
    if date > (today := clock.today()):
        raise UsageError(f"{date} is in the future: today is {today} in UTC")


def has_later_day(store: Store, site: str, date: str) -> bool:
    """If so, today's page under `date` would read as a change, and as its undoing on the later day.

    A future day that release 0.1 stored does not count, or the site would not be collected until then.
    """
    if date >= (today := clock.today()):
        return False
    return any(day.records and day.date > date for day in store.days.of_site(site, date, today))


def plan_day(store: Store, date: str, *, read_stored: bool = True) -> DayPlan:
    """Without `read_stored`, each task counts as never attempted."""
    refuse_future(date)
    sites = Sites(store.entries)
    tracked = {site.key: site for site in sites.all()}
    left_alone = [key for key in tracked if has_later_day(store, key, date)]
    for key in left_alone:
        del tracked[key]
    if left_alone and not tracked:
        return DayPlan([], left_alone)
    sites.track_earlier(tracked.values(), date)
    note_sweep(store, date)
    one_load = select_metrics()
    tasks: list[Task] = []
    for day in store.days.on_date(date) if read_stored else ():
        if site := tracked.pop(day.site, None):
            tasks.extend(_tasks(site, date, day.records, one_load))
    for site in tracked.values():
        tasks.extend(_tasks(site, date, {}, one_load))
    return DayPlan(tasks, left_alone)


def lack_of(metric: Metric[Any], stored: Mapping[str, Record], *, browser: bool) -> Lack:
    if metric.name not in stored:
        return Lack.NEVER_ATTEMPTED
    record = stored[metric.name]
    outcome = record.outcome
    if not browser and (metric.needs_browser or outcome.source == "rendered"):
        return Lack.NOTHING
    if record.is_error_page:
        return Lack.PASSING_FAILURE
    if outcome.status == "ok":
        return Lack.INCOMPLETE if deserves_another_load(record) else Lack.NOTHING
    if outcome.error is None:  # skipped, and the browser has been switched on since
        return Lack.NEVER_ATTEMPTED
    return Lack.PASSING_FAILURE if outcome.error.retryable else Lack.LASTING_FAILURE


def deserves_another_load(record: Record) -> bool:
    return record.outcome.is_partial and record.attempts < MAX_LOADS_FOR_A_GAP


def _tasks(
    site: TrackedSite, date: str, stored: Mapping[str, Record], one_load: Sequence[Metric[Any]]
) -> Iterator[Task]:
    yield Task(site, date, None, max(lack_of(metric, stored, browser=site.browser) for metric in one_load))
    if site.lighthouse:
        yield Task(site, date, LIGHTHOUSE, lack_of(find_metric(LIGHTHOUSE), stored, browser=True))
