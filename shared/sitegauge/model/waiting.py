"""Waits for other threads in a way that Ctrl-C can end on every system."""

import sys
from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import TypeVar

Result = TypeVar("Result")

# On Windows, Python notices Ctrl-C only between two waits.
_SECONDS_AT_A_TIME = 0.2 if sys.platform == "win32" else None


def first_ended(futures: Collection[Future[Result]]) -> set[Future[Result]]:
    """Returns the futures that are done, as soon as there is one."""
    while not (ended := wait(futures, _SECONDS_AT_A_TIME, FIRST_COMPLETED).done) and futures:
        pass
    return ended


def result_of(future: Future[Result]) -> Result:
    while _SECONDS_AT_A_TIME and not future.done():
        wait([future], _SECONDS_AT_A_TIME)
    return future.result()
