"""Runs calls in other processes, so that work which Python does on one core at a time can use them all.

A `ProcessPoolExecutor` gives each process one call at a time, and a scan spends most of its time waiting for a site. So
each process here has several threads, and each thread has a pipe of its own to whoever calls.
"""

import multiprocessing.connection
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, Self, TypeVar

from sitegauge.model.garbage_collector import collect_garbage_rarely

Job = TypeVar("Job")
Result = TypeVar("Result")


class WorkerLostError(Exception):
    """The process ended before it had answered, because it crashed or was killed."""


class WorkerProcesses:
    """Processes that start when they are first needed, are replaced if they die, and never outlive this one."""

    def __init__(self, processes: int, calls_at_once: int) -> None:
        threads = -(-calls_at_once // processes)
        self._workers = [_Worker(threads) for _ in range(processes)]
        self._idle: SimpleQueue[tuple[_Worker, int]] = SimpleQueue()
        for number in range(calls_at_once):
            self._idle.put((self._workers[number % processes], number // processes))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.close()

    def call(self, work: Callable[[Job], Result], job: Job) -> Result:
        """Waits for an idle thread, and returns or raises what `work(job)` does there. Both must be picklable."""
        worker, thread = self._idle.get()
        try:
            return worker.call(thread, work, job)
        finally:
            self._idle.put((worker, thread))


class _Worker:
    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._lock = threading.Lock()
        self._process: Any = None
        self._pipes: list[Any] = []
        self._can_start = True
        self._is_closed = False

    def call(self, thread: int, work: Callable[[Job], Result], job: Job) -> Result:
        if not (pipes := self._running()):  # the machine allows no further process, and one core is better than none
            return work(job)
        try:
            pipes[thread].send((work, job))
            result: Result
            result, error = pipes[thread].recv()
        except (EOFError, OSError):
            with self._lock:
                if pipes is self._pipes:  # otherwise, another caller has noticed first
                    self._stop()
                self._refuse_if_closed()
            raise WorkerLostError from None
        if error:
            raise error
        return result

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._stop()

    def _running(self) -> list[Any]:
        """Returns the pipes to the process, which it starts if need be. There are none if it cannot be started."""
        with self._lock:
            self._refuse_if_closed()
            if self._can_start and not self._process:
                try:
                    self._start()
                except (EOFError, OSError):
                    self._can_start = False
                    self._stop()
            return self._pipes

    def _refuse_if_closed(self) -> None:
        if self._is_closed:
            raise RuntimeError("The worker processes have been closed")

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")  # every system has it, and it is safe beside threads
        ours, theirs = zip(*(context.Pipe() for _ in range(self._threads)), strict=True)
        process = context.Process(target=_serve, args=theirs, name="sitegauge-worker", daemon=True)
        process.start()
        self._process, self._pipes = process, list(ours)
        for pipe in theirs:
            pipe.close()  # or we would never see that the process has closed its end
        # On Windows, the pipes of a process that dies as it starts stay open.
        if ours[0] not in multiprocessing.connection.wait([ours[0], process.sentinel]):
            raise EOFError
        ours[0].recv()

    def _stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
        self._process, self._pipes = None, []


def _serve(*pipes: Any) -> None:
    """Is the whole life of a worker process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the parent deals with it
    collect_garbage_rarely()
    with suppress(OSError):
        pipes[0].send("ready")
    for pipe in pipes:
        threading.Thread(target=_answer_calls, args=[pipe], daemon=True).start()
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(0)  # an ordinary exit would wait for the pages under way


def _answer_calls(pipe: Any) -> None:
    with pipe, suppress(EOFError, OSError):
        while True:
            pipe.send(_result_and_error(*pipe.recv()))


def _result_and_error(work: Callable[[Any], Any], job: Any) -> tuple[Any, Exception | None]:
    try:
        return work(job), None
    except Exception as error:
        return None, error
