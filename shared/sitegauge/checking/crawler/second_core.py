"""Runs one pure function in a forked process. Whatever that cannot take or finish, the caller does itself."""

import mmap
import os
import pickle
import select
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic, NoReturn, TypeVar

Tag = TypeVar("Tag")
Result = TypeVar("Result")

_SLOTS = 12
_SLOT_BYTES = 4 * 1024 * 1024
_LENGTH_BYTES = 8
_LARGE_BLOCK = 30_000_000


def has_second_core() -> bool:
    """Forking is safe only on Linux, and only while no other thread could hold a lock."""
    return sys.platform == "linux" and threading.active_count() == 1 and len(os.sched_getaffinity(0)) > 1


class SecondCore(Generic[Tag, Result]):
    """Arguments go through shared memory, so that handing one over never blocks. Results come back through a pipe."""

    def __init__(self, function: Callable[..., Result]) -> None:
        """Raises `OSError` if the system allows no further process."""
        self.pending: deque[Tag] = deque()
        self._memory = mmap.mmap(-1, _SLOTS * _SLOT_BYTES)
        self._sent = 0
        self._alive = True
        orders, self._orders = os.pipe()
        self._results, results = os.pipe()
        self._pid = os.fork()
        if not self._pid:
            _serve(function, self._memory, orders, results)
        os.close(orders)
        os.close(results)
        self._poller = select.poll()
        self._poller.register(self._results, select.POLLIN)

    def close(self) -> None:
        os.close(self._orders)
        os.close(self._results)
        with suppress(ChildProcessError):
            os.waitpid(self._pid, 0)
        self._memory.close()

    def offer(self, tag: Tag, *arguments: object) -> bool:
        """False if it is busy, or the arguments are too large."""
        if not self._alive or len(self.pending) == _SLOTS or len(packed := pickle.dumps(arguments)) > _SLOT_BYTES:
            return False
        slot = self._sent % _SLOTS
        self._memory[slot * _SLOT_BYTES : slot * _SLOT_BYTES + len(packed)] = packed
        self._sent += 1
        self.pending.append(tag)
        with suppress(BrokenPipeError):  # `finished` notices
            os.write(self._orders, bytes([slot]))
        return True

    def finished(self, wait_ms: int) -> tuple[Tag, Result | None] | None:
        """The oldest job, if it has ended. Its result is None if the function raised or the process died."""
        if not self.pending or not self._poller.poll(wait_ms):
            return None
        packed = self._receive(int.from_bytes(self._receive(_LENGTH_BYTES)))
        return self.pending.popleft(), pickle.loads(packed) if self._alive else None

    def _receive(self, size: int) -> bytes:
        received = b""
        while self._alive and len(received) < size:
            chunk = os.read(self._results, size - len(received))
            self._alive, received = bool(chunk), received + chunk
        return received


def _serve(function: Callable[..., Any], memory: mmap.mmap, orders: int, results: int) -> NoReturn:
    try:
        # The parent's connections and pipes must end when it closes them.
        first, second = sorted((orders, results))
        for start, end in ((3, first), (first + 1, second), (second + 1, os.sysconf("SC_OPEN_MAX"))):
            os.closerange(start, end)
        # Freeing one large block teaches glibc to keep freed memory. Else it would fetch it anew for each job.
        bytes(_LARGE_BLOCK)
        view, output = memoryview(memory), os.fdopen(results, "wb")
        while order := os.read(orders, 1):
            try:
                result = function(*pickle.loads(view[order[0] * _SLOT_BYTES :]))
            except Exception:  # the caller runs it again, and so gets the exception itself
                result = None
            packed = pickle.dumps(result)
            output.write(len(packed).to_bytes(_LENGTH_BYTES) + packed)
            output.flush()
    finally:
        os._exit(0)
