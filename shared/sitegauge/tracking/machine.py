"""What belongs to this machine even when its store is shared: its identity, and the lock on its sweeps."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from sitegauge.files.lock import lock
from sitegauge.model.failure import StoreError
from sitegauge.model.settings import Settings


def machine_id(settings: Settings) -> str:
    """Returns a random name that is kept in the home folder, which no request or message can write to."""
    path = settings.home / "machine-id"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with path.open("a+", encoding="ascii") as file:
            if not file.tell():
                file.write(secrets.token_hex(16) + "\n")
            file.seek(0)
            return file.readline().strip()  # of two that began at once, both read the first
    except OSError as error:
        raise StoreError(f"{path} cannot be used: {error.strerror}") from error


@contextmanager
def sweep_lock(settings: Settings, on_wait: Callable[[], None]) -> Iterator[None]:
    """Lets one sweep run at a time, since two would spoil each other's timings. A kill releases it too."""
    path = settings.home / "sweep.lock"
    with ExitStack() as held:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            file = held.enter_context(path.open("ab"))
            if not lock(file):
                on_wait()
                lock(file, wait=True)
        except OSError as error:
            raise StoreError(f"{path} cannot be used: {error.strerror}") from error
        yield
