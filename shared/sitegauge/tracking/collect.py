"""Carries out one task: measures what its day still lacks, and stores it."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from sitegauge.capture.retries import PAUSE_BEFORE_RELOAD
from sitegauge.history.change_index import finish_indexing
from sitegauge.history.days import History, SecondLoad
from sitegauge.history.findings.lists import FindingList
from sitegauge.history.findings.stored import finding_id
from sitegauge.metrics.metric import Metric
from sitegauge.model.failure import Failure
from sitegauge.model.finding import Finding
from sitegauge.model.report import Report
from sitegauge.model.stored.record import Record
from sitegauge.scanning.failed_loads import DOWN
from sitegauge.scanning.loading import BROWSER_FAULTS
from sitegauge.store.protocol import Store
from sitegauge.tracking.connection import excused_if_offline
from sitegauge.tracking.daily_scan import DailyScan, RunScan
from sitegauge.tracking.machine import machine_id
from sitegauge.tracking.tasks import (
    MAX_LOADS_FOR_A_GAP,
    Progress,
    Task,
    errors_to_confirm,
    has_later_day,
    progress_of,
    progress_of_task,
)

_HAS_VALUE = (Progress.DONE, Progress.INCOMPLETE)
_DAYS_TO_GET_TO_KNOW_A_SITE = 8
_FURTHER_LOADS_OF_A_NEW_SITE = 2
_LONGEST_PAUSE_FOR_NOISE = timedelta(minutes=5)  # after a longer one, the site may really have changed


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
    """Whether an error is new, a failure may well pass, or an outcome is incomplete for the first time that day."""
    has_new_error: bool = False
    """Whether the day now has an error that a second load has yet to confirm. The next attempt is that load."""
    has_new_change: bool = False
    """Whether the day's first load showed a change, which may be noise. Only a second load at once can tell."""
    repeats_change: bool = False
    """Whether this load checked a change, and agreed with the load before it."""


def collect(history: History, task: Task) -> Report | None:
    """Makes one attempt, and a second if that may well bring more. Returns None if the day lacked nothing."""
    if has_later_day(history.store, task.key, task.date):
        raise LaterDayError(f"A day after {task.date} is stored for the site")
    started = time.monotonic()
    made = attempt(history, task)
    if made.is_worth_repeating:
        made = _again(history, made, None, DailyScan.run)
    # A function has time for two attempts that reach their limit. What is left unconfirmed goes to the catch-up.
    if time.monotonic() - started <= task.kind.time_limit + PAUSE_BEFORE_RELOAD:
        made = confirm(history, made)
    return made.report


def confirm(
    history: History, made: Attempt, timeout: float | None = None, *, run_scan: RunScan = DailyScan.run
) -> Attempt:
    """Loads the site again if this attempt found a new error or a change, and returns the last attempt."""
    if not (made.has_new_error or made.has_new_change):
        return made
    limit, started = timeout or made.task.kind.time_limit, time.monotonic()
    made = _again(history, made, timeout, run_scan)
    # Two loads meet the same arm of an A/B test half of the time, and of a new site no noise is known yet.
    for _ in range(_FURTHER_LOADS_OF_A_NEW_SITE):
        left = limit - (time.monotonic() - started)  # all these loads share the time of one
        if not (made.repeats_change and left >= limit * 2 / 3 and _is_new_site(history.store, made.task)):
            break
        made = _again(history, replace(made, has_new_change=True), left, run_scan)
    return made


def _again(history: History, made: Attempt, timeout: float | None, run_scan: RunScan) -> Attempt:
    time.sleep(PAUSE_BEFORE_RELOAD)
    later = attempt(history, made.task, timeout, checks_change=made.has_new_change, run_scan=run_scan)
    return later if later.report else replace(made, has_new_error=False, has_new_change=False, repeats_change=False)


def _is_new_site(store: Store, task: Task) -> bool:
    days = store.days.of_site(task.key, until=task.date, newest_first=True)
    return next(islice(days, _DAYS_TO_GET_TO_KNOW_A_SITE, None), None) is None


def attempt(
    history: History,
    task: Task,
    timeout: float | None = None,
    *,
    checks_change: bool = False,
    run_scan: RunScan = DailyScan.run,
) -> Attempt:
    """Loads the site once and stores the results, unless the day lacks nothing and there is nothing to check."""
    if not (metrics := task.metrics()):
        return _attempt_check(history, task, timeout)
    browser = task.browser and not (task.only_metric and metrics[0].prefers_served)
    stored = history.store.days.read(task.key, task.date)
    stand_ins = _stand_ins(metrics, stored) if browser and len(metrics) > 1 else set()
    progress = {metric.name: progress_of(metric, stored, browser=browser) for metric in metrics}
    incomplete = {name: stored[name] for name in progress if progress[name] is Progress.INCOMPLETE}
    unfinished = stand_ins | {name for name in progress if progress[name] is not Progress.DONE}
    # A page that lacked a style sheet also weighed less and looked different, so all of it is measured again.
    unconfirmed = errors_to_confirm(task, FindingList(history.store, task.key), stored) if stored else []
    wanted = [metric for metric in metrics if incomplete or unconfirmed or checks_change or metric.name in unfinished]
    if not browser:  # a served value must not take the place of a rendered one
        wanted = [each for each in wanted if each.name not in stored or stored[each.name].outcome.source != "rendered"]
    if not wanted:
        # The message may be here again because its writer was killed.
        finish_indexing(history.store, history.settings, task.key)
        return Attempt(task)
    timeout = timeout or task.kind.time_limit
    scan = DailyScan(
        target=task.target,
        metrics=tuple(metric.name for metric in wanted),
        settings=history.settings,
        browser=browser,
        timeout=timeout,
        trusts_target=_is_trusted(history, task),
        profile=task.kind.profile,
    )
    report = excused_if_offline(run_scan(scan).of_the_site(), history)
    partial = {name for name, outcome in report.metrics.items() if outcome.own_gaps}
    is_mended = bool(incomplete) and not partial and report.ok
    second_load = _as_second_load(report, unconfirmed, stored) if unconfirmed or checks_change else None
    saved = history.save(report, task.date, refresh=bool(stand_ins) or is_mended, second_load=second_load)
    known = {error.key for error in unconfirmed}
    has_new_error = any(error.key not in known for error in errors_to_confirm(task, saved.open_findings, stored))
    _count_load(history.store, task, {name: each for name, each in incomplete.items() if name in partial})
    failures = [failure for name, failure in report.failures.items() if progress[name] not in _HAS_VALUE]
    is_newly_partial = bool(partial) and report.ok and not incomplete
    if is_newly_partial and _accept_lasting_gaps(history.store, task, partial, browser=browser):
        is_newly_partial = False
    is_worth_repeating = has_new_error or is_newly_partial or any(failure.retryable for failure in failures)
    is_first_load = task.kind.own_metric is None and not (unconfirmed or checks_change)
    has_new_change = is_first_load and any(change.metric in report.metrics for change in saved.changes)
    is_plain_check = checks_change and report.ok and not (unconfirmed or is_worth_repeating)
    repeats_change = is_plain_check and any(each.metric in report.metrics and not each.varies for each in saved.changes)
    return Attempt(task, report, failures, is_worth_repeating, has_new_error, has_new_change, repeats_change)


def _attempt_check(history: History, task: Task, timeout: float | None) -> Attempt:
    from sitegauge.tracking.scheduled_check import run_check  # the crawler is slow to import

    if progress_of_task(task, history.store.days.read(task.key, task.date), ()) is Progress.DONE:
        finish_indexing(history.store, history.settings, task.key)
        return Attempt(task)
    report = run_check(history, task, trusts_target=_is_trusted(history, task), timeout=timeout)
    failures = list(report.failures.values())
    return Attempt(task, report, failures, any(failure.retryable for failure in failures))


def _is_trusted(history: History, task: Task) -> bool:
    return task.named_on is not None and task.named_on == machine_id(history.settings)


def _as_second_load(report: Report, errors: Sequence[Finding], stored: Mapping[str, Record]) -> SecondLoad | None:
    """Returns None if our own browser failed, so that the load cannot tell."""
    if any(failure.code in BROWSER_FAULTS for failure in report.failures.values()):
        return None
    # One failed metric beside successes must not pass for an outage that was confirmed.
    is_down = any(finding.rule == DOWN for finding in report.findings)
    names = tuple(sorted(finding_id(error) for error in errors if is_down or error.rule != DOWN))
    earlier = max(record.captured_at for record in stored.values())
    is_soon = datetime.fromisoformat(report.captured_at) - datetime.fromisoformat(earlier) <= _LONGEST_PAUSE_FOR_NOISE
    repeats_errors = is_soon and set(names) <= set(map(finding_id, report.findings))
    return SecondLoad(max(record.load_number for record in stored.values()) + 1, names, repeats_errors)


def _count_load(store: Store, task: Task, before: Mapping[str, Record]) -> None:
    """Notes that one more load has left these records incomplete, whichever load's values were kept."""
    if before:
        kept = store.days.read(task.key, task.date)
        counted = {name: replace(kept[name], attempts=record.attempts + 1) for name, record in before.items()}
        store.days.write(task.key, task.date, counted)


def _accept_lasting_gaps(store: Store, task: Task, metrics: set[str], *, browser: bool) -> bool:
    """Ends the day's loads and returns True if its gaps are those that further loads did not fill the day before."""
    days = [day.records for day in islice(store.days.of_site(task.key, until=task.date, newest_first=True), 2)]
    if len(days) < 2 or not all(metrics <= records.keys() for records in days):
        return False
    today, before = days
    for name in metrics:
        outcome = today[name].outcome
        is_stand_in = browser and outcome.source == "served"
        if is_stand_in or before[name].attempts == 1 or before[name].outcome.own_gaps != outcome.own_gaps:
            return False
    store.days.write(
        task.key, task.date, {name: replace(today[name], attempts=MAX_LOADS_FOR_A_GAP) for name in metrics}
    )
    return True


def _stand_ins(metrics: list[Metric[Any]], stored: Mapping[str, Record]) -> set[str]:
    """Names the metrics that fell back on the served page when the browser failed. Rendered values may replace them."""
    outcomes = {metric.name: stored[metric.name].outcome for metric in metrics if metric.name in stored}
    if not any(outcome.error and outcome.error.code in BROWSER_FAULTS for outcome in outcomes.values()):
        return set()
    return {name for name, outcome in outcomes.items() if outcome.source == "served"}
