"""Collects the tracked sites on this machine."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sitegauge.history.days import History
from sitegauge.model.failure import Failure
from sitegauge.scanning.concurrency import as_they_end, default_concurrency
from sitegauge.tracking.collect import PAUSE_BEFORE_RETRY, attempt
from sitegauge.tracking.health import ledger_of
from sitegauge.tracking.ledger import LIGHTHOUSE, Ledger
from sitegauge.tracking.machine import machine_id
from sitegauge.tracking.tasks import Lack, Task, plan_day

_JUST_WRITTEN = 100  # sites, which is some seconds of the fastest sweep


@dataclass(frozen=True, slots=True)
class Swept:
    task: Task
    failures: Sequence[Failure]
    is_worth_repeating: bool = False


class Sweep:
    """Each site is stored as it ends, and the store is the only state: to resume, start another sweep."""

    def __init__(
        self, history: History, date: str, concurrency: int | None = None, timeout: float | None = None
    ) -> None:
        self._history = history
        self._date = date
        self._just_written: deque[str] = deque(maxlen=_JUST_WRITTEN)
        self._concurrency = concurrency
        self._timeout = timeout
        self._machine = machine_id(history.settings)
        plan = plan_day(history.store, date)
        tasks, self.left_alone = plan.tasks, plan.left_alone
        # Whoever runs it again may have mended what failed, but that comes after what was never tried.
        self.pending = sorted((task for task in tasks if task.lack is not Lack.NOTHING), key=lambda task: -task.lack)
        self.sites = len({task.site.key for task in tasks})

    def run(self) -> Iterator[Swept]:
        """Each pending task once, as it ends."""
        loads = [task for task in self.pending if task.metric is None]
        for browser in (False, True):
            alike = [task for task in loads if task.site.browser == browser]
            yield from self._with_retries(alike, self._concurrency or default_concurrency(browser=browser))
        # Alone and last, since a busy machine lowers the scores.
        yield from self._with_retries([task for task in self.pending if task.metric == LIGHTHOUSE], concurrency=1)

    def ledger(self) -> Ledger:
        return ledger_of(self._history.store, self._date, just_written=set(self._just_written))

    def _with_retries(self, tasks: Sequence[Task], concurrency: int) -> Iterator[Swept]:
        """Second attempts wait for the end: the site gets time to recover, and no worker idles meanwhile."""
        again, due = [], 0.0
        for swept in as_they_end(self._attempt, tasks, concurrency):
            if swept.is_worth_repeating:
                again.append(swept.task)
                due = time.monotonic() + PAUSE_BEFORE_RETRY
            else:
                yield swept
        time.sleep(max(0.0, due - time.monotonic()))
        yield from as_they_end(self._attempt, again, concurrency)

    def _attempt(self, task: Task) -> Swept:
        trusted = task.site.named_on == self._machine
        made = attempt(self._history, task.order, trusts_target=trusted, timeout=self._timeout)
        self._just_written.append(task.site.key)
        return Swept(task, made.failures, made.is_worth_repeating) if made else Swept(task, [])
