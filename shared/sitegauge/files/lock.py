"""Locks a file against other processes, on every system."""

from typing import IO, Any


def lock(file: IO[Any], *, wait: bool = False) -> bool:
    """Locks an open file until it is closed or its process ends. Returns False if someone else holds the lock.

    On Windows, a locked file can be read only through the object that holds the lock.
    """
    from filelock import lock_descriptor

    return lock_descriptor(file.fileno(), blocking=wait)
