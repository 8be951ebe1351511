import asyncio
import csv
import io
import json
import os
import select
import signal
import subprocess
import sys
import threading

import pytest

import sitegauge
from tests.capture.test_rendered import own_browser_processes
from tests.cloud import ROOT
from tests.sites.server import Reply

PAGE = "<!doctype html><title>Home</title><style>p{color:teal}</style><p>"


def test_the_terminal_report(cli, serve):
    result = cli("scan", serve(folder=ROOT / "demo/site").url())
    assert result.exit_code == 0
    for expected in ("Tide tables", "███ #0b4f6c", "Top elements", "LCP", "content-type"):
        assert expected in result.stdout


def test_a_failure_is_said_once(cli, serve):
    result = cli("scan", "--no-browser", serve().url())
    assert result.exit_code == 1
    assert result.stdout.count("answers 404 Not Found") == 1


def test_a_site_cannot_drive_the_terminal(cli, serve):
    site = serve({"/": Reply("<title>[bold]\x1b]0;x\x07\u202e:smile:</title><a\x1bb>", headers={"X": "\x1b[2J"})})
    shown = cli("scan", "--no-browser", site.url()).stdout
    assert "[bold]�]0;x��:smile:" in shown
    assert "\x1b" not in shown


def test_json_is_a_line_per_url_in_order(cli, serve):
    quick_was_asked = threading.Event()
    site = serve(
        {"/slow": lambda _: quick_was_asked.wait(20) and PAGE, "/quick": lambda _: quick_was_asked.set() or PAGE}
    )
    urls = [site.url("/slow"), "not a url", site.url("/quick")]
    result = cli("scan", *urls, "--no-browser", "--format", "json", "-m", "html, Vitals")
    slow, invalid, quick = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 1
    assert [slow["url"], invalid["url"], quick["url"]] == urls
    assert invalid["metrics"]["html"]["error"]["code"] == "invalid_url"
    assert quick["metrics"] == sitegauge.scan(urls[2], ["html", "vitals"], browser=False).to_dict()["metrics"]
    assert quick["metrics"]["vitals"]["status"] == "skipped"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_urls_from_standard_input(cli, serve, encoding):
    site = serve({"*": PAGE})
    urls = [site.url(path) for path in ("/first", "/a?b=1,2", "/c#d", "/last")]
    pasted = f"# our pages\r\n\r\n  {urls[1]} \r\n{urls[2]}".encode(encoding)
    result = cli("scan", urls[0], "-", urls[3], "--no-browser", "-m", "page", "--format", "json", input=pasted)
    assert (result.exit_code, [json.loads(line)["url"] for line in result.stdout.splitlines()]) == (0, urls)


@pytest.mark.parametrize(("pasted", "named"), [("\n# none\n", "holds no URL"), ("{url}\n-\n", "Line 2")])
def test_unusable_standard_input_stops_before_any_request(cli, serve, pasted, named):
    site = serve()
    result = cli("scan", "-", "--no-browser", input=pasted.format(url=site.url()))
    assert (result.exit_code, site.connections) == (2, 0)
    assert named in result.stderr


@pytest.mark.parametrize(
    ("options", "named"),
    [(["-m", "colours"], "css-colors"), (["--timeout", "0"], "timeout"), (["--export", "pdf"], "tokens")],
)
def test_wrong_usage_stops_before_any_request(cli, serve, options, named):
    site = serve()
    result = cli("scan", site.url(), *options)
    assert (result.exit_code, site.connections) == (2, 0)
    assert named in result.stderr


def test_export_and_screenshot(cli, serve, tmp_path):
    result = cli("scan", serve({"/": PAGE}).url(), "--export", "tokens", "--screenshot", tmp_path / "shot.png")
    assert "#008080" in json.dumps(json.loads(result.stdout))
    assert (tmp_path / "shot.png").read_bytes().startswith(b"\x89PNG")


def test_save_and_history(cli, serve, store):
    site = serve({"/": "<title>=1+1</title>"})
    scanned = json.loads(cli("scan", site.url(), "--no-browser", "--save", "--format", "json").stdout)
    assert json.loads(cli("history", site.url(), "--format", "json").stdout) == {
        "date": scanned["captured_at"][:10],
        **scanned,
    }
    [row] = csv.DictReader(io.StringIO(cli("history", site.url(), "--format", "csv").stdout))
    assert (row["page.title"], row["html.total"], row["vitals"]) == ("'=1+1", "4", "skipped")
    assert scanned["captured_at"][:10] in cli("history", site.url()).stdout
    assert "Nothing is stored" in cli("history", site.url(), "--until", "2001-01-01").stderr


def test_a_lost_blob_is_a_failure_and_the_rest_still_opens(cli, serve, tmp_path):
    url = serve({"/": PAGE}).url()
    cli("scan", url, "--no-browser", "--save", "-m", "html,page")
    next((tmp_path / "home/blobs").rglob("*.gz")).write_bytes(b"\x1f\x8b damaged")
    metrics = json.loads(cli("history", url, "--format", "json").stdout)["metrics"]
    assert sorted(outcome["status"] for outcome in metrics.values()) == ["failed", "ok"]


def test_python_inside_a_running_loop(serve):
    url = serve({"/": PAGE}).url()

    async def notebook():
        return [
            sitegauge.scan(url, ["page"]),
            *await asyncio.gather(*(sitegauge.scan_async(url, ["page"]) for _ in "ab")),
        ]

    assert [report.metrics["page"].value["title"] for report in asyncio.run(notebook())] == ["Home"] * 3


def test_without_a_browser_it_imports_nothing_heavy(serve):
    program = "import atexit, sys, sitegauge.__main__ as m; atexit.register(lambda: print(*sys.modules)); m.run()"
    command = [sys.executable, "-c", program, "scan", "--no-browser", serve({"/": PAGE}).url()]
    words = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "turbohtml" in words
    assert not {"playwright", "boto3", "fastapi", "PIL"} & set(words)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_scan_ends_at_once_and_leaves_no_browser(serve, how):
    is_loading = threading.Event()
    site = serve({"/robots.txt": "", "*": lambda _: is_loading.set() or Reply(delay=120)})
    command = [sys.executable, "-m", "sitegauge", "scan", "--timeout", "100", site.url("/a"), site.url("/b")]
    with subprocess.Popen(command) as scan:
        assert is_loading.wait(60)
        started = own_browser_processes(scan.pid)
        scan.send_signal(how)
        assert scan.wait(10) in (130, -signal.SIGKILL)
    assert any("--type=renderer" in command for command in started.values())
    assert [command for process, command in started.items() if not ends(process)] == []


def ends(process):
    """Waits for the end of a process that need not be our child."""
    try:
        with os.fdopen(os.pidfd_open(process)) as watched:
            return bool(select.select([watched], [], [], 30)[0])
    except ProcessLookupError:
        return True


def test_a_dash_is_no_host(cli):
    assert "no valid host name" in sitegauge.scan("-", "page", browser=False).failures["page"].message
    assert "no valid host name" in cli("sites", "add", "-").stderr
    assert cli("sites", "list").stdout == ""
