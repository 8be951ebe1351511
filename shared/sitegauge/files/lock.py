"""Locks a file against other processes, on every system."""

import sys
from typing import IO, Any


def lock(file: IO[Any], *, wait: bool = False) -> bool:
    """Locks an open file until it is closed or its process ends. Returns False if someone else holds the lock.

    On Windows, a locked file can be read only through the object that holds the lock.
    """
    if sys.platform == "win32":
        from filelock import lock_descriptor  # Only here, since it takes tens of milliseconds to load.

        return lock_descriptor(file.fileno(), blocking=wait)
    import fcntl

    try:
        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except (BlockingIOError, PermissionError):  # Some network file systems answer with the second.
        if wait:
            raise
        return False
    return True
