"""The tasks of a day, and how far the day has got with each."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import takewhile
from typing import Any

from sitegauge.history.due import due_on
from sitegauge.history.expected import note_expectations, sites_revised_after
from sitegauge.history.findings.lists import FindingList
from sitegauge.history.findings.stored import StoredFinding
from sitegauge.history.task_kinds import SCAN, TASK_KINDS, TaskKind, kinds_wanted
from sitegauge.metrics import find_metric
from sitegauge.metrics.metric import Metric
from sitegauge.model import clock
from sitegauge.model.failure import Failure, UsageError
from sitegauge.model.finding import Finding
from sitegauge.model.profile import HistoryKey
from sitegauge.model.stored.record import Record
from sitegauge.model.target import Target
from sitegauge.scanning.failed_loads import DOWN
from sitegauge.store.protocol import Store
from sitegauge.tracking.health import note_sweep
from sitegauge.tracking.sites import Sites
from sitegauge.tracking.tracked_site import TrackedSite

MAX_LOADS_FOR_A_GAP = 3  # in one day, since many a site has a script that never loads
MAX_LOADS_TO_CONFIRM = 3  # in one day, the first included, since each load may show another error


class Progress(IntEnum):
    """How far a day has got with a metric or a task. The lower it is, the more another attempt is likely to bring."""

    NEVER_ATTEMPTED = 0
    PASSING_FAILURE = 1
    INCOMPLETE = 2
    LASTING_FAILURE = 3
    DONE = 4


@dataclass(frozen=True, slots=True)
class Task:
    """One kind of work for one site on one day."""

    target: Target
    date: str
    kind: TaskKind = SCAN
    browser: bool = True
    only_metric: str | None = None
    """A message may ask for one metric in place of all that the kind measures."""
    named_on: str | None = None
    """The machine on whose command line the site was named. Only there may its host be a private one."""

    @property
    def key(self) -> str:
        """The key under which the results are stored. For the desktop profile, it is the site's own."""
        return str(HistoryKey(self.target.key, self.kind.series))

    def metrics(self) -> list[Metric[Any]]:
        return [find_metric(self.only_metric)] if self.only_metric else self.kind.metrics()


@dataclass(frozen=True, slots=True)
class DayPlan:
    """What a sweep or a fan-out has to do for one day."""

    sites: int
    """How many sites have tasks on that day, finished or not."""
    unfinished: Sequence[tuple[Task, Progress]]
    left_alone: Sequence[str]
    """The sites that get no task, since they have a later day stored."""


def tasks_of(site: TrackedSite, date: str) -> list[Task]:
    """Returns one task of each kind that the site's switches ask for."""
    target = Target.parse(site.url)
    return [
        Task(target, date, kind, browser=site.browser or kind.needs_browser, named_on=site.named_on)
        for kind in kinds_wanted(site.switches)
    ]


def plan_day(store: Store, date: str, *, read_stored: bool = True) -> DayPlan:
    """Finds the day's unfinished tasks, and notes that it is swept. Without `read_stored`, all are unfinished."""
    refuse_future(date)
    sites = Sites(store.entries)
    tracked = {site.key: site for site in sites.all()}
    left_alone = [key for key in tracked if has_later_day(store, key, date)]
    for key in left_alone:
        del tracked[key]
    if left_alone and not tracked:
        return DayPlan(0, [], left_alone)
    sites.track_earlier(tracked.values(), date)
    _expect_earlier(store, tracked, date)
    note_sweep(store, date)
    metrics = {kind: kind.metrics() for kind in TASK_KINDS}
    open_errors = _open_errors(store) if read_stored else {}
    tasks_by_key = _due_tasks(store, tracked.values(), date)
    unfinished: list[tuple[Task, Progress]] = []

    def plan(tasks: Iterable[Task], stored: Mapping[str, Record]) -> None:
        for task in tasks:
            progress = progress_of_task(task, stored, metrics[task.kind])
            if errors_to_confirm(task, open_errors.get(task.key, ()), stored):
                progress = min(progress, Progress.INCOMPLETE)
            if progress is not Progress.DONE:
                unfinished.append((task, progress))

    for day in store.days.on_date(date) if read_stored else ():
        plan(tasks_by_key.pop(day.site, ()), day.records)
    for tasks in tasks_by_key.values():
        plan(tasks, {})
    return DayPlan(len(tracked), unfinished, left_alone)


def _due_tasks(store: Store, sites: Iterable[TrackedSite], date: str) -> dict[str, list[Task]]:
    """Returns the day's tasks by the key under which their results are stored."""
    by_key, is_due = defaultdict(list), due_on(store, date)
    for site in sites:
        for task in tasks_of(site, date):
            if is_due(site.key, task.kind) and not (task.key != site.key and has_later_day(store, task.key, date)):
                by_key[task.key].append(task)
    return by_key


def _open_errors(store: Store) -> dict[str, list[StoredFinding]]:
    """Returns the open errors by site. They come first in the list, so no warning is read."""
    by_site = defaultdict(list)
    for stored in takewhile(lambda each: each.finding.severity == "error", FindingList(store)):
        by_site[stored.history_key].append(stored)
    return by_site


def tasks_on_request(store: Store, site: TrackedSite) -> list[Task]:
    """Returns today's unfinished tasks that "Collect now" can run."""
    return [
        task
        for task in tasks_of(site, clock.today())
        if task.kind.runs_on_request
        and progress_of_task(task, store.days.read(task.key, task.date), task.metrics()) is not Progress.DONE
    ]


def progress_of_task(task: Task, stored: Mapping[str, Record], metrics: Sequence[Metric[Any]]) -> Progress:
    """Says how far a day has got with the task, which measures these metrics or else stores one record."""
    if metrics:
        return min(progress_of(metric, stored, browser=task.browser) for metric in metrics)
    if (record := stored.get(task.kind.name)) is None:
        return Progress.NEVER_ATTEMPTED
    return _progress_after(record.outcome.error) if record.outcome.error else Progress.DONE


def _progress_after(failure: Failure) -> Progress:
    return Progress.PASSING_FAILURE if failure.retryable else Progress.LASTING_FAILURE


def progress_of(metric: Metric[Any], stored: Mapping[str, Record], *, browser: bool) -> Progress:
    """Says how far a day with these stored records has got with the metric."""
    if metric.name not in stored:
        return Progress.NEVER_ATTEMPTED
    record = stored[metric.name]
    outcome = record.outcome
    if not browser and (metric.needs_browser or outcome.source == "rendered"):
        return Progress.DONE
    if record.is_error_page:
        return Progress.PASSING_FAILURE
    if outcome.status == "ok":
        return Progress.INCOMPLETE if outcome.own_gaps and record.attempts < MAX_LOADS_FOR_A_GAP else Progress.DONE
    if outcome.error is None:  # it was skipped, and the browser has been switched on since
        return Progress.NEVER_ATTEMPTED
    return _progress_after(outcome.error)


def errors_to_confirm(task: Task, findings: Iterable[StoredFinding], stored: Mapping[str, Record]) -> list[Finding]:
    """Returns those of a site's open findings that are new errors, and that another load by this task would check."""
    if not task.kind.is_scan or any(record.load_number >= MAX_LOADS_TO_CONFIRM for record in stored.values()):
        return []
    errors = [each.finding for each in findings if each.awaits_second_load(task.date)]
    if task.only_metric is None:
        return errors
    rules = {DOWN, *(rule.name for rule in find_metric(task.only_metric).rules)}
    return [error for error in errors if error.rule in rules]


def refuse_future(date: str) -> None:
    if date > (today := clock.today()):
        raise UsageError(f"{date} is in the future: today is {today} in UTC")


def has_later_day(store: Store, site: str, date: str) -> bool:
    """Says whether a later day is stored. Today's page under `date` would then read as a change and its undoing.

    A future day that release 0.1 stored does not count, or the site would not be collected until then.
    """
    if date >= (today := clock.today()):
        return False
    return any(day.records and day.date > date for day in store.days.of_site(site, date, today))


def _expect_earlier(store: Store, tracked: Mapping[str, TrackedSite], date: str) -> None:
    """A past day that is only now collected shows today's page, so today's budgets and expected texts hold for it."""
    if date < clock.today():
        revised = sites_revised_after(store.entries, date) & tracked.keys()
        uncollected = {key: tracked[key].expected for key in revised if not store.days.read(key, date)}
        note_expectations(store.entries, uncollected, date)
