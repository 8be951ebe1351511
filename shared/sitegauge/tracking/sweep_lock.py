"""One sweep at a time on a machine. Two would load each site twice, and spoil each other's timings."""

import fcntl
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from sitegauge.model.failure import StoreError
from sitegauge.model.settings import Settings


@contextmanager
def sweep_lock(settings: Settings, on_wait: Callable[[], None]) -> Iterator[None]:
    """The system releases it when its holder ends, however that is."""
    path = settings.home / "sweep.lock"
    with ExitStack() as held:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            file = held.enter_context(path.open("a"))
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                on_wait()
                fcntl.flock(file, fcntl.LOCK_EX)
        except OSError as error:
            raise StoreError(f"{path} cannot be used: {error.strerror}") from error
        yield
