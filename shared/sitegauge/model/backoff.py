"""Paces a loop that tries something again."""

import time
from collections.abc import Iterable, Iterator


def attempts(pauses: Iterable[float]) -> Iterator[None]:
    """Yields straight away, and again after each pause, in seconds. Leave the loop when an attempt succeeds."""
    yield
    for pause in pauses:
        time.sleep(pause)
        yield
