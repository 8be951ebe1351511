"""Runs many scans side by side."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def default_concurrency(*, browser: bool) -> int:
    """Returns how many pages to load at once. A rendered page occupies a core, and a served one mostly waits."""
    return min(8, os.cpu_count() or 1) if browser else 16


def in_order(work: Callable[[Job], Result], jobs: Iterable[Job], concurrency: int) -> Iterator[Result]:
    """Yields the results in the order of the jobs. Only a few wait for their turn, so memory stays flat."""
    waiting: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(concurrency)
    try:
        for job in jobs:
            waiting.append(pool.submit(work, job))
            while waiting and (waiting[0].done() or len(waiting) >= 8 * concurrency):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def as_they_end(work: Callable[[Job], Result], jobs: Iterable[Job], concurrency: int) -> Iterator[Result]:
    """Yields each result as soon as it is there, so that a slow job holds up no other."""
    running: set[Future[Result]] = set()
    left = iter(jobs)
    pool = ThreadPoolExecutor(concurrency)
    try:
        while running := running | {pool.submit(work, job) for job in islice(left, 2 * concurrency - len(running))}:
            ended, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in ended)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
