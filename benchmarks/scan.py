"""A full scan beside the usual design, which loads the site once for each metric, and beside a bare load."""

import subprocess
import sys
import time
from functools import partial

import sitegauge
from benchmarks.harness import (
    SITEGAUGE,
    debian_package,
    print_table,
    run_process,
    seconds,
    side_by_side,
    tree_cpu_seconds,
)
from sitegauge.capture.browser.chromium import shared_chromium
from sitegauge.metrics import select_metrics
from tests.sites.server import Site

PAGES = {"small": "/tutorial/index.html", "large": "/library/os.html"}
LATENCY = 0.1
LOADS_PER_TURN = 3


def one_load(url):
    assert sitegauge.scan(url).ok


def load_per_metric(url):
    """Our own capture, so that only the design differs. Each browser metric starts a browser, as its function would."""
    total = 0.0
    for metric in select_metrics():
        if metric.needs_browser:
            shared_chromium(None).close()
        total += seconds(partial(sitegauge.scan, url, [metric.name], metric.needs_browser))
    return total


def with_new_browser(url):
    shared_chromium(None).close()
    return seconds(partial(one_load, url))


def in_processes(url):
    runs = [
        run_process(SITEGAUGE, "scan", url, "-m", metric.name, *([] if metric.needs_browser else ["--no-browser"]))
        for metric in select_metrics()
    ]
    return sum(run.wall for run in runs)


def compare_designs(site):
    rows = []
    for name, path in PAGES.items():
        url = site.url(path)
        times = side_by_side(
            {
                "baseline": partial(load_per_metric, url),
                "cold": partial(with_new_browser, url),
                "warm": partial(seconds, partial(one_load, url)),
                "processes": partial(in_processes, url),
                "process": lambda url=url: run_process(SITEGAUGE, "scan", url).wall,
            }
        )
        for label, theirs, ours in (
            ("one process, browser running", "baseline", "warm"),
            ("one process, browser started", "baseline", "cold"),
            ("whole processes", "processes", "process"),
        ):
            rows.append((name, label, times[theirs], times[ours], times[theirs] / times[ours]))
    print_table(("Page", "How", "A load per metric, s", "One load, s", "Ratio"), *rows)


def start_loader(kind):
    command = [sys.executable, "-m", "benchmarks.scan_loader", kind]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def cpu_per_load(loader, url):
    before = tree_cpu_seconds(loader.pid)
    for _ in range(LOADS_PER_TURN):
        print(url, file=loader.stdin, flush=True)
        assert loader.stdout.readline()
    time.sleep(0.5)  # a scan closes its page after it has returned, and that counts too
    return (tree_cpu_seconds(loader.pid) - before) / LOADS_PER_TURN


def compare_cpu(site):
    """Counts Python, playwright's driver and all of Chromium, but not the site's server."""
    rows = []
    with start_loader("bare") as bare, start_loader("scan") as scan:
        for name, path in PAGES.items():
            turns = {loader: partial(cpu_per_load, loader, site.url(path)) for loader in (bare, scan)}
            side_by_side(turns, rounds=1)  # to warm up
            cpu = side_by_side(turns)
            rows.append((name, cpu[bare], cpu[scan], cpu[scan] / cpu[bare]))
    print_table(
        ("Page", "Bare load and screenshot, CPU s", "Full scan, CPU s", "Ratio (the aim is at most 1.3)"), *rows
    )


if __name__ == "__main__":
    with Site(folder=debian_package("python3.11-doc") / "usr/share/doc/python3.11/html", latency=LATENCY) as docs:
        compare_cpu(docs)
        if sys.argv[1:] != ["cpu"]:
            compare_designs(docs)
