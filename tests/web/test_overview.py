"""The changes and the views, through their routes and their commands."""

import csv
import io
import json

import pytest

from tests.cloud import gateway_event, invoke
from tests.days import day, failed_report, report
from tests.environment import open_history, open_store

HOSTILE = "=HYPERLINK(1)\x1b[2J [bold]é"


def fill(cli):
    history = open_history()
    cli("sites", "add", "a.example", "b.example", "new.example")
    for site, number, look in [
        ("a.example", 1, {"jquery": "3.6.0"}),
        ("a.example", 2, {"jquery": "3.7.1", "title": HOSTILE, "lcp": 900}),
        ("b.example", 1, {"lcp": 900, "headers": {"X-Frame-Options": "DENY"}}),
        ("saved.example/shop", 1, {"jquery": "1.8.3", "lcp": 100}),
        ("saved.example/shop", 2, {"lcp": 100}),
    ]:
        history.save(report(site, **look), f"2020-01-0{number}")
    history.save(failed_report("b.example"), "2020-01-02")


def lines(result):
    assert result.exit_code == 0
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_routes_and_commands_agree_on_both_stores(store, cli):
    """Through the handler, whose role allows no scan of the table."""
    fill(cli)
    for path, key, command in [
        ("changes", "changes", ["changes"]),
        ("sites/saved.example/shop/changes", "changes", ["changes", "https://Saved.example/shop"]),
        ("overview/sites", "sites", ["overview", "sites"]),
        ("overview/technologies", "technologies", ["overview", "technologies"]),
        ("overview/moves", "moves", ["overview", "moves"]),
        ("overview/ranks", "sites", ["overview", "ranks"]),
    ]:
        answered = json.loads(invoke("api.http", gateway_event(f"/api/v1/{path}"))["body"])[key]
        assert answered == lines(cli(*command, "--format", "json")) != []
        table = invoke("api.http", gateway_event(f"/api/v1/{path}", format="csv"))["body"]
        assert table == cli(*command, "--format", "csv").stdout_bytes.decode()
        text = cli(*command).stdout
        assert ".example" in text
        assert "\x1b" not in text + table


def test_what_the_views_say(api, cli):
    fill(cli)
    states = {state["site"]: state for state in api.get("/api/v1/overview/sites").json()["sites"]}
    assert {site: (state["tracked"], state["date"]) for site, state in states.items()} == {
        "a.example": (True, "2020-01-02"),
        "b.example": (True, "2020-01-01"),
        "new.example": (True, None),
        "saved.example/shop": (False, "2020-01-02"),
    }
    failing = states["b.example"]
    assert (failing["failure"]["code"], failing["title"], failing["palette"]) == ("dns", "Shop", ["#ffffff"])
    assert open_store().blobs.get(f"screenshots/{failing['screenshot']}.png")
    [usage] = lines(cli("overview", "technologies", "JQUERY", "--format", "json"))
    assert (usage["sites"], usage["versions"]) == ({"a.example": "3.7.1"}, {"3.7.1": 1})
    moves = api.get("/api/v1/overview/moves?name=jquery").json()["moves"]
    assert [(move["move"], move["before"], move["after"]) for move in moves] == [
        ("version", "3.6.0", "3.7.1"),
        ("dropped", "1.8.3", None),
    ]
    ranks = api.get("/api/v1/overview/ranks?by=lcp").json()["sites"]
    assert [(each["site"][0], each["ranks"].get("lcp"), each["ranks"].get("security")) for each in ranks] == [
        ("s", 1, 1),
        ("a", 2, 1),
        ("b", None, None),  # it is down, so its better grade takes no rank from the others
    ]


def test_a_removed_site_leaves_the_views_until_it_is_measured_again(cli, monkeypatch):
    fill(cli)
    cli("sites", "remove", "a.example")
    assert lines(cli("overview", "technologies", "--format", "json")) == []
    assert lines(cli("changes", "a.example", "--format", "json"))
    monkeypatch.setattr("sitegauge.model.clock.today", lambda: "2100-01-01")
    open_history().save(report("a.example", jquery="3.7.1"), "2100-01-01")
    assert lines(cli("overview", "technologies", "--format", "json"))


def test_a_spreadsheet_runs_nothing(cli):
    fill(cli)
    [row] = csv.DictReader(io.StringIO(cli("changes", "-m", "Page", "--format", "csv").stdout))
    assert row["after"] == "'=HYPERLINK(1)\ufffd[2J [bold]é"


def test_pages_of_the_feed(api, cli):
    fill(cli)
    first = api.get("/api/v1/changes?limit=2").json()
    second = api.get("/api/v1/changes", params={"after": first["next"]}).json()
    assert first["changes"] + second["changes"] == lines(cli("changes", "--format", "json"))
    assert (len(second["changes"]), second["next"]) == (2, None)
    assert "--limit" in cli("changes", "--limit", 1).stderr


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("changes?since=yesterday", 400),
        ("changes?metric=colour", 400),
        ("changes?format=xml", 400),
        ("overview/ranks?by=beauty", 400),
        ("overview/moves?since=2027-13-01", 400),
        ("sites/unknown.example/changes", 404),
    ],
)
def test_bad_requests(api, path, status):
    assert api.get(f"/api/v1/{path}").status_code == status


def test_an_empty_store_says_what_to_do(cli):
    for command in (["changes"], ["changes", "a.example"], ["replay"], ["overview", "ranks"], ["overview", "moves"]):
        result = cli(*command)
        assert (result.exit_code, result.stdout, bool(result.stderr)) == (0, "", True)
    assert cli("changes", "--since", day(40)).exit_code == 2
