"""What new advisories do to the sites that are stored, in both stores and in every interface."""

import csv
import json
import random
from dataclasses import replace
from unittest.mock import patch

import pytest
from starlette.testclient import TestClient

from sitegauge.history import reflagging
from sitegauge.history.change_index import updating_index
from sitegauge.history.findings.lists import FindingList
from sitegauge.model.failure import StoreError
from sitegauge.scanning.advisories import stored as stored_advisories
from sitegauge.store.protocol import FIRST_DAY
from sitegauge.web.dashboard.routes import with_dashboard
from tests.advisories.sources import as_json, flaw, repository
from tests.cloud import gateway_event, invoke, sns_event
from tests.days import SITE, day, failed_report, report
from tests.environment import create_app, current_settings, open_history, open_store
from tests.sites.server import Reply

METRICS = "page,technologies"
RULE = "vulnerable-version"


def save(number, jquery="3.4.1", site=SITE, **look):
    made = failed_report(site, METRICS) if jquery == "down" else report(site, METRICS, jquery=jquery, **look)
    open_history().save(made, day(number))


def flagged():
    return [each for each in FindingList(open_store(), include_closed=True) if each.finding.rule == RULE]


def lives():
    return [(each.finding.subject, int(each.since[-2:]), each.until and int(each.until[-2:])) for each in flagged()]


def judge_all_days_again():
    with updating_index(open_store(), current_settings(), SITE, FIRST_DAY, METRICS.split(",")):
        pass


def routes(version="3.4.1", file="/a.js"):
    return {"/": f'<title>A</title><p>Hi<script src="{file}"></script>', file: f'f={{jquery:"{version}",length:0}}'}


@pytest.fixture
def chat(serve, monkeypatch):
    chat = serve({"/": "ok"})
    monkeypatch.setenv("SITEGAUGE_WEBHOOK", chat.url())
    return lambda: [json.loads(request.body)["text"] for request in chat.requests]


def test_a_finding_opens_and_closes_on_the_days_of_the_news_and_no_earlier(store, update):
    for number in (1, 2):
        save(number)
    update(5, flaw(1, severity="high"))
    assert lives() == [("jQuery 3.4.1", 5, None)]
    assert flagged()[0].confirmed_on == day(5)
    history = open_history()
    assert [history.report(each).findings for each in history.days(SITE)] == [[], []]
    update(9)
    judge_all_days_again()
    assert lives() == [("jQuery 3.4.1", 5, 9)]


def test_a_site_that_is_down_is_judged_by_what_it_last_showed(update, set_day):
    save(1)
    update(2, flaw(1))
    save(2, "down")
    assert lives() == [("jQuery 3.4.1", 2, None)]
    set_day(3)
    save(3, "3.7.1")
    assert lives() == [("jQuery 3.4.1", 2, 3)]


def test_a_value_from_before_there_were_copies_is_judged(update):
    old = report(SITE, METRICS, jquery="3.4.1")
    del old.metrics["technologies"].value["technologies"][0]["copies"]
    old.metrics["technologies"] = replace(old.metrics["technologies"], version=1)
    open_history().save(old, day(1))
    update(2, flaw(1))
    assert lives() == [("jQuery 3.4.1", 2, None)]


def test_a_script_that_failed_closes_nothing_but_a_withdrawal_does(update):
    update(1, flaw(1))
    save(1)
    save(2, None, gap="A script timed out")
    assert lives() == [("jQuery 3.4.1", 1, None)]
    update(3)
    assert lives() == [("jQuery 3.4.1", 1, 3)]


def test_a_dismissed_warning_is_told_when_it_becomes_an_error_and_closes_when_withdrawn(cli, update):
    save(1)
    update(2, flaw(1))
    assert cli("dismiss", SITE, RULE).exit_code == 0
    update(3, flaw(1), flaw(2))
    assert [each.dismissed for each in flagged()] == [True]
    update(4, flaw(1), flaw(2, severity="critical"))
    assert [(each.dismissed, each.since, each.confirmed_on) for each in flagged()] == [(False, day(2), day(4))]
    cli("dismiss", SITE, RULE)
    update(5)
    assert lives() == [("jQuery 3.4.1", 2, 5)]


@pytest.mark.parametrize("seed", range(12))
def test_any_history_is_as_judging_all_its_days_again_would_make_it(update, set_day, seed):
    chance, version, below = random.Random(seed), None, None
    for number in range(1, 13):
        set_day(number)
        for step in chance.sample(["load", "update", "rest"], chance.randint(0, 3)):
            if step == "load":
                save(number, shown := chance.choice(["1.12.4", "3.4.1", "3.7.1", "down", None]))
                version = version if shown == "down" else shown
            elif step == "update":
                below = chance.choice(["1.0.0", "2.0.0", "3.5.0"])
                update(number, flaw(1, below, severity=chance.choice(["low", "high"])))
        expected = [f"jQuery {version}"] if version and below and version < below else []
        assert [each.finding.subject for each in flagged() if each.is_open] == expected
    before = [(each.to_dict(), each.confirmed_on) for each in flagged()]
    judge_all_days_again()
    assert [(each.to_dict(), each.confirmed_on) for each in flagged()] == before


def test_only_the_affected_sites_are_written_and_a_killed_run_is_finished(update):
    for number, version in enumerate(["1.12.4", "3.4.1", "3.7.1", None]):
        save(1, version, f"s{number}.example")
    update(2, flaw(1, "2.0.0"))
    killed = patch.object(reflagging, "updating_index", side_effect=StoreError("killed"))
    with killed, pytest.raises(AssertionError, match="killed"):
        update(3, flaw(1, "2.0.0"), flaw(2, "3.5.0", "3.0.0"))
    assert [reflagging.reflag_sites(open_store(), current_settings()) for _ in range(2)] == [1, 0]
    assert lives() == [("jQuery 3.4.1", 3, None), ("jQuery 1.12.4", 2, None)]


def test_the_weekly_refresh_tells_one_cause_once_and_replay_agrees(cli, serve, public, chat, set_day):
    sites = [serve(routes(version)) for version in ("3.4.1", "3.4.0", "3.3.1", "3.4.1", "3.4.1")]
    public.routes["/jsrepository.json"] = as_json(repository(flaw(1, "1.0.0")))
    set_day(1)
    cli("sites", "add", "--no-browser", *(site.url() for site in sites))
    cli("advisories", "update")
    cli("daily")
    loads_a_day = len(sites[0].requests)
    cli("sites", "remove", sites[4].url())
    sites[3].routes["/"] = Reply("", 429)  # It cannot be loaded, and is flagged all the same.
    public.routes["/jsrepository.json"] = as_json(repository(flaw(2, severity="high")))
    set_day(8)
    cli("daily")
    [line] = [line for text in chat() for line in text.splitlines() if "CVE" in line and line.startswith("•")]
    assert line.startswith("• 4 sites: jQuery 3.")
    assert len(sites[0].requests) == 2 * loads_a_day

    public.routes["/jsrepository.json"] = as_json(repository(flaw(2, severity="high"), flaw(3)))
    sites[0].routes |= routes(file="/a.5f3c9e.js")
    set_day(15)
    cli("daily")
    assert sum("CVE" in text for text in chat()) == 1
    before = cli("findings", "--all", "--format", "json").stdout
    assert {each["since"] for each in map(json.loads, before.splitlines()) if each["rule"] == RULE} == {day(8)}
    assert cli("replay").exit_code == 0
    assert cli("findings", "--all", "--format", "json").stdout == before


def test_the_dashboard_the_api_the_export_and_the_report_show_it(cli, update, tmp_path):
    save(1)
    cli("sites", "add", SITE)
    update(2, flaw(1, identifiers={"summary": "<img src=x>"}))
    client = TestClient(with_dashboard(create_app()), base_url="http://localhost")
    [listed] = client.get("/api/v1/findings").json()["findings"]
    assert (listed["subject"], listed["since"]) == ("jQuery 3.4.1", day(2))
    for path in ("/", "/findings", f"/sites/{SITE}"):
        assert "severity: &#34;&lt;img src=x&gt;" in client.get(path).text, path
    assert '<a href="https://blog.example/release"' in client.get(f"/sites/{SITE}").text
    save(2)
    cli("export", tmp_path / "out", "--format", "csv")
    files = sorted((tmp_path / "out" / "findings").rglob("*.csv"))
    assert [[row["rule"] for row in csv.DictReader(file.read_text().splitlines())] for file in files] == [[], [RULE]]
    assert "Software with a known security flaw" in cli("report", SITE, "--month", day(1)[:7]).stdout


def test_on_aws_the_parameter_switches_it_on(cloud, cli, serve, public, chat, set_day, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
    site = serve(routes())
    set_day(1)
    save(1)
    invoke("fan_out.handler", {"date": day(1)})
    assert public.requests == []

    monkeypatch.setenv("SITEGAUGE_ADVISORIES", "on")
    parsed, parse = [], stored_advisories._from_json
    monkeypatch.setattr(stored_advisories, "_from_json", lambda *given: parsed.append(1) or parse(*given))
    cli("sites", "add", "--no-browser", site.url())
    set_day(2)
    for _ in range(2):
        invoke("fan_out.handler", {"date": day(2)})
    message = {"domain": site.url(), "date": day(2), "browser": False}
    for handler in ("technologies.daily", "headers.daily", "scan.daily"):
        invoke(handler, sns_event(message))
    invoke("health.handler", {"date": day(2)})
    assert lives() == [("jQuery 3.4.1", 2, None)] * 2
    assert (len(public.requests), len(parsed), chat()[0].count("has a known vulnerability")) == (2, 1, 2)

    def scanned(handler, path):
        return invoke(handler, gateway_event(path, url=site.url(), browser="false"))["body"]

    assert "CVE-2030-0001" in scanned("scan.http", "/api/v1/scan")
    public.routes |= {"/jsrepository.json": as_json(repository(flaw(2))), "/api/v1/products/full": Reply("", 404)}
    set_day(9)
    assert invoke("fan_out.handler", {"date": day(9)})["published"] == 1
    assert "CVE-2030-0002" in scanned("technologies.http", "/api/v1/metrics/technologies")
    dismissal = gateway_event(f"/api/v1/sites/{SITE}/findings/dismiss", "POST", {"rule": RULE})
    assert invoke("api.http", dismissal)["statusCode"] == 200
