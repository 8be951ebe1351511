"""Runs many scans side by side."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TypeVar

from sitegauge.model.waiting import first_ended, result_of

Job = TypeVar("Job")
Result = TypeVar("Result")

_CONTROL_GROUPS = Path("/sys/fs/cgroup")
_OWN_CONTROL_GROUP = Path("/proc/self/cgroup")


def usable_cores() -> int:
    """Counts the cores that this process may use, which in a container or under `taskset` are not all there are."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cores, *_core_quotas()])


def _core_quotas() -> Iterator[int]:
    """Yields the limits on CPU time, in cores, that Linux sets for our control group and for those above it."""
    own = Path()
    with suppress(OSError):
        own = Path(_OWN_CONTROL_GROUP.read_text(encoding="utf-8").partition("0::/")[2].strip())
    version_2 = [[group / "cpu.max"] for group in (own, *own.parents)]
    for files in (*version_2, [Path("cpu/cpu.cfs_quota_us"), Path("cpu/cpu.cfs_period_us")]):
        with suppress(OSError, ValueError):  # no limit is written as "max" or as -1
            quota, period = map(int, b" ".join((_CONTROL_GROUPS / file).read_bytes() for file in files).split())
            if quota > 0:
                yield math.ceil(quota / period)


def default_concurrency(*, browser: bool) -> int:
    """Returns how many pages to load at once. A rendered page occupies a core, and a served one mostly waits."""
    return min(8, usable_cores()) if browser else 16


def in_order(work: Callable[[Job], Result], jobs: Iterable[Job], concurrency: int) -> Iterator[Result]:
    """Yields the results in the order of the jobs. Only a few wait for their turn, so memory stays flat."""
    waiting: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(concurrency)
    try:
        for job in jobs:
            waiting.append(pool.submit(work, job))
            while waiting and (waiting[0].done() or len(waiting) >= 8 * concurrency):
                yield result_of(waiting.popleft())
        while waiting:
            yield result_of(waiting.popleft())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def as_they_end(work: Callable[[Job], Result], jobs: Iterable[Job], concurrency: int) -> Iterator[Result]:
    """Yields each result as soon as it is there, so that a slow job holds up no other."""
    running: set[Future[Result]] = set()
    left = iter(jobs)
    pool = ThreadPoolExecutor(concurrency)
    try:
        while running := running | {pool.submit(work, job) for job in islice(left, 2 * concurrency - len(running))}:
            running -= (ended := first_ended(running))
            yield from (future.result() for future in ended)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
