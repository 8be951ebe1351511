"""--severity and --strict."""

import json
import re

import pytest

import sitegauge
from sitegauge.checking.severities import BUILT_IN_RULES
from tests.cloud import ROOT
from tests.sites.pages import links


@pytest.fixture
def site(serve):
    robots = "User-agent: *\nDisallow: /closed"
    return serve({"/": links("gone", "bare", "closed"), "/bare": "<p>No title", "/robots.txt": robots})


@pytest.mark.parametrize(
    ("options", "status", "expected"),
    [
        ("", 1, "http-error:error missing-title:warning unverified:warning"),
        ("--severity http-error=warning", 0, "http-error:warning missing-title:warning unverified:warning"),
        ("--severity http-error=off --severity Missing-Title=ERROR", 1, "missing-title:error unverified:warning"),
        ("--severity http-error=off --strict", 1, "unverified:error missing-title:warning"),
        ("--severity http-error=off --strict --severity unverified=off", 0, "missing-title:warning"),
    ],
)
def test_the_chosen_severity_decides_the_status_and_the_order(site, cli, options, status, expected):
    ran = cli("check", site.url(), "--format", "json", *options.split())
    found = [f"{finding['rule']}:{finding['severity']}" for finding in json.loads(ran.stdout)["findings"]]
    assert (ran.exit_code, found) == (status, expected.split())


@pytest.mark.parametrize(
    ("written", "message"),
    [("http-eror=off", "Did you mean http-error?"), ("http-error", "RULE=off"), ("incomplete=off", "always fails")],
)
def test_a_wrong_severity_is_refused_before_any_request(site, cli, written, message):
    ran = cli("check", site.url(), "--severity", written)
    assert (ran.exit_code, site.paths) == (2, [])
    assert message in ran.stderr


def test_the_rule_of_a_custom_checker(site):
    class Picky:
        def check(self, item):
            return "Not good enough"

    options = sitegauge.CrawlOptions(severities={"Picky": "warning"})
    result = sitegauge.check(site.url(), 0, options, [Picky()], built_in=False)
    assert result.ok
    assert {finding.severity for finding in result.findings} == {"warning"}


def test_the_rules_are_those_of_the_manual():
    tables = (ROOT / "docs/checks.md").read_text().partition("## Built-in rules")[2].partition("\n## ")[0]
    assert set(re.findall(r"^\| `([\w-]+)`", tables, re.M)) == {*BUILT_IN_RULES, "incomplete"}
