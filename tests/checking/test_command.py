"""`sitegauge check` as a process: output, the ignore file, the baseline, and Ctrl-C."""

import json
import signal
import subprocess
import sys
import threading
from xml.etree import ElementTree

import pytest

from tests.sites.pages import links
from tests.sites.server import Reply

COMMAND = [sys.executable, "-m", "sitegauge", "check"]


@pytest.fixture
def site(serve):
    return serve({"/": links("gone", "bare", title='A "\x1b[2J" title'), "/bare": "<p>No title<a href='http://[\x1b'>"})


def test_json(site, cli):
    ran = cli("check", site.url(), "--format", "json")
    result = json.loads(ran.stdout)
    assert (ran.exit_code, result["pages"], result["urls"], result["complete"]) == (1, 2, 3, True)
    assert result["findings"][0] == {
        "rule": "http-error",
        "severity": "error",
        "subject": site.url("/gone"),
        "url": site.url("/gone"),
        "message": "It answers 404 Not Found",
        "found_on": [{"page": site.url(), "line": 2}],
    }


def test_text(site, cli):
    text = cli("check", site.url()).stdout
    assert f"{site.url('/gone')}\n    It answers 404 Not Found (http-error)\n    on {site.url()}, line 2\n" in text
    assert text.endswith("Checked 2 pages and 3 URLs: 2 errors, 1 warning.\n")
    assert "\x1b" not in text
    assert "missing-title" not in cli("check", site.url(), "-q").stdout
    assert "404" in cli("check", site.url(), "-vv").stderr


def test_junit_sarif_and_dot(site, cli, tmp_path):
    suite = ElementTree.fromstring(cli("check", site.url(), "--format", "junit", "-o", "site.dot").stdout)[0]
    assert (suite.get("failures"), len(suite.findall("*/failure")), len(suite.findall("*/skipped"))) == ("2", 2, 1)
    first = json.loads(cli("check", site.url(), "--format", "sarif").stdout)["runs"][0]["results"][0]
    assert (first["ruleId"], first["level"]) == ("http-error", "error")
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": f"127.0.0.1%3A{site.port}/"},
        "region": {"startLine": 2},
    }
    graph = (tmp_path / "site.dot").read_text()
    assert f'"{site.url()}" -> "{site.url("/gone")}";' in graph
    assert f'[label="{site.url("/gone")}", fillcolor=red]' in graph
    assert 'label="A \\"\ufffd[2J\\" title\\n' in graph


def test_the_ignore_file(site, cli, tmp_path):
    lines = ["# known", f"http-error \t {site.url('/gone')}", "", "  invalid-url /bare", "empty-script /"]
    (tmp_path / ".spidercrab-ignore").write_text("\r\n".join(lines), "utf-8-sig")
    ran = cli("check", site.url())
    assert ran.exit_code == 0
    assert "(unused-ignore)\n    on .spidercrab-ignore, line 5" in ran.stdout
    (tmp_path / ".spidercrab-ignore").write_text("http-error https://elsewhere.test/\nhttp-error /mended")
    [unused] = [line for line in cli("check", site.url(), "--no-external").stdout.splitlines() if "ignore, " in line]
    assert unused.endswith("line 2")
    (tmp_path / ".spidercrab-ignore").write_text("http-error")
    assert ".spidercrab-ignore, line 1" in cli("check", site.url()).stderr


def test_only_findings_that_the_baseline_lacks_fail(site, serve, cli, tmp_path):
    (tmp_path / "first.json").write_text(cli("check", site.url(), "--format", "json").stdout, "utf-16")
    again = cli("check", site.url(), "--format", "json", "--baseline", "first.json")
    assert again.exit_code == 0
    (tmp_path / "second.json").write_text(again.stdout)
    preview = serve({**site.routes, "/": links("gone", "new")})
    ran = cli("check", preview.url(), "--format", "json", "--baseline", "second.json")
    assert (ran.exit_code, [found["url"] for found in json.loads(ran.stdout)["findings"]]) == (1, [preview.url("/new")])


@pytest.mark.parametrize(
    "words",
    ["--depth -2", "--concurrency 0", "--timeout nan", "--previous none.csv", "--previous text", "--baseline text",
     "--report text/r.csv", "--map ftp://x", "--base-url https://shop.test"],
)  # fmt: skip
def test_wrong_usage_sends_nothing(site, cli, tmp_path, words):
    (tmp_path / "text").write_text("some text")
    assert (cli("check", site.url(), *words.split()).exit_code, site.paths) == (2, [])


def test_a_missing_folder_is_not_taken_for_a_host(cli):
    assert "There is no folder ./dist" in cli("check", "./dist").stderr


def test_ctrl_c_prints_what_was_found(serve):
    reached = threading.Event()

    def slow(_):
        reached.set()
        return Reply(delay=60)

    site = serve({"/": links("gone", "fine", "slow"), "/fine": links(), "/slow": slow})
    with subprocess.Popen(
        [*COMMAND, site.url(), "--format=json", "--concurrency=1"], stdout=subprocess.PIPE
    ) as running:
        assert reached.wait(60)
        running.send_signal(signal.SIGINT)
        result = json.loads(running.communicate(timeout=10)[0])
    assert (running.returncode, result["complete"]) == (1, False)
    assert [finding["rule"] for finding in result["findings"]] == ["http-error", "incomplete"]


def test_a_check_imports_nothing_heavy(site):
    ran = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], site.url()], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "pycurl" in imported
    assert not imported & {"rich", "yaml", "playwright", "boto3", "asyncio", "tinycss2"}


def test_lines_are_found_all_through_a_long_page(cli, tmp_path):
    filler = f"<p>{'é' * 3000}</p>\n"
    body = "<!-- 9.html -->" + "".join(f"{filler}<a\nhref='{number}.html'></a>" for number in range(40))
    (tmp_path / "index.html").write_text(f"<meta charset=latin1><title>x</title>{body}", "latin-1")
    findings = json.loads(cli("check", ".", "--format", "json").stdout)["findings"]
    lines = {found["url"].rpartition("/")[2]: found["found_on"][0]["line"] for found in findings}
    assert lines == {f"{number}.html": 2 * number + 3 for number in range(40)}
