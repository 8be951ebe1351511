"""Starts a standard executor with one forked process, where forking is safe and a second core can run it.

A spawned process would work everywhere, but it takes as long to start as it saves, and runs the caller's script again.
"""

import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import Executor


def can_fork() -> bool:
    """Forking is safe only on Linux, and only while no other thread, Python's or a library's, could hold a lock."""
    if sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2:
        return False
    return len(list(Path("/proc/self/task").glob("*"))) == 1


def start_worker() -> "Executor | None":
    """Returns the executor, or None if this process may not have a child. Ask `can_fork` first."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    if multiprocessing.current_process().daemon:
        return None
    try:
        executor = ProcessPoolExecutor(1, multiprocessing.get_context("fork"), _prepare_worker)
        executor.submit(int)  # The first job makes it fork.
    except (OSError, NotImplementedError):  # There are too many processes, or no semaphores, as on AWS Lambda.
        return None
    return executor


def _prepare_worker() -> None:
    # The parent decides what Ctrl-C means, and its handlers are not for this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # A connection must end when the parent closes it, and a copy here would keep it open.
    for descriptor in list(Path("/proc/self/fd").iterdir()):
        if int(descriptor.name) > 2 and descriptor.is_socket():
            with suppress(OSError):
                os.close(int(descriptor.name))
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """An executor's worker would otherwise wait for ever after its parent was killed."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
