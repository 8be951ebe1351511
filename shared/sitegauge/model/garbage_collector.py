"""The one place that tunes Python's garbage collector. Only a program that owns its process calls it."""

import atexit
import gc


def collect_garbage_rarely() -> None:
    """Makes the collector wait for 50,000 new objects in place of 700, and skip its last run at exit.

    Importing modules, reading CSS and crawling all keep many small objects and make few cycles, so frequent
    collections take time and free next to nothing.
    """
    gc.set_threshold(50_000, 20)
    atexit.register(gc.freeze)
