"""What a site wrote stays text in a CI system's log and in a report."""

import csv
import html
import json
import re

import pytest

from tests.sites.server import Reply

TITLE = "::error::x " * 14 + "##[error]x ##vso[task.complete]x ##teamcity[x]"
COMMAND = re.compile(r"^\s*::|##(vso|teamcity)?\[", re.M)


@pytest.mark.parametrize("format_", ["text", "json", "html"])
def test_a_scan_prints_no_command(cli, serve, format_):
    shown = cli("scan", serve({"/": f"<title>{TITLE}</title>"}).url(), "--no-browser", "--format", format_).stdout
    assert "teamcity[x]" in shown
    assert not COMMAND.search(shown)
    if format_ == "json":
        assert json.loads(shown)["metrics"]["page"]["value"]["title"] == TITLE
    if format_ == "html":
        assert TITLE in html.unescape(shown)


def test_other_commands_print_none(cli, serve):
    url = serve({"/": f"<title>{TITLE}</title>"}).url()
    cli("scan", url, "--no-browser", "--save")
    for words in (["history", url, "--format", "csv"], ["scan", url, "--timeout", "##vso[x]"]):
        result = cli(*words)
        shown = result.stdout + result.stderr
        assert "vso[" in shown
        assert not COMMAND.search(shown)


@pytest.mark.parametrize("title", ["a\x1b[2J\x07\u202eb", "\x1b=1+1\u202e", "a\x0bb\u2028c\x85", "\x1c=1"])
def test_a_report_holds_text_and_shows_no_false_change(cli, serve, tmp_path, title):
    site = serve({"/": Reply(f"<title>{title}</title>", type="text/html; charset=utf-8")})
    report = tmp_path / "report.csv"
    cli("check", site.url(), "--report", report)
    with report.open(newline="", encoding="utf-8-sig") as file:
        [row] = csv.DictReader(file)
    assert row["title"].isprintable()
    assert not row["title"].lstrip().startswith("=")

    def changes():
        found = json.loads(cli("check", site.url(), "--previous", report, "--format", "json").stdout)["findings"]
        return str(found).count("title changed")

    assert changes() == 0
    for earlier_title, expected in ((title, 0), ("Another", 1)):  # the first release saved a title as it came
        with report.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([row, (row | {"title": earlier_title}).values()])
        assert changes() == expected
