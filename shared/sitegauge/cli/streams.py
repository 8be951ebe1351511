"""Wraps standard output and error, so that they take any text, and none becomes a command to a CI system."""

import io
import os
import sys
from collections.abc import Iterable
from typing import Any, TextIO

from sitegauge.model.text import without_ci_commands

_VIRTUAL_TERMINAL_PROCESSING = 4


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
        # Windows' pythonw.exe has no streams.
        stream = getattr(sys, name) or open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115
        if not isinstance(stream, _GuardedStream):
            if isinstance(stream, io.TextIOWrapper):
                _let_take_any_text(stream)
            setattr(sys, name, _GuardedStream(stream))


def _let_take_any_text(stream: io.TextIOWrapper) -> None:
    """Gives a file or a pipe the same bytes on every system. A terminal keeps its encoding, and may show a `?`."""
    # click would write UTF-8 straight to the buffer of a stream in ASCII, past the guard.
    if stream.isatty() and stream.encoding != "ascii":
        stream.reconfigure(errors="replace")
        _let_show_colours(stream)
    else:
        stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")


def _let_show_colours(terminal: io.TextIOWrapper) -> None:
    """Has Windows' older console obey the codes for colours and for clearing a line, and not print them."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        handle, mode = ctypes.c_void_p(msvcrt.get_osfhandle(terminal.fileno())), ctypes.c_ulong()
        if ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(mode)):
            ctypes.windll.kernel32.SetConsoleMode(handle, mode.value | _VIRTUAL_TERMINAL_PROCESSING)


def write_ci_commands(commands: str, *, to_standard_error: bool = False) -> None:
    """Writes our own commands past the guard. The caller has escaped any text from a site in them."""
    stream = sys.stderr if to_standard_error else sys.stdout
    stream.flush()
    stream.buffer.write(commands.encode())
    stream.buffer.flush()
