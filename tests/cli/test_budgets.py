"""Budgets, expected text and --fail-on decide the exit status of a scan."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sitegauge
from sitegauge.scanning.expectations import Expectations, comparable
from tests.sites.server import Reply

PAGE = """<!doctype html><meta charset=utf-8><title>Only in the title</title><h1>Cafe\u0301  am\n<b>Fluß</b></h1>
<p>We’re open&nbsp;daily, with tea, cof&shy;fee and cake by the water.<p hidden>Closed<script>"Sold out"</script>"""


@pytest.mark.parametrize(
    ("written", "limit"),
    [
        ("weight=1.5MB", 1_500_000),
        ("Weight = 800 kB", 800_000),
        ("weight=1,5 mb", 1_500_000),
        ("weight=1,500,000", 1_500_000),
        ("css-size=2KiB", 2048),
        ("lcp=2.5s", 2500),
        ("first_byte=800", 800),
        ("cls=.1", 0.1),
        ("cls=0,100", 0.1),
        ("elements=1.500", 1500),
        ("third_parties=0", 0),
        ("security=b+", 80),
        ("security=F", 0),
        ("performance=90", 90),
    ],
)
def test_limits_as_people_type_them(written, limit):
    assert [budget.limit for budget in Expectations.parse(written).budgets] == [limit]


@pytest.mark.parametrize(
    ("option", "given", "named"),
    [
        ("--budget", "size=1MB", "no key number 'size'"),
        ("--budget", "weight", "NUMBER=LIMIT"),
        ("--budget", "weight<=1MB", "NUMBER=LIMIT"),
        ("--budget", "elements=", "elements"),
        ("--budget", "weight=2s", "a size"),
        ("--budget", "weight=1,500kB", "1500 or 1.500"),
        ("--budget", "lcp=2.5", "2.5s"),
        ("--budget", "performance=0.9", "whole number"),
        ("--budget", "elements=-1", "elements"),
        ("--budget", "elements=nan", "elements"),
        ("--budget", "security=E", "grades"),
        ("--budget", "elements=1,elements=2", "same number"),
        ("--budget", "weight=1MB", "needs the browser"),
        ("--expect", " \u200b", "empty"),
        ("--expect", "a" * 201, "200 characters"),
    ],
)
def test_a_wrong_limit_is_refused_by_name(cli, serve, option, given, named):
    result = cli("scan", serve().url(), "--no-browser", option, given)
    assert (result.exit_code, result.stdout) == (2, "")
    assert named in result.stderr


@given(st.sampled_from(["weight=", "cls=", "security=", ""]), st.text("0159.,=; kMBs+-\n", max_size=12))
def test_a_budget_is_refused_or_reads_back_as_it_is_stored(name, limit):
    try:
        parsed = Expectations.parse(name + limit)
    except sitegauge.UsageError:
        return
    assert Expectations.from_dict(parsed.to_dict()) == parsed == Expectations.parse(" ".join(map(str, parsed.budgets)))


def test_a_budget_brings_its_metric_and_decides_the_status(cli, serve):
    scan = ("scan", serve({"/": PAGE}).url(), "--no-browser", "-m", "page", "--format", "json")
    assert cli(*scan, "--budget", "elements=100", "--budget", "security=F").exit_code == 0
    broken = cli(*scan, "--budget", "elements=3", "--budget", "security=B")
    assert broken.exit_code == 1
    elements, security = json.loads(broken.stdout)["findings"]
    assert (elements["subject"], elements["message"]) == ("elements", "Elements: 10 is over the budget of 3")
    assert security["message"].endswith("is below the budget of B (70)")


def test_rounding_hides_no_difference():
    [budget] = Expectations.parse("weight=1.5MB").budgets
    assert budget.allows(1_500_000)
    assert budget.compared_with(1_500_001) == "Weight: 1,500,001 B is over the budget of 1,500,000 B"


def test_expected_text_is_what_a_visitor_reads(serve):
    present, absent = ["CAFÉ AM FLUSS", "we're open daily", "coffee"], ["Closed", "Only in the title", "Sold out"]
    report = sitegauge.scan(serve({"/": PAGE}).url(), "headers", browser=False, expect=present + absent)
    assert [each.subject for each in report.findings if each.rule == "missing-text"] == absent
    assert report.ok
    assert not report.passes()
    assert comparable("İSTANBUL ＴＥＡ") == comparable("istanbul tea")


def test_the_headers_of_an_error_page_keep_no_budget(cli, serve):
    url = serve({"/": Reply("<p>Sorry", status=500)}).url()
    scan = ("scan", url, "--no-browser", "-m", "headers")
    assert cli(*scan).exit_code == 0
    assert cli(*scan, "--fail-on", "error").exit_code == 1
    unchecked = cli(*scan, "--budget", "first_byte=20s")
    assert unchecked.exit_code == 1
    assert "first_byte=20s could not be checked" in unchecked.stdout


def test_a_figure_from_an_incomplete_load_passes_with_a_warning(cli, serve):
    url = serve({"/": PAGE + "<link rel=stylesheet href=/gone.css>"}).url()
    scan = ("scan", url, "--no-browser", "-m", "css", "--budget", "css_size=1kB")
    result = cli(*scan)
    assert (result.exit_code, cli(*scan, "--fail-on", "warning").exit_code) == (0, 1)
    assert "the load was incomplete" in result.stdout


@pytest.mark.parametrize("format_", ["text", "html"])
def test_findings_come_first_and_stay_text(cli, serve, format_):
    url = serve({"/": PAGE}).url()
    printed = cli("scan", url, "--no-browser", "--expect", "<i>[red]Tea", "--format", format_).stdout
    assert printed.index("[red]Tea") < printed.index("restore the text") < printed.index("Only in the title")
    assert ("<i>" in printed) == (format_ == "text")
