"""Writes files so that neither a kill nor a full disk leaves them half written."""

import os
from pathlib import Path

DRAFTS = "." + "[0-9a-f]" * 16
"""The pattern of what a kill in `write_whole` leaves behind."""


def write_whole(path: Path, content: bytes, *, private: bool = False) -> None:
    """Replaces the file in one step. A private file is never readable by others, not even as a draft."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if private else 0o666), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
