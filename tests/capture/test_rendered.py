"""Pages that only a browser meets."""

import base64
import hashlib
import os
import signal
import threading
from contextlib import suppress
from pathlib import Path

import pytest

import sitegauge
from tests.sites.server import Reply

PAGE = "<!doctype html><title>Home</title><h1>Hello</h1>"
ADD_ASIDE = "document.body.append(document.createElement('aside'))"


def elements(report):
    assert report.metrics["html"].status == "ok", report.metrics["html"].error
    assert report.metrics["html"].source == "rendered"
    return report.metrics["html"].value["elements"]


@pytest.mark.parametrize(
    "script",
    [
        f"setTimeout(() => {ADD_ASIDE}, 1200)",
        f"fetch('/slow').then(() => {ADD_ASIDE})",
        "onload = () => setTimeout(() => document.head.append(Object.assign(document.createElement('script'), "
        "{src: '/late.js'})), 400)",
    ],
    ids=["timer", "fetch", "late-script"],
)
def test_late_content_is_waited_for(serve, script):
    site = serve({"/": f"{PAGE}<script>{script}</script>", "/slow": Reply("1", delay=0.5), "/late.js": ADD_ASIDE})
    assert elements(sitegauge.scan(site.url(), "html"))["aside"] == 1


@pytest.mark.parametrize(
    "script",
    [
        "fetch('/never')",
        "new EventSource('/never')",
        "(function poll() { setTimeout(poll, 50) })()",
        "setInterval(() => fetch('/quick'), 50)",
        "new Worker('/worker.js')",
        "open('/quick')",
        "location = '/file.zip'",
        "alert(1); confirm(2); onbeforeunload = () => 'stay'",
    ],
)
def test_busy_pages_still_count_as_complete(serve, script):
    routes = {"/never": Reply(delay=60), "/quick": "1", "/worker.js": "1", "/file.zip": b"PK"}
    report = sitegauge.scan(serve({"/": f"{PAGE}<script>{script}</script>", **routes}).url(), "html")
    assert elements(report)["h1"] == 1
    assert not report.metrics["html"].incomplete


@pytest.mark.parametrize("script", ["location.replace('/home')", "setTimeout(() => location = '/home', 500)"])
def test_a_script_redirect_is_followed(serve, script):
    old_style = "<style>p{color:blue}</style>"
    site = serve({"/": f"{old_style}<script>{script}</script>", "/home": PAGE + "<style>p{color:red}</style>"})
    report = sitegauge.scan(site.url(), "headers,css-colors")
    assert report.final_url == site.url("/home")
    assert [step["kind"] for step in report.metrics["headers"].value["redirects"]] == ["script"]
    assert [color["hex"] for color in report.metrics["css-colors"].value["colors"]] == ["#ff0000"]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<script>for (;;);</script>", "timeout"),
        ("<script>for (;;) alert(1)</script>", "timeout"),
        ("<script>location.reload()</script>", "redirect_loop"),
    ],
)
def test_pages_that_loop_fail_and_the_next_scan_works(serve, markup, expected):
    site = serve({"/": PAGE + markup, "/good": PAGE})
    assert elements(sitegauge.scan(site.url("/good"), "html"))
    report = sitegauge.scan(site.url(), "html,vitals", timeout=6)
    assert {name: failure.code for name, failure in report.failures.items()} == {"html": expected, "vitals": expected}
    assert elements(sitegauge.scan(site.url("/good"), "html"))


def test_a_page_that_never_shows_anything_is_no_empty_page(serve):
    site = serve({"/": f"<script src=/never.js></script>{PAGE}", "/never.js": Reply(delay=60)})
    assert sitegauge.scan(site.url(), "html", timeout=3).metrics["html"].error.code == "timeout"


@pytest.mark.parametrize(
    ("markup", "missing"),
    [
        ("<script>onload = () => setInterval(() => { for (;;); }, 10)</script>", "A script did not end"),
        ("<style>@font-face{font-family:x;src:url(/never)} h1{font-family:x}</style><img src=/never>", "/never"),
        ("<script src=/never></script>", "/never"),
    ],
    ids=["loop-after-load", "font-and-image", "last-script"],
)
def test_a_page_that_does_not_finish_is_measured_as_incomplete(serve, markup, missing):
    report = sitegauge.scan(serve({"/": PAGE + markup, "/never": Reply(delay=60)}).url(), timeout=8)
    assert report.failures == {}
    assert elements(report)["h1"] == 1
    assert missing in report.metrics["screenshot-colors"].incomplete[0]


# The task begins just as the page is found to be at rest, which is when the size of the set of its timers is read.
LONG_TASK_AT_REST = """
const channel = new MessageChannel();
channel.port1.onmessage = () => {
  channel.port1.close();
  for (const end = Date.now() + 3500; Date.now() < end; );
  document.body.append(document.createElement('aside'));
};
Object.defineProperty(Set.prototype, 'size', {get: () => (channel.port2.postMessage(0), 0)});
"""


@pytest.mark.parametrize(
    "script", [LONG_TASK_AT_REST, f"fetch('/slow').then(() => {ADD_ASIDE})"], ids=["long-task", "slow-fetch"]
)
def test_a_longer_timeout_gives_a_slow_page_more_patience(serve, script):
    site = serve({"/": f"{PAGE}<script>{script}</script>", "/slow": Reply("1", delay=2)})
    report = sitegauge.scan(site.url(), "html", timeout=240)
    assert not report.metrics["html"].incomplete
    assert elements(report)["aside"] == 1


def test_requests_of_workers_and_web_sockets_are_counted(serve):
    def accept(request):
        key = f"{request.headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        proof = base64.b64encode(hashlib.sha1(key.encode()).digest()).decode()
        headers = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Accept": proof}
        return Reply(b"\x81\x7e\x03\xe8" + b"x" * 1000, 101, headers)

    script = "new Worker('/outer.js'); new WebSocket('/socket'); new WebSocket('/missing')"
    site = serve(
        {
            "/": f"{PAGE}<script>{script}</script>",
            "/outer.js": "fetch('/a.json').then(answer => answer.json()); new Worker('/inner.js')",
            "/inner.js": "importScripts('/library.js'); fetch('/a.json?2').then(answer => answer.json())",
            "/library.js": "//" + "x" * 50_000,
            "/a.json": "{}",
            "/socket": accept,
        }
    )
    # On a busy machine a worker can start before it is listened to, as the manual says, so a load may miss a request.
    for _ in range(4):
        site.requests.clear()
        network = sitegauge.scan(site.url(), "network", timeout=90).metrics["network"].value
        if network["requests"] == len(site.requests):
            break
    assert network["requests"] == len(site.requests) == 8
    assert (network["json_requests"], network["failed"], network["by_type"]["websocket"]["requests"]) == (2, 1, 2)
    assert network["by_type"]["websocket"]["bytes"] > 1000
    assert network["bytes"] > 51_000


def own_browser_processes(root=None):
    """Command lines by process id, of this process or of a child of ours, and of its descendants."""
    found, parents = {}, [root or os.getpid()]
    for parent in parents:
        with suppress(OSError):  # it has just ended
            found[parent] = Path(f"/proc/{parent}/cmdline").read_text()
            for listing in list(Path(f"/proc/{parent}/task").glob("*/children")):
                with suppress(OSError):
                    parents.extend(map(int, listing.read_text().split()))
    return found


def kill_own(victim):
    for process, command in own_browser_processes().items():
        if victim in command:
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)


@pytest.mark.parametrize("victim", ["--remote-debugging-pipe", "run-driver"])
def test_a_browser_killed_between_scans_costs_none(serve, victim):
    url = serve({"/": PAGE}).url()
    assert elements(sitegauge.scan(url, "html"))
    kill_own(victim)
    assert elements(sitegauge.scan(url, "html"))


@pytest.mark.parametrize("victim", ["--type=renderer", "--remote-debugging-pipe", "run-driver"])
def test_a_killed_browser_costs_one_scan_and_the_served_page_is_still_measured(serve, victim):
    def kill(_):
        kill_own(victim)
        killed.set()
        return Reply(delay=60)

    killed = threading.Event()
    site = serve({"/": PAGE + "<img src=/kill>", "/kill": kill, "/good": PAGE})
    report = sitegauge.scan(site.url(), "html,vitals", timeout=15)
    assert killed.is_set()
    assert report.metrics["vitals"].error.code == "browser_crash"
    assert (report.metrics["html"].source, report.metrics["html"].value["elements"]["h1"]) == ("served", 1)
    assert "browser_crash" in report.metrics["html"].incomplete[0]
    assert elements(sitegauge.scan(site.url("/good"), "html"))


def test_a_missing_browser_is_named(serve, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_CHROMIUM", "/nowhere/chromium")
    report = sitegauge.scan(serve({"/": PAGE}).url(), "html,vitals")
    assert report.metrics["vitals"].error.code == "browser_unavailable"
    assert "/nowhere/chromium" in report.metrics["vitals"].error.message
    assert report.metrics["html"].source == "served"


def test_the_browser_inherits_no_secrets(serve):
    sitegauge.scan(serve({"/": PAGE}).url(), "html")
    browsers = [pid for pid, command in own_browser_processes().items() if "--remote-debugging-pipe" in command]
    assert browsers
    assert not any("AWS_" in Path(f"/proc/{pid}/environ").read_text() for pid in browsers)


def test_scans_share_no_cookies_or_cache(serve):
    cached = Reply("1", headers={"Cache-Control": "max-age=3600", "Set-Cookie": "seen=1"})
    site = serve({"/": PAGE + "<script src=/a.js></script>", "/a.js": cached})
    for _ in range(2):
        sitegauge.scan(site.url(), "html")
    assert site.paths == ["/", "/a.js"] * 2
    assert not any("cookie" in seen.headers for seen in site.requests)
