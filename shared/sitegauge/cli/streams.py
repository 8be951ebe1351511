"""Wraps standard output and error, so that no text becomes a command to the CI system that reads the log."""

import sys
from collections.abc import Iterable
from typing import Any, TextIO

from sitegauge.model.text import without_ci_commands


class _GuardedStream:
    """Defuses text as it is written. Bytes, such as an image, go to `buffer` as they are."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(without_ci_commands(text))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self._stream.writelines(map(without_ci_commands, lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def guard_standard_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is not None and not isinstance(stream, _GuardedStream):
            if stream.encoding == "ascii":  # click would write UTF-8 straight to the buffer of such a stream
                stream.reconfigure(encoding="utf-8", errors="replace")
            setattr(sys, name, _GuardedStream(stream))


def write_ci_commands(commands: str, *, to_standard_error: bool = False) -> None:
    """Writes our own commands past the guard. The caller has escaped any text from a site in them."""
    stream = sys.stderr if to_standard_error else sys.stdout
    stream.flush()
    stream.buffer.write(commands.encode())
    stream.buffer.flush()
