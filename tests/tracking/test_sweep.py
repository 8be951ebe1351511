import json
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest

from sitegauge.history.task_kinds import LIGHTHOUSE, SCAN
from sitegauge.model import clock
from sitegauge.tracking.sweep import Sweep
from tests.cloud import gateway_event, invoke
from tests.environment import open_history
from tests.sites.server import Reply

PAGE = "<title>Hi</title><p>Hello"


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr("sitegauge.tracking.sweep.PAUSE_BEFORE_RELOAD", 0)


def daily(cli, *options):
    result = cli("daily", "--format", "json", *options)
    return result.exit_code, json.loads(result.stdout)


def states(ledger):
    return tuple(ledger[state] for state in ("expected", "collected", "failed", "never_attempted"))


def outcomes(url):
    return {name: record.outcome for name, record in next(open_history().days(url)).records.items()}


def test_every_site_is_accounted_for_and_a_second_run_leaves_the_good_alone(store, serve, cli):
    flaky = iter([Reply("", 503), PAGE])
    site = serve({"/good": PAGE, "/flaky": lambda _: next(flaky), "/down": Reply("", 503)})
    cli("sites", "add", "--no-browser", *(site.url(path) for path in ("/good", "/flaky", "/down", "/gone")))
    status, ledger = daily(cli)
    assert (status, states(ledger)) == (1, (4, 2, 2, 0))
    assert Counter(site.loaded_paths) == {"/good": 1, "/flaky": 2, "/down": 2, "/gone": 2}
    assert ledger["metrics"]["html"]["causes"] == {"http_status": 2}
    assert ledger["metrics"]["vitals"]["skipped"] == 4
    assert ledger == json.loads(cli("health", "--format", "json").stdout)

    site.requests.clear()
    site.routes["/down"] = site.routes["/gone"] = PAGE
    status, ledger = daily(cli)
    assert (status, states(ledger), sorted(site.loaded_paths)) == (0, (4, 4, 0, 0), ["/down", "/gone"])


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_sweep_that_is_stopped_loses_nothing_and_resumes(ending, serve, cli):
    reached = threading.Event()

    def stall(_):
        reached.set()
        return Reply(PAGE, delay=60)

    site = serve({"*": PAGE, "/3": stall})
    cli("sites", "add", "--no-browser", *(site.url(f"/{number}") for number in range(6)))
    command = [sys.executable, "-m", "sitegauge", "daily", "--concurrency", "1", "--date", "2026-03-04"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as sweep:
        assert reached.wait(30)
        sweep.send_signal(ending)
        said = sweep.communicate(timeout=10)[1]
    assert ending == signal.SIGKILL or (sweep.returncode, "resumes" in said) == (130, True)
    assert states(json.loads(cli("health", "--date", "2026-03-04", "--format", "json").stdout)) == (6, 3, 0, 3)

    site.requests.clear()
    del site.routes["/3"]
    assert states(daily(cli, "--date", "2026-03-04")[1]) == (6, 6, 0, 0)
    assert sorted(site.loaded_paths) == ["/3", "/4", "/5"]


def test_a_slow_site_holds_up_no_other(serve, cli):
    site = serve({"*": PAGE, "/0": Reply(PAGE, delay=60)})
    cli("sites", "add", "--no-browser", *(site.url(f"/{number}") for number in range(25)))
    ended = Sweep(open_history(), clock.today(), concurrency=2).run()
    assert [next(ended).failures for _ in range(24)] == [[]] * 24
    site.routes["/0"] = PAGE
    site.closing.set()
    assert next(ended).task.target.url == site.url("/0")


def test_only_a_host_typed_on_this_machine_need_not_be_public(cloud, serve, cli, monkeypatch, tmp_path):
    site = serve({"*": PAGE})
    cli("sites", "add", "--no-browser", site.url("/typed"), site.url("/again"))
    cli("sites", "import", "-", "--no-browser", input=site.url("/listed"))
    cli("sites", "remove", site.url("/again"))
    for path in ("/posted", "/again"):
        invoke("api.http", gateway_event("/api/v1/sites", "POST", {"url": site.url(path), "browser": False}))
    assert daily(cli, "--date", "2026-01-01")[1]["causes"] == {"forbidden_address": 3}
    assert site.loaded_paths == ["/typed"]
    monkeypatch.setenv("SITEGAUGE_HOME", str(tmp_path / "another machine"))
    assert daily(cli)[1]["causes"] == {"forbidden_address": 4}
    assert site.loaded_paths == ["/typed"]


def test_served_values_stand_in_until_the_browser_works(serve, cli, monkeypatch):
    site = serve({"/": "<body><script>document.body.append(document.createElement('hr'))</script>"})
    cli("sites", "add", site.url())
    with monkeypatch.context() as broken:
        broken.setenv("SITEGAUGE_CHROMIUM", "/no/such/browser")
        assert daily(cli)[1]["causes"] == {"browser_unavailable": 1}
    assert (outcomes(site.url())["html"].source, outcomes(site.url())["vitals"].status) == ("served", "failed")
    assert daily(cli)[0] == 0
    assert {(outcome.source, outcome.incomplete) for outcome in outcomes(site.url()).values()} == {("rendered", ())}


def test_lighthouse_comes_after_all_other_loads(serve, cli):
    site = serve({"*": PAGE})
    cli("sites", "add", "--no-browser", "--lighthouse", site.url("/a"), site.url("/b"))
    cli("sites", "add", "--no-browser", site.url("/c"))
    ended = list(Sweep(open_history(), clock.today()).run())
    assert [attempt.task.kind for attempt in ended] == [SCAN] * 3 + [LIGHTHOUSE] * 2
    # This home folder has no Lighthouse, so the attempt is on record as a failure and not as skipped.
    assert outcomes(site.url("/a"))["lighthouse"].status == "failed"
    assert "lighthouse" not in outcomes(site.url("/c"))


def test_a_past_ledger_stays_true(store, serve, cli):
    site = serve({"/a": PAGE})
    cli("sites", "add", "--no-browser", site.url("/a"), site.url("/b"))
    _, ledger = daily(cli, "--date", "2026-03-04")
    cli("sites", "remove", site.url("/b"))
    cli("sites", "add", site.url("/c"))
    assert json.loads(cli("health", "--date", "2026-03-04", "--format", "json").stdout) == ledger
    assert (states(ledger), ledger["untracked"]) == ((2, 1, 1, 0), 0)
    assert "no site was tracked" in cli("health", "--date", "2026-03-05").stdout


def test_health_names_each_cause_and_its_sites(serve, cli):
    site = serve()
    cli("sites", "add", "--no-browser", *(site.url(f"/{number}") for number in range(7)))
    cli("daily")
    cli("sites", "add", "late.example")
    text = cli("health").stdout
    assert "8 sites expected, 0 collected, 7 failed, 1 never attempted" in text
    assert f"http_status: 7 sites\n  {site.url('/0')}  {site.url('/0')} answers 404 Not Found\n" in text
    assert "and 2 more" in text
    assert text.endswith("never attempted: 1 site\n  late.example\n")
    assert cli("health", "--all").stdout.count("answers 404") == 7


def test_nothing_tracked_and_wrong_options(cli):
    assert (cli("daily").exit_code, "sites add" in cli("daily").stderr) == (0, True)
    assert cli("daily", "--date", "2027-02-30").exit_code == cli("daily", "--timeout", "0").exit_code == 2
