"""Collects the tracked sites on this machine."""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, product
from weakref import WeakValueDictionary

from sitegauge.capture.retries import PAUSE_BEFORE_RELOAD
from sitegauge.history.days import History
from sitegauge.history.task_kinds import TASK_KINDS
from sitegauge.scanning.concurrency import as_they_end, default_concurrency
from sitegauge.tracking.collect import Attempt, attempt, confirm
from sitegauge.tracking.daily_scan import RunScan
from sitegauge.tracking.health import ledger_of
from sitegauge.tracking.ledger import Ledger
from sitegauge.tracking.sweep_scans import scans_in, shelf_in
from sitegauge.tracking.tasks import Task, plan_day

_JUST_WRITTEN = 100  # sites, which is some seconds of the fastest sweep
_TASKS_WORTH_A_PROCESS = 40  # fewer are done before a process has made up for its start
_FEWEST_AT_ONCE_IN_A_PROCESS = 4


class Sweep:
    """One run through a day's unfinished tasks. Each is stored as it ends, so to resume, start another sweep."""

    def __init__(
        self,
        history: History,
        date: str,
        concurrency: int | None = None,
        timeout: float | None = None,
        cores: int = 1,
    ) -> None:
        """With several `cores` it may start processes, and each of those imports the program's main module."""
        self._history = history
        self._date = date
        self._just_written: deque[str] = deque(maxlen=_JUST_WRITTEN)
        self._concurrency = concurrency
        self._timeout = timeout
        self._cores = cores
        self._turns_by_host: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        self._turns_lock = threading.Lock()
        plan = plan_day(history.store, date)
        self.sites, self.left_alone = plan.sites, plan.left_alone
        # Whoever runs it again may have mended what failed, but that comes after what was never tried.
        # Hosts take turns, or the many pages of one host would wait for it and hold up all others.
        turns: defaultdict[str, Iterator[int]] = defaultdict(count)
        in_order = sorted(plan.unfinished, key=lambda planned: (planned[1], next(turns[planned[0].target.host])))
        self.pending = [task for task, _ in in_order]

    def run(self) -> Iterator[Attempt]:
        """Runs the pending tasks, kind by kind, and yields the last attempt at each as it ends."""
        for kind, browser in product(TASK_KINDS, (False, True)):
            if alike := [task for task in self.pending if task.kind is kind and task.browser == browser]:
                processes, concurrency = self._processes_and_concurrency(alike)
                with scans_in(processes, concurrency) as run_scan:
                    yield from self._with_retries(alike, concurrency, run_scan)
        if self.pending:
            settings = self._history.settings
            shelf_in(settings.home).prune(settings.retention_days)

    def ledger(self) -> Ledger:
        return ledger_of(self._history.store, self._date, just_written=set(self._just_written))

    def _processes_and_concurrency(self, alike: Sequence[Task]) -> tuple[int, int]:
        """Only served scans get processes. For the others, Chromium keeps the cores busy."""
        kind, browser = alike[0].kind, alike[0].browser
        if kind.runs_alone:
            return 1, 1
        processes = min(self._cores, len(alike) // _TASKS_WORTH_A_PROCESS) if kind.is_scan and not browser else 1
        wanted = self._concurrency or default_concurrency(browser=browser) * max(processes, 1)
        concurrency = min(wanted, kind.most_at_once)
        return max(min(processes, concurrency // _FEWEST_AT_ONCE_IN_A_PROCESS), 1), concurrency

    def _with_retries(self, tasks: Sequence[Task], concurrency: int, run_scan: RunScan) -> Iterator[Attempt]:
        """Leaves second attempts to the end, so that a site has time to recover and no worker idles meanwhile."""
        again, due = [], 0.0
        for made in as_they_end(partial(self._attempt, run_scan=run_scan, is_last=False), tasks, concurrency):
            if made.is_worth_repeating:
                again.append(made.task)
                due = time.monotonic() + PAUSE_BEFORE_RELOAD
            else:
                yield made
        time.sleep(max(0.0, due - time.monotonic()))
        yield from as_they_end(partial(self._attempt, run_scan=run_scan, is_last=True), again, concurrency)

    def _attempt(self, task: Task, *, run_scan: RunScan, is_last: bool) -> Attempt:
        with self._turns_at(task.target.host):
            made = attempt(self._history, task, self._timeout, run_scan=run_scan)
            if made.has_new_change and not made.has_new_error:  # noise is what differs within a minute: it cannot wait
                made = confirm(self._history, made, self._timeout, run_scan=run_scan)
            if is_last:
                made = confirm(self._history, made, self._timeout, run_scan=run_scan)
        self._just_written.append(task.key)
        return made

    def _turns_at(self, host: str) -> threading.Semaphore:
        """More cores load more sites at once, but no more from any one host."""
        with self._turns_lock:
            at_once = self._concurrency or default_concurrency(browser=False)
            return self._turns_by_host.setdefault(host, threading.Semaphore(at_once))
