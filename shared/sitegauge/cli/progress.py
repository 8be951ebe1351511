"""Draws a progress bar on standard error, when that is a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def with_progress(items: Iterable[Item], total: int | Callable[[], int] | None, label: str) -> Iterator[Item]:
    """Yields the items, and hides the bar while the caller prints one. A total that grows is given as a function."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    counter = () if total == 1 else (BarColumn(), MofNCompleteColumn())
    columns = (SpinnerColumn(), TextColumn(label), *counter, TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(label, total=total() if callable(total) else total)
        for item in items:
            progress.advance(task)
            progress.stop()
            yield item
            if callable(total):
                progress.update(task, total=total())
            progress.start()
