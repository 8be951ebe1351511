"""Carries out the scans of a sweep, in this process or on every core, and with reuse of earlier results."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from sitegauge.history.values import stored_value
from sitegauge.metrics import find_metric
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.report import Report
from sitegauge.store.local.shelf import FileShelf
from sitegauge.tracking.daily_scan import DailyScan, RunScan


@cache
def shelf_in(home: Path) -> FileShelf:
    return FileShelf(home)


def scan_here(scan: DailyScan) -> Report:
    return scan.run(shelf_in(scan.settings.home))


def _scan_in_worker(scan: DailyScan) -> Report:
    """Returns the report with its values ready to be stored. As bytes, they cost the one writer next to nothing."""
    report = scan_here(scan).of_the_site()
    ready = {
        name: replace(outcome, value=stored_value(find_metric(name), outcome.value))
        for name, outcome in report.metrics.items()
        if outcome.status == "ok"
    }
    return replace(report, metrics={**report.metrics, **ready})


@contextmanager
def scans_in(processes: int, concurrency: int) -> Iterator[RunScan]:
    """Yields the function that runs a scan. Other processes only load and measure, so the store has one writer."""
    if processes < 2:
        yield scan_here
        return
    from sitegauge.scanning.processes import WorkerLostError, WorkerProcesses

    with WorkerProcesses(processes, concurrency) as shared, WorkerProcesses(1, 1) as alone:

        def run(scan: DailyScan) -> Report:
            # A process takes all its scans with it. Each is tried again alone, so only one that is the cause fails.
            for workers in (shared, alone):
                with suppress(WorkerLostError):
                    return workers.call(_scan_in_worker, scan)
            return scan.failed(Failure(ErrorCode.INTERNAL, "The process that measured the page crashed or was killed"))

        yield run
