"""Carries out one task: measures what its day still lacks, and stores it."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sitegauge.capture.retries import PAUSE_BEFORE_RELOAD
from sitegauge.history.change_index import finish_indexing
from sitegauge.history.days import History
from sitegauge.metrics.metric import Metric
from sitegauge.model.failure import Failure
from sitegauge.model.record import Record
from sitegauge.model.report import Report
from sitegauge.scanning.loading import BROWSER_FAULTS
from sitegauge.scanning.scanner import Scanner
from sitegauge.store.protocol import Store
from sitegauge.tracking.machine import machine_id
from sitegauge.tracking.tasks import Progress, Task, has_later_day, progress_of

_HAS_VALUE = (Progress.DONE, Progress.INCOMPLETE)


class LaterDayError(Exception):
    """The site has a later day stored, so it is not collected for an earlier one."""


@dataclass(frozen=True, slots=True)
class Attempt:
    """What came of one attempt at a task."""

    task: Task
    report: Report | None = None
    """There is none if the day lacked nothing, so that the site was not contacted."""
    failures: Sequence[Failure] = ()
    """These are the failures of the metrics for which the day still has no value."""
    is_worth_repeating: bool = False
    """Whether a failure may well pass, or an outcome is incomplete for the first time that day."""


def collect(history: History, task: Task) -> Report | None:
    """Makes one attempt, and a second if that may well bring more. Returns None if the day lacked nothing."""
    if has_later_day(history.store, task.key, task.date):
        raise LaterDayError(f"A day after {task.date} is stored for the site")
    made = attempt(history, task)
    if made.is_worth_repeating:
        time.sleep(PAUSE_BEFORE_RELOAD)
        return attempt(history, task).report or made.report
    return made.report


def attempt(history: History, task: Task, timeout: float | None = None) -> Attempt:
    """Loads the site once, unless the day lacks nothing, and stores the results."""
    metrics = task.metrics()
    browser = task.browser and not (task.only_metric and metrics[0].prefers_served)
    stored = history.store.days.read(task.key, task.date)
    stand_ins = _stand_ins(metrics, stored) if browser and len(metrics) > 1 else set()
    progress = {metric.name: progress_of(metric, stored, browser=browser) for metric in metrics}
    incomplete = {name: stored[name] for name in progress if progress[name] is Progress.INCOMPLETE}
    unfinished = stand_ins | {name for name in progress if progress[name] is not Progress.DONE}
    # A page that lacked a style sheet also weighed less and looked different, so all of it is measured again.
    wanted = [metric for metric in metrics if incomplete or metric.name in unfinished]
    if not browser:  # a served value must not take the place of a rendered one
        wanted = [each for each in wanted if each.name not in stored or stored[each.name].outcome.source != "rendered"]
    if not wanted:
        # The message may be here again because its writer was killed.
        finish_indexing(history.store, history.settings, task.key)
        return Attempt(task)
    timeout = timeout or task.kind.time_limit
    trusts_target = task.named_on is not None and task.named_on == machine_id(history.settings)
    scanner = Scanner(
        wanted, history.settings, browser=browser, timeout=timeout, trusts_target=trusts_target, returns_captures=True
    )
    report = scanner.scan(task.target).of_the_site()
    partial = {name for name, outcome in report.metrics.items() if outcome.is_partial}
    is_mended = bool(incomplete) and not partial and report.ok
    history.save(report, task.date, refresh=bool(stand_ins) or is_mended)
    _count_load(history.store, task, {name: each for name, each in incomplete.items() if name in partial})
    failures = [failure for name, failure in report.failures.items() if progress[name] not in _HAS_VALUE]
    is_newly_partial = bool(partial) and report.ok and not incomplete
    return Attempt(task, report, failures, is_newly_partial or any(failure.retryable for failure in failures))


def _count_load(store: Store, task: Task, before: Mapping[str, Record]) -> None:
    """Notes that one more load has left these records incomplete, whichever load's values were kept."""
    if before:
        kept = store.days.read(task.key, task.date)
        counted = {name: replace(kept[name], attempts=record.attempts + 1) for name, record in before.items()}
        store.days.write(task.key, task.date, counted)


def _stand_ins(metrics: list[Metric[Any]], stored: Mapping[str, Record]) -> set[str]:
    """Names the metrics that fell back on the served page when the browser failed. Rendered values may replace them."""
    outcomes = {metric.name: stored[metric.name].outcome for metric in metrics if metric.name in stored}
    if not any(outcome.error and outcome.error.code in BROWSER_FAULTS for outcome in outcomes.values()):
        return set()
    return {name for name, outcome in outcomes.items() if outcome.source == "served"}
