"""Each check runs as an unguarded script in a process of its own, since pytest's threads would rule out a fork."""

import json
import subprocess
import sys

import pytest

PAGES = 60
SCRIPT = """
import json, multiprocessing, os, signal, sys, threading
import sitegauge

os.sched_getaffinity = lambda _: {{0, 1}}
workers = set()

def on_worker(worker):
    pass

def watch(*_):
    for worker in multiprocessing.active_children():
        if worker.pid not in workers:
            workers.add(worker.pid)
            on_worker(worker)

{setup}
result = sitegauge.check(sys.argv[1], watcher=watch)
assert not multiprocessing.active_children()
findings = [(found.rule, found.url, [place.line for place in found.found_on]) for found in result.findings]
print(json.dumps([len(workers), findings]))
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks")


@pytest.fixture
def site(serve):
    """Six megabytes of pages. Each has a broken image and a faulty link, and one is too costly to parse."""
    text = "<p>" + "Some words. " * 8500
    routes = {f"/{n}": f"<title>{n}</title>{text}\n<img src=/gone.png>\n<a href=''>a</a>" for n in range(PAGES)}
    routes["/40"] = "<div>" * 100_000
    return serve(routes | {"/": "<title>Home</title>" + "".join(f"<a href=/{n}>a</a>" for n in range(PAGES))})


def run(site, setup):
    command = [sys.executable, "-c", SCRIPT.format(setup=setup), site.url()]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    ("setup", "workers"),
    [
        pytest.param("", 1, marks=linux_only),
        pytest.param("on_worker = lambda worker: worker.kill()", 1, marks=linux_only),
        ("os.sched_getaffinity = lambda _: {0}", 0),
        ("threading.Thread(target=threading.Event().wait, daemon=True).start()", 0),
        ("sitegauge.check; sys.platform = 'darwin'; del os.sched_getaffinity", 0),
        ("multiprocessing.current_process().daemon = True", 0),
        ("def refuse(): raise BlockingIOError\nos.fork = refuse", 0),
    ],
    ids=["worker", "killed worker", "one core", "threads", "macOS", "in a pool", "no more processes"],
)
def test_the_findings_are_the_same_with_and_without_a_worker(site, setup, workers):
    ended = run(site, setup)
    assert ended.stderr == ""
    started, findings = json.loads(ended.stdout)
    assert started == workers
    assert sorted(findings) == sorted(
        [
            ["http-error", site.url("/gone.png"), [2] * (PAGES - 1)],
            ["unverified", site.url("/40"), [1]],
            *(["empty-attribute", site.url(f"/{n}"), [3]] for n in range(PAGES) if n != 40),
        ]
    )


@linux_only
def test_the_worker_ends_when_its_parent_is_killed(site):
    """A worker that stayed would hold the output's pipe open, and the run would time out."""
    assert run(site, "on_worker = lambda _: os.kill(os.getpid(), signal.SIGKILL)").returncode == -9
