"""Finds other programs on PATH, in a way that is safe on every system."""

import re
import shutil
from pathlib import Path

from sitegauge.model.failure import UsageError

_READ_BY_CMD = re.compile(r'[\s"%!^&|<>()]')


def find_program(name: str) -> str | None:
    """Returns the program's path. Windows looks in the working folder too, but what lies there is not trusted."""
    path = shutil.which(name)
    return path if path and Path(path).is_absolute() else None


def npm_command(*arguments: str) -> list[str] | None:
    """Returns the command that runs npm, or None if it is not installed."""
    if (npm := find_program("npm")) is None:
        return None
    # On Windows npm is a batch file, so cmd.exe reads its arguments, and no quoting gets all of them past it.
    if npm.lower().endswith((".cmd", ".bat")):
        for argument in arguments:
            if special := _READ_BY_CMD.search(argument):
                raise UsageError(f"On Windows, npm cannot be given {argument}, because of the {special[0]!r} in it")
    return [npm, *arguments]
