"""Collects one site for one day."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sitegauge.history.change_index import finish_indexing
from sitegauge.history.days import History
from sitegauge.metrics import find_metric, select_metrics
from sitegauge.metrics.metric import Metric
from sitegauge.model.failure import Failure
from sitegauge.model.record import Record
from sitegauge.model.report import Report
from sitegauge.scanning.loading import BROWSER_FAULTS
from sitegauge.scanning.scanner import Scanner
from sitegauge.store.protocol import Store
from sitegauge.tracking.order import Order
from sitegauge.tracking.tasks import Lack, has_later_day, lack_of

TIMEOUT = 45.0
PAUSE_BEFORE_RETRY = 1.0

_HAS_VALUE = (Lack.NOTHING, Lack.INCOMPLETE)


class LaterDayError(Exception):
    """The site has a later day stored, so it is not collected for an earlier one."""


@dataclass(frozen=True, slots=True)
class Attempt:
    report: Report
    failures: Sequence[Failure]
    """Of the metrics for which the day still has no value."""
    is_worth_repeating: bool
    """A failure may well pass, or an outcome is incomplete for the first time that day."""


def collect(history: History, order: Order) -> Report | None:
    """One attempt, and another if that may well bring more."""
    if has_later_day(history.store, order.target.key, order.date):
        raise LaterDayError(f"A day after {order.date} is stored for the site")
    made = attempt(history, order)
    if made and made.is_worth_repeating:
        time.sleep(PAUSE_BEFORE_RETRY)
        made = attempt(history, order) or made
    return made.report if made else None


def attempt(
    history: History, order: Order, *, trusts_target: bool = False, timeout: float | None = None
) -> Attempt | None:
    """Measures what the day still lacks, and stores it. None when it lacks nothing: the site is then left alone."""
    metrics: list[Metric[Any]] = [find_metric(order.metric)] if order.metric else select_metrics()
    browser = order.browser and not (order.metric and metrics[0].prefers_served)
    stored = history.store.days.read(order.target.key, order.date)
    stand_ins = _stand_ins(metrics, stored) if browser and not order.metric else set()
    lacks = {metric.name: lack_of(metric, stored, browser=browser) for metric in metrics}
    incomplete = {name: stored[name] for name, lack in lacks.items() if lack is Lack.INCOMPLETE}
    # A page that lacked a style sheet also weighed less and looked different, so all of it is measured again.
    wanted = [metric for metric in metrics if incomplete or lacks[metric.name] or metric.name in stand_ins]
    if not browser:  # a served value must not take the place of a rendered one
        wanted = [each for each in wanted if each.name not in stored or stored[each.name].outcome.source != "rendered"]
    if not wanted:
        # The message may be here again because its writer was killed.
        finish_indexing(history.store, history.settings, order.target.key)
        return None
    timeout = timeout or (None if wanted[0].has_own_load else TIMEOUT)
    scanner = Scanner(
        wanted, history.settings, browser=browser, timeout=timeout, trusts_target=trusts_target, keeps_captures=True
    )
    report = scanner.scan(order.target).of_the_site()
    partial = {name for name, outcome in report.metrics.items() if outcome.is_partial}
    is_mended = bool(incomplete) and not partial and report.ok
    history.save(report, order.date, refresh=bool(stand_ins) or is_mended)
    _count_load(history.store, order, {name: each for name, each in incomplete.items() if name in partial})
    failures = [failure for name, failure in report.failures.items() if lacks[name] not in _HAS_VALUE]
    is_newly_partial = bool(partial) and report.ok and not incomplete
    return Attempt(report, failures, is_newly_partial or any(failure.retryable for failure in failures))


def _count_load(store: Store, order: Order, before: Mapping[str, Record]) -> None:
    """Notes that one more load has left these records incomplete, whichever load's values were kept."""
    if before:
        kept = store.days.read(order.target.key, order.date)
        counted = {name: replace(kept[name], attempts=record.attempts + 1) for name, record in before.items()}
        store.days.write(order.target.key, order.date, counted)


def _stand_ins(metrics: list[Metric[Any]], stored: Mapping[str, Record]) -> set[str]:
    """Values that were taken from the served page because the browser failed. Rendered ones may take their place."""
    outcomes = {metric.name: stored[metric.name].outcome for metric in metrics if metric.name in stored}
    if not any(outcome.error and outcome.error.code in BROWSER_FAULTS for outcome in outcomes.values()):
        return set()
    return {name for name, outcome in outcomes.items() if outcome.source == "served"}
