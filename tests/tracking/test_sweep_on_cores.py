"""The sweep with worker processes. They start here for a few sites, and however many cores the machine has."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest

from sitegauge import scan
from sitegauge.model import clock
from sitegauge.model.failure import StoreError
from sitegauge.tracking import sweep as module
from sitegauge.tracking.sweep import Sweep
from tests.environment import open_history
from tests.scanning.test_reuse import without_timings
from tests.sites.server import Reply
from tests.tracking.test_sweep import PAGE, daily, outcomes, states

HOSTS = ("127.0.0.1", "localhost")
DAILY_ON_TWO_CORES = """
import sitegauge.__main__, sitegauge.scanning.concurrency, sitegauge.tracking.sweep
sitegauge.scanning.concurrency.usable_cores = lambda: 2
sitegauge.tracking.sweep._TASKS_WORTH_A_PROCESS = 1
sitegauge.__main__.run()
"""


@pytest.fixture(autouse=True)
def two_processes(monkeypatch):
    monkeypatch.setattr("sitegauge.cli.commands.daily.usable_cores", lambda: 2)
    monkeypatch.setattr(module, "_TASKS_WORTH_A_PROCESS", 2)
    monkeypatch.setattr(module, "PAUSE_BEFORE_RELOAD", 0)


def track(cli, site, count):
    cli("sites", "add", "--no-browser", *(site.url(f"/{number}") for number in range(count)))


def workers():
    return [each for each in multiprocessing.active_children() if each.name == "sitegauge-worker"]


def test_each_day_has_the_values_of_a_fresh_scan(store, serve, cli):
    running = []

    def styled(request):
        running.append(len(workers()))
        return f"<title>{request.path}</title><link rel=stylesheet href=/a.css><p>Hello"

    site = serve({"*": styled, "/a.css": "p { color: red }" * 800, "/3": Reply("", 404)})
    track(cli, site, 4)
    for date in ("2026-03-04", "2026-03-05"):
        assert states(daily(cli, "--date", date)[1]) == (4, 3, 1, 0)
    assert (max(running), workers()) == (2, [])
    history = open_history()
    for url in map(site.url, ("/0", "/1", "/2")):
        fresh = without_timings(scan(url, browser=False))
        assert [without_timings(history.report(day)) for day in history.days(url)] == [fresh, fresh]


def test_a_short_list_starts_no_process(serve, cli):
    running = []
    track(cli, serve({"*": lambda _: running.append(len(workers())) or PAGE}), 3)
    assert (daily(cli)[0], set(running)) == (0, {0})


@pytest.mark.parametrize(("kills", "expected"), [(1, (6, 6, 0, 0)), (99, (6, 5, 1, 0))], ids=["once", "always"])
def test_a_killed_worker_loses_no_site(kills, expected, serve, cli):
    """One site stands for a page that crashes its process. It is loaded last, while the others are under way."""
    left, all_waiting, killed = iter(range(kills)), threading.Barrier(6), threading.Event()

    def innocent(request):
        if request.path != "/robots.txt" and not killed.is_set():
            all_waiting.wait(30)
            killed.wait(30)
        return PAGE

    def fatal(_):
        if not killed.is_set():
            all_waiting.wait(30)
        if next(left, None) is not None:
            for worker in workers():
                worker.kill()
        killed.set()
        return PAGE

    site = serve({"*": innocent, "/5": fatal})
    track(cli, site, 6)
    ledger = daily(cli)[1]
    assert states(ledger) == expected
    if ledger["failed"]:
        assert "crashed or was killed" in outcomes(site.url("/5"))["html"].error.message
        assert "No open findings" in cli("findings").output


def test_hosts_take_turns_and_none_gets_more_loads_at_once_than_on_one_core(serve, cli, monkeypatch):
    monkeypatch.setattr(module, "default_concurrency", lambda browser: 4)
    under_way, most, full = Counter(), Counter(), threading.Barrier(8)

    def held(request):
        host = request.headers["host"]
        with lock:
            under_way[host] += 1
            most[host] = max(most[host], under_way[host])
        full.wait(30)
        with lock:
            under_way[host] -= 1
        return PAGE

    lock = threading.Lock()
    site = serve({"*": held, "/robots.txt": ""})
    cli("sites", "add", "--no-browser", *(f"http://{host}:{site.port}/{n}" for host in HOSTS for n in range(8)))
    sweep = Sweep(open_history(), clock.today(), cores=2)
    assert not any(attempt.failures for attempt in sweep.run())
    assert list(most.values()) == [4, 4]

    most.clear()
    full = threading.Barrier(4)
    cli("sites", "add", "--no-browser", *(site.url(f"/more/{number}") for number in range(12)))
    assert not any(attempt.failures for attempt in Sweep(open_history(), clock.today(), cores=2).run())
    assert list(most.values()) == [4]


def test_a_store_that_fails_stops_the_sweep_and_its_workers(serve, cli, monkeypatch):
    def refuse(*_, **__):
        raise StoreError("The disk is full")

    track(cli, serve({"*": PAGE, "/0": Reply(PAGE, delay=60)}), 4)
    monkeypatch.setattr("sitegauge.history.days.History.save", refuse)
    result = cli("daily")
    assert (result.exit_code, "The disk is full" in result.stderr, workers()) == (2, True, [])


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_sweep_that_is_stopped_leaves_no_worker_and_resumes(ending, serve, cli):
    all_loading = threading.Barrier(5)
    site = serve({"*": lambda _: (all_loading.wait(30), Reply(PAGE, delay=60))[1], "/robots.txt": ""})
    track(cli, site, 4)
    command = [sys.executable, "-c", DAILY_ON_TWO_CORES, "daily"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as sweep:
        all_loading.wait(30)
        (os.killpg if ending == signal.SIGINT else os.kill)(sweep.pid, ending)  # a terminal tells the whole group
        said = sweep.communicate(timeout=20)[1]  # it ends only when no process holds the pipe
    assert "Traceback" not in said
    assert ending == signal.SIGKILL or (sweep.returncode, "resumes" in said) == (130, True)
    assert "4 never attempted" in cli("health").stdout
    site.routes["*"] = PAGE
    assert states(daily(cli)[1]) == (4, 4, 0, 0)
