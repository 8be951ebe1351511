"""Shows how far a check is, and turns Ctrl-C into an orderly stop."""

import os
import signal
import sys
import threading
import time
from typing import Any, Self

from sitegauge.checking.resource import Resource
from sitegauge.model.secrets.redaction import mask_parameters
from sitegauge.model.text import printable

_REDRAW_SECONDS = 0.1
_CLEAR_LINE = "\r\x1b[K"


def _shown(resource: Resource) -> str:
    return printable(mask_parameters(resource.url))


class CheckProgress:
    """Watches a check: `check` calls it after each answer, and it returns a reason to stop after Ctrl-C."""

    def __init__(self, verbosity: int) -> None:
        self._lists_urls = verbosity > 1
        self._draws = verbosity >= 0 and sys.stderr.isatty()
        self._drawn = 0.0
        self._interrupted = False
        self._handlers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            self._handlers = {number: signal.signal(number, self._stop) for number in (signal.SIGINT, signal.SIGTERM)}
        return self

    def __exit__(self, *_: object) -> None:
        self._restore_handlers()
        if self._drawn:
            sys.stderr.write(_CLEAR_LINE)
            sys.stderr.flush()

    def __call__(self, resource: Resource | None, done: int, waiting: int) -> str | None:
        if resource and self._lists_urls:
            clear = _CLEAR_LINE if self._draws else ""
            sys.stderr.write(f"{clear}{resource.status or '---'} {resource.total_ms:5.0f} ms  {_shown(resource)}\n")
        if self._draws and resource and time.monotonic() - self._drawn > _REDRAW_SECONDS:
            self._drawn = time.monotonic()
            line = f"Checked {done:,}, {waiting:,} waiting  {_shown(resource)}"
            sys.stderr.write(_CLEAR_LINE + line[: self._width() - 1])
            sys.stderr.flush()
        return "The crawl was interrupted" if self._interrupted else None

    def _width(self) -> int:
        try:
            return os.get_terminal_size(sys.stderr.fileno()).columns or 80
        except OSError:  # Windows calls NUL a terminal
            return 80

    def _stop(self, *_: object) -> None:
        self._interrupted = True
        self._restore_handlers()  # a second Ctrl-C ends the process at once

    def _restore_handlers(self) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
