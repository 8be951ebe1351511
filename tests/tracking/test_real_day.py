"""A day's result is the site's real page on that day, however it is collected."""

import csv
import json
from dataclasses import replace
from datetime import date, timedelta

import pytest
from starlette.testclient import TestClient

from sitegauge.model import clock
from sitegauge.model.failure import UsageError
from sitegauge.model.report import Outcome
from sitegauge.model.target import Target
from sitegauge.scanning.scanner import scan
from sitegauge.scanning.sign_in import SignIn
from sitegauge.tracking.overview import site_state
from sitegauge.web.dashboard.routes import with_dashboard
from tests.cloud import invoke, sns_event
from tests.days import SITE, day, failed_report, report
from tests.environment import create_app, open_history
from tests.sites.server import Reply, redirect

DAY = day(2)
STYLED = '<title>Shop</title><link rel="stylesheet" href="/a.css"><p>Hello'
SHEET = Reply("p{color:red}", headers={"Content-Type": "text/css"})
CHALLENGE = Reply("<title>Just a moment...</title>", headers={"cf-mitigated": "challenge"})


@pytest.fixture(autouse=True)
def quick_and_on_loopback(monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
    for module in ("sweep", "collect"):
        monkeypatch.setattr(f"sitegauge.tracking.{module}.PAUSE_BEFORE_RELOAD", 0)


@pytest.fixture(params=["sweep into SQLite", "sweep into DynamoDB", "message"])
def collect(request, cli):
    """`collect(site, date)` collects a served site, in each way in turn."""
    if request.param != "sweep into SQLite":
        request.getfixturevalue("cloud")

    def run(site, date=DAY):
        if request.param == "message":
            return invoke("scan.daily", sns_event({"domain": site.url(), "date": date, "browser": False}))
        cli("sites", "add", "--no-browser", site.url())
        return cli("daily", "--date", date)

    return run


def in_turn(*replies):
    """The last one for ever."""
    left = list(replies)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


def records(site):
    return next(open_history().days(site.url())).records


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_the_retry_after_an_error_page_gives_the_day_s_headers(collect, serve):
    collect(site := serve({"/": in_turn(Reply("", 503), "<p>")}))
    assert records(site)["headers"].summary["status"] == 200


def test_the_function_for_headers_alone_retries_an_error_page(cloud, serve):
    site = serve({"/": in_turn(Reply("", 503), "<p>")})
    invoke("headers.daily", sns_event({"domain": site.url()}))
    assert records(site)["headers"].summary["status"] == 200


@pytest.mark.parametrize(("reply", "code"), [(Reply("", 404), "http_status"), (CHALLENGE, "blocked")])
def test_another_page_s_grade_is_shown_nowhere(collect, serve, cli, reply, code):
    collect(site := serve({"/": reply}), day(1))
    site.routes["/"] = replace(reply, headers={**dict(reply.headers), "X-Content-Type-Options": "nosniff"})
    collect(site, day(2))
    assert records(site)["headers"].outcome.error.code == code
    assert "grade" not in cli("history", site.url(), "--format", "csv").stdout
    assert site_state(open_history().store, Target.parse(site.url()).key).grade is None
    assert lines(cli("overview", "ranks", "--format", "json")) == []
    assert {change["metric"] for change in lines(cli("changes", "--format", "json"))} <= {"availability"}


def test_a_saved_scan_of_an_error_page_leaves_the_day_s_headers(store, serve, cli):
    site = serve({"/": in_turn("<p>", Reply("", 500))})
    for _ in range(2):
        cli("scan", "--save", "--no-browser", site.url())
    assert records(site)["headers"].summary["status"] == 200


def test_the_stored_cause_of_an_error_page_holds_no_credential(serve):
    token = "Zq8Xv2Lm9Rt4Wn7Kp3Hs"
    site = serve({"/": redirect(f"/gone/{token}")})
    scanned = scan(site.url(), "headers", browser=False, sign_in=SignIn({site.url().rstrip("/"): f"ann:{token}"}))
    open_history().save_scan(scanned)
    cause = records(site)["headers"].outcome.error.message
    assert ("/gone/" in cause, token in cause) == (True, False)


def test_a_file_that_is_no_page_keeps_its_headers(serve, cli):
    site = serve({"/": Reply("%PDF-1.7", headers={"Content-Type": "application/pdf"})})
    cli("scan", "--save", "--no-browser", site.url())
    assert (records(site)["html"].outcome.status, records(site)["headers"].outcome.status) == ("failed", "ok")


def test_an_error_page_that_an_earlier_release_stored_is_shown_as_a_failure(store, cli):
    headers = report(metrics="headers", status=503, first_byte=777).metrics["headers"]
    stored = {"headers": Outcome("ok", 1, "served", headers.value)}
    open_history().save(replace(failed_report(), metrics=stored), day(1))
    assert store.days.read(SITE, day(1))["headers"].summary["first_byte_ms"] == 777
    with TestClient(with_dashboard(create_app())) as client:
        shown = [
            client.get(f"/sites/{SITE}").text,
            *(cli("history", SITE, "--format", each).stdout for each in ("text", "csv")),
        ]
    assert not any("777" in text for text in shown)
    assert ["answers 503" in shown[0], "http_status" in shown[1], "http_status" in shown[2]] == [True] * 3


def test_a_sheet_that_fails_once_is_fetched_again(collect, serve):
    collect(site := serve({"/": STYLED, "/a.css": in_turn(Reply("", 503), SHEET)}))
    assert (records(site)["css"].outcome.incomplete, records(site)["css"].summary["size"]) == ((), 12)


def test_a_later_run_completes_the_day(collect, serve):
    collect(site := serve({"/": STYLED, "/a.css": Reply("", 503)}))
    site.routes["/a.css"] = SHEET
    collect(site)
    assert records(site)["css"].outcome.incomplete == ()


def test_a_rendered_page_that_lacked_its_sheet_is_measured_again_as_a_whole(serve, cli):
    blue = replace(SHEET, body="html{background:#00f}")
    site = serve({"/": STYLED, "/a.css": Reply("", 503)})
    cli("sites", "add", site.url())
    cli("daily")
    site.routes["/a.css"] = blue
    cli("daily")
    assert records(site)["screenshot-colors"].summary["colors"][0] == "#0000ff"


def test_a_gap_that_stays_costs_three_loads_a_day(collect, serve, cli):
    site = serve({"/": STYLED})
    for _ in range(4):
        collect(site)
    assert (site.paths.count("/"), len(records(site)["css"].outcome.incomplete)) == (3, 1)
    assert lines(cli("replay", "--format", "json"))[0]["updated"] == 0


def test_a_retry_that_fails_costs_neither_the_values_nor_the_exit_status(serve, cli):
    site = serve({"/": in_turn(STYLED, Reply("", 503))})
    cli("sites", "add", "--no-browser", site.url())
    assert (cli("daily").exit_code, site.paths.count("/"), records(site)["css"].outcome.status) == (0, 2, "ok")


def test_the_catch_up_asks_for_an_incomplete_site_until_its_loads_are_spent(cloud, serve, cli):
    site = serve({"/": STYLED})
    cli("sites", "add", "--no-browser", site.url())
    published = []
    for _ in range(2):
        invoke("scan.daily", sns_event({"domain": site.url(), "date": day(2), "browser": False}))
        published.append(invoke("fan_out.handler", {"date": day(2), "catch_up": True})["published"])
    assert published == [1, 0]


def test_an_incomplete_figure_has_no_rank(store, serve, cli):
    whole, broken = serve({"/": STYLED, "/a.css": SHEET}), serve({"/": STYLED})
    cli("sites", "add", "--no-browser", whole.url(), broken.url())
    cli("daily")
    ranks = lines(cli("overview", "ranks", "--by", "css_size", "--format", "json"))
    assert [(each["numbers"]["css_size"], each["ranks"].get("css_size")) for each in ranks] == [(12, 1), (0, None)]
    assert ["css_size" in each["incomplete"] for each in ranks] == [False, True]
    for view in ("ranks", "sites"):
        rows = csv.DictReader(cli("overview", view, "--format", "csv").stdout.splitlines())
        assert [row["site"] for row in rows if "css_size" in row["incomplete"]] == [ranks[1]["site"]]
    assert "incomplete" in cli("overview", "ranks", "--by", "css_size").stdout
    with TestClient(with_dashboard(create_app())) as client:
        assert ">incomplete<" in client.get("/ranks").text


def test_a_future_day_is_refused(cloud, serve, cli):
    site = serve({"/": "<p>"})
    future = (date.fromisoformat(clock.today()) + timedelta(2)).isoformat()
    cli("sites", "add", "--no-browser", site.url())
    refused = cli("daily", "--date", future)
    assert (refused.exit_code, "in the future" in refused.stderr) == (2, True)
    assert invoke("scan.daily", sns_event({"domain": site.url(), "date": future}))["malformed"] == 1
    with pytest.raises(UsageError, match="in the future"):
        invoke("fan_out.handler", {"date": future})
    assert site.loaded_paths == []


def test_a_missed_day_is_not_filled_with_today_s_page(collect, serve, cli):
    site = serve({"/": "<title>A</title>"})
    collect(site, "2026-03-01")
    collect(site, "2026-03-03")
    site.routes["/"] = "<title>B</title>"
    collect(site, "2026-03-02")
    collect(site, "2026-03-04")
    assert [each.date for each in open_history().days(site.url())] == ["2026-03-01", "2026-03-03", "2026-03-04"]
    assert [change["date"] for change in lines(cli("changes", "--format", "json"))] == ["2026-03-04"]


def test_a_sweep_that_leaves_every_site_alone_does_not_say_that_none_is_tracked(serve, cli):
    cli("sites", "add", "--no-browser", serve({"/": "<title>Shop</title>"}).url())
    cli("daily", "--date", day(3))
    result = cli("daily", "--date", day(1))
    assert (result.exit_code, result.stdout.partition(".")[0]) == (0, f"{day(1)}: nothing was collected")
    assert "Leaving 1 site alone" in result.stderr


def test_only_the_sites_with_a_later_day_are_left_alone_and_the_day_does_not_expect_them(cloud, serve, cli):
    site = serve({"*": "<title>Shop</title>"})
    cli("sites", "add", "--no-browser", site.url("/old"))
    cli("daily", "--date", day(3))
    cli("sites", "add", "--no-browser", site.url("/new"))
    assert invoke("fan_out.handler", {"date": day(1)}) == {"date": day(1), "sites": 1, "published": 1, "left_alone": 1}
    result = cli("daily", "--date", day(1), "--format", "json")
    assert f"Leaving 1 site alone, for which a day after {day(1)} is stored: {site.url('/old')}" in result.stderr
    assert (result.exit_code, lines(result)[0]["expected"], site.loaded_paths) == (0, 1, ["/old", "/new"])


def test_a_future_day_that_is_stored_already_stops_no_collection(collect, serve):
    site = serve({"/": "<title>Shop</title>"})
    open_history().save(report(site.url(), "page"), "2972-01-01")
    collect(site)
    assert site.loaded_paths == ["/"]


def test_a_future_day_that_is_stored_already_is_not_the_latest_state(store, monkeypatch):
    history = open_history()
    history.save(report(metrics="page", title="Real"), day(1))
    with monkeypatch.context() as as_in_the_first_release:
        as_in_the_first_release.setattr(clock, "today", lambda: "2972-01-01")
        history.save(report(metrics="page", title="Mistyped"), "2972-01-01")
    assert site_state(history.store, SITE).title is None
    history.save(failed_report(metrics="page"), day(2))
    state = site_state(history.store, SITE)
    assert (state.title, state.date, state.attempted_on) == ("Real", day(1), day(2))
