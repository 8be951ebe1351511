"""Collects the tracked sites on this machine."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import product

from sitegauge.capture.retries import PAUSE_BEFORE_RELOAD
from sitegauge.history.days import History
from sitegauge.history.task_kinds import TASK_KINDS
from sitegauge.scanning.concurrency import as_they_end, default_concurrency
from sitegauge.tracking.collect import Attempt, attempt, confirm
from sitegauge.tracking.health import ledger_of
from sitegauge.tracking.ledger import Ledger
from sitegauge.tracking.tasks import Task, plan_day

_JUST_WRITTEN = 100  # sites, which is some seconds of the fastest sweep


class Sweep:
    """One run through a day's unfinished tasks. Each is stored as it ends, so to resume, start another sweep."""

    def __init__(
        self, history: History, date: str, concurrency: int | None = None, timeout: float | None = None
    ) -> None:
        self._history = history
        self._date = date
        self._just_written: deque[str] = deque(maxlen=_JUST_WRITTEN)
        self._concurrency = concurrency
        self._timeout = timeout
        plan = plan_day(history.store, date)
        self.sites, self.left_alone = plan.sites, plan.left_alone
        # Whoever runs it again may have mended what failed, but that comes after what was never tried.
        self.pending = [task for task, _ in sorted(plan.unfinished, key=lambda planned: planned[1])]

    def run(self) -> Iterator[Attempt]:
        """Runs the pending tasks, kind by kind, and yields the last attempt at each as it ends."""
        for kind, browser in product(TASK_KINDS, (False, True)):
            if alike := [task for task in self.pending if task.kind is kind and task.browser == browser]:
                concurrency = 1 if kind.runs_alone else self._concurrency or default_concurrency(browser=browser)
                yield from self._with_retries(alike, min(concurrency, kind.most_at_once))

    def ledger(self) -> Ledger:
        return ledger_of(self._history.store, self._date, just_written=set(self._just_written))

    def _with_retries(self, tasks: Sequence[Task], concurrency: int) -> Iterator[Attempt]:
        """Leaves second attempts to the end, so that a site has time to recover and no worker idles meanwhile."""
        again, due = [], 0.0
        for made in as_they_end(self._attempt, tasks, concurrency):
            if made.is_worth_repeating:
                again.append(made.task)
                due = time.monotonic() + PAUSE_BEFORE_RELOAD
            else:
                yield made
        time.sleep(max(0.0, due - time.monotonic()))
        yield from as_they_end(self._last_attempt, again, concurrency)

    def _last_attempt(self, task: Task) -> Attempt:
        return confirm(self._history, self._attempt(task), self._timeout)

    def _attempt(self, task: Task) -> Attempt:
        made = attempt(self._history, task, self._timeout)
        if made.has_new_change and not made.has_new_error:  # noise is what differs within a minute, so this cannot wait
            made = confirm(self._history, made, self._timeout)
        self._just_written.append(task.key)
        return made
