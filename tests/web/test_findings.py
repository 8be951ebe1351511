"""Findings on the command line and over HTTP, from days that were really collected."""

import csv
import json

import pytest

from sitegauge.model import clock
from tests.cloud import gateway_event, invoke, sns_event
from tests.days import day
from tests.sites.server import Reply
from tests.web.test_sites import pages

PAGE = "<!doctype html><title>Tea shop</title><h1>Tea shop</h1><p>Loose tea from small gardens, packed every week."
LIMITS = ("--no-browser", "--budget", "elements=3", "--expect", "Coffee")


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr("sitegauge.tracking.sweep.PAUSE_BEFORE_RELOAD", 0)


def lives(cli):
    found = map(json.loads, cli("findings", "--all", "--format", "json").stdout.splitlines())
    return {(each["rule"], each["since"], each["until"]) for each in found}


def test_each_day_is_judged_by_the_limits_that_held_on_it(cli, serve, store, monkeypatch):
    site = serve({"/": PAGE})
    story = [
        (["--no-browser"], PAGE),
        (LIMITS, PAGE),
        ([], Reply("", 500)),
        ([], PAGE + " Coffee too."),
        (["--clear-budgets"], PAGE),
    ]
    for number, (options, site.routes["/"]) in enumerate(story, 1):
        monkeypatch.setattr(clock, "today", lambda number=number: day(number))
        cli("sites", "add", site.url(), *options)
        cli("daily")
    expected = {
        ("budget", day(2), day(5)),
        ("missing-text", day(2), day(4)),
        ("down", day(3), day(4)),
        ("missing-text", day(5), None),
    }
    assert lives(cli) == expected
    assert cli("replay").exit_code == 0
    assert lives(cli) == expected
    reports = map(json.loads, cli("history", site.url(), "--format", "json").stdout.splitlines())
    assert [[each["rule"] for each in report["findings"]] for report in reports] == [
        [],
        ["budget", "missing-text"],
        ["budget", "down", "missing-text"],
        ["budget"],
        ["missing-text"],
    ]


def test_a_past_day_gets_the_limits_of_now_and_a_removed_one_closes_during_an_outage(cli, serve):
    site = serve({"/": PAGE})
    cli("sites", "add", site.url(), *LIMITS)
    cli("daily", "--date", day(1))
    cli("sites", "add", site.url(), "--clear-expect")
    site.routes["/"] = Reply("", 500)
    cli("daily", "--date", day(2))
    assert lives(cli) == {("budget", day(1), None), ("missing-text", day(1), day(2)), ("down", day(2), None)}


def test_listing_dismissing_and_undoing(cli, api, serve):
    url = serve({"/": PAGE}).url()
    assert "Nothing is stored" in cli("findings", url).stderr
    assert api.get("/api/v1/sites/-/findings", params={"url": url}).status_code == 404
    cli("sites", "add", url, *LIMITS, "--expect", "=Cake")
    cli("daily")
    listed = pages(api, "/api/v1/sites/-/findings", "findings", url=url, limit=2)
    assert list(map(len, listed)) == [2, 1]
    assert [each for page in listed for each in page] == api.get("/api/v1/findings").json()["findings"]
    assert len(api.get("/api/v1/sites/-/history", params={"url": url}).json()["days"][0]["findings"]) == 3
    table = api.get("/api/v1/findings?format=csv").text
    assert table.splitlines() == cli("findings", "--format", "csv").stdout.splitlines()
    assert {row["subject"] for row in csv.DictReader(table.splitlines())} == {"elements", "Coffee", "'=Cake"}

    wrong = cli("dismiss", url, "down")
    assert wrong.exit_code == 2
    assert "budget elements" in wrong.stderr
    cli("dismiss", url, "missing-text", "Coffee")
    assert "Coffee" not in cli("findings").stdout
    assert "dismissed" in cli("findings", "--all").stdout
    cli("dismiss", url, "missing-text", "--undo")
    assert "Coffee" in cli("findings").stdout

    cli("sites", "add", url, "--clear-expect")
    assert "Coffee" not in cli("findings").stdout

    cli("sites", "remove", url)
    assert (cli("findings").stdout, bool(cli("findings", url).stdout)) == ("", True)


def test_the_stack_sets_limits_judges_and_dismisses_within_its_roles(cloud, serve, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
    site = serve({"/": PAGE}).url()

    def call(path, body=None, **query):
        answer = invoke("api.http", gateway_event(f"/api/v1/{path}", "POST" if body else "GET", body, **query))
        return answer["statusCode"], json.loads(answer["body"])

    def open_rules():
        return sorted(each["rule"] for each in call("findings")[1]["findings"])

    assert call("sites", {"url": site, "browser": False, "budgets": {"elements": 3}, "expect": ["Coffee"]})[0] == 201
    invoke("fan_out.handler", {"date": day(1)})
    invoke("scan.daily", sns_event({"domain": site, "browser": False, "date": day(1)}))
    assert open_rules() == ["budget", "missing-text"]
    assert call("sites/-/findings/dismiss", {"rule": "down"}, url=site)[0] == 404
    assert call("sites/-/findings/dismiss", {"rule": "budget"}, url=site)[0] == 200
    assert open_rules() == ["missing-text"]
    assert call("sites/-/findings/dismiss", {"rule": "budget", "undo": True}, url=site)[0] == 200
    assert open_rules() == ["budget", "missing-text"]
