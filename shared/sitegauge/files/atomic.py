"""Writes files so that neither a kill nor a full disk leaves them half written."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")

DRAFTS = "." + "[0-9a-f]" * 16
"""The pattern of what a kill in `write_whole` leaves behind."""

_PAUSES_WHILE_IN_USE = (0.005, 0.02, 0.075, 0.3, 0.6, 1.0) if sys.platform == "win32" else ()


def write_whole(path: Path, content: bytes, *, private: bool = False) -> None:
    """Replaces the file in one step. A private file is never readable by others, not even as a draft.

    On Windows, who may read a file is decided by its folder.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if private else 0o666), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        when_not_in_use(lambda: draft.replace(path))
    finally:
        draft.unlink(missing_ok=True)


def when_not_in_use(action: Callable[[], Result]) -> Result:
    """Waits up to two seconds for a file on Windows, where a reader or a virus scanner keeps it from being moved."""
    for pause in _PAUSES_WHILE_IN_USE:
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    return action()
