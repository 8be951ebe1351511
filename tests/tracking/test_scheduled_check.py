"""The weekly check of a tracked site, and the life of its findings."""

import json

import pytest

from sitegauge.tracking.health import ledger_of
from tests.cloud import invoke, sample_event
from tests.days import day
from tests.environment import open_store
from tests.sites.pages import html, in_turn, links
from tests.sites.server import Reply


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    for module in ("scheduled_check", "sweep", "collect"):
        monkeypatch.setattr(f"sitegauge.tracking.{module}.PAUSE_BEFORE_RELOAD", 0)


@pytest.fixture
def site(serve, cli):
    served = serve({"/": links("/a"), "/a": links("/b"), "/b": links("/", "/gone")})
    served.track = lambda: cli("sites", "add", "--no-browser", "--check", served.url())
    return served


@pytest.fixture
def findings(cli):
    def read(*options):
        listed = map(json.loads, cli("findings", "--format", "json", *options).stdout.splitlines())
        return [each for each in listed if each["task"] == "check"]

    return read


def lives(findings):
    return [(each["rule"], each["since"], each["until"]) for each in findings("--all")]


def test_it_runs_every_seventh_day_and_its_findings_open_and_close(store, site, cli, findings):
    site.track()
    assert cli("daily", "--date", day(1)).exit_code == 0
    [broken] = findings()
    assert (broken["subject"], broken["message"]) == (site.url("/gone"), "/gone: It answers 404 Not Found")
    assert (broken["found_on"], broken["confirmed"]) == ([{"page": site.url("/b"), "line": 3}], True)
    site.routes["/gone"] = html()
    cli("daily", "--date", day(7))
    assert (site.paths.count("/a"), lives(findings)) == (1, [("http-error", day(1), None)])
    assert ledger_of(store, day(7)).problems == []
    cli("daily", "--date", day(8))
    assert cli("replay").exit_code == 0
    assert lives(findings) == [("http-error", day(1), day(8))]


def test_a_check_that_was_due_and_did_not_run_is_in_the_ledger(site, cli):
    site.track()
    ledger = json.loads(cli("health", "--format", "json").stdout)
    assert ledger["metrics"]["check"]["never_attempted"] == 1


@pytest.mark.parametrize(
    "routes",
    [{"/b": links("/")}, {"/a": html(), "/b": None}, {"/b": None}],
    ids=["the link is removed", "no link leads to its page", "its page is gone"],
)
def test_a_finding_closes_when_nothing_refers_to_it(site, cli, findings, routes):
    site.track()
    cli("daily", "--date", day(1))
    site.routes |= routes
    cli("daily", "--date", day(8))
    assert site.url("/gone") not in [each["subject"] for each in findings()]


@pytest.mark.parametrize(
    "routes",
    [
        {"/": Reply("", 500)},
        {"/": "<title>Database Error</title><h1>Error establishing a database connection</h1>"},
        {"/a": Reply("", 500)},
        {"/robots.txt": "User-agent: *\nDisallow: /b"},
    ],
    ids=["down", "an error page", "the way to it fails", "robots.txt"],
)
def test_what_could_not_be_seen_stays_open(site, cli, findings, routes):
    site.track()
    cli("daily", "--date", day(1))
    site.routes |= routes
    cli("daily", "--date", day(8))
    cli("replay")
    assert ("http-error", day(1), None) in lives(findings)


def test_a_crawl_that_is_cut_short_says_so_and_closes_only_what_it_reached(site, cli, findings, monkeypatch):
    chain = {f"/{number}": links(f"/{number + 1}") for number in range(30)}
    site.routes = {"/": links("/near", "/0"), **chain, "/30": links("/far")}
    site.track()
    cli("daily", "--date", day(1))
    site.routes |= {"/near": html(), "/far": html()}
    with monkeypatch.context() as limited:
        limited.setattr("sitegauge.tracking.scheduled_check.MAX_URLS", 10)
        cli("daily", "--date", day(8))
    far, incomplete = findings()
    assert (far["subject"], incomplete["rule"]) == (site.url("/far"), "incomplete")
    assert "limit of 10 URLs" in incomplete["message"]
    cli("daily", "--date", day(15))
    assert findings() == []


def test_a_link_that_works_on_the_second_try_is_not_announced(site, cli, findings):
    site.routes["/gone"] = in_turn(Reply("", 404), html())
    site.track()
    cli("daily", "--date", day(1))
    assert (findings("--all"), site.paths.count("/gone")) == ([], 2)


def test_a_thousand_broken_links_are_one_line(site, serve, cli, findings, monkeypatch):
    chat = serve({"/": "ok"})
    monkeypatch.setenv("SITEGAUGE_WEBHOOK", chat.url())
    site.routes["/b"] = links(*(f"/gone/{number}" for number in range(1000)))
    site.track()
    cli("daily", "--date", day(1))
    [line] = [line for line in json.loads(chat.requests[0].body)["text"].splitlines() if line.startswith("•")]
    assert "1,000 errors, of which 100 are listed, such as /gone/0: It answers 404" in line
    assert f"{site.url('/b')}, line 2" in line
    assert len(findings()) == 101
    cli("daily", "--date", day(8))
    assert len(chat.requests) == 1


def test_on_aws_it_is_published_when_due_and_trusts_no_host(cloud, site, findings, monkeypatch):
    site.track()
    assert invoke("fan_out.handler", {"date": day(1)})["published"] == 2
    event = sample_event("check.daily", site.url())
    event["Records"][0]["Sns"]["Timestamp"] = f"{day(1)}T06:00:00Z"
    assert invoke("scan.daily", event)["unchanged"] == 1
    invoke("check.daily", event)
    assert (site.requests, ledger_of(open_store(), day(1)).causes) == ([], {"forbidden_address": 1})
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
    assert [invoke("check.daily", event)["collected"] for _ in range(2)] == [1, 0]
    assert lives(findings) == [("http-error", day(1), None)]
    assert [invoke("fan_out.handler", {"date": day(number)})["published"] for number in (7, 8)] == [1, 2]
