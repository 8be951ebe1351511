"""Where phones, scheduled checks and themes meet the moves, the monthly report and the export."""

import csv
from dataclasses import replace

import pytest
from starlette.testclient import TestClient

from sitegauge.history.due import SUCCESSES
from sitegauge.history.findings.from_checks import CHECK_RECORD, CHECK_VERSION, check_value
from sitegauge.history.retention import prune
from sitegauge.history.values import value_blob
from sitegauge.model import clock
from sitegauge.model.finding import Finding, Place
from sitegauge.model.report import Outcome
from sitegauge.model.stored.record import Record
from sitegauge.reports.monthly.report import monthly_report
from sitegauge.tracking.health import ledger_of
from sitegauge.tracking.overview import all_technology_moves
from sitegauge.tracking.tasks import plan_day
from sitegauge.tracking.tracked_site import SiteRequest
from sitegauge.web.dashboard.routes import with_dashboard
from tests.days import SITE, day, report
from tests.environment import create_app, open_history, open_sites, open_store

BROKEN = Finding(
    "http-error", f"https://{SITE}/gone", "/gone: It answers 404", "error", (Place(f"https://{SITE}/a", 7),), "Mend it."
)


@pytest.fixture
def today(monkeypatch):
    return lambda date: monkeypatch.setattr(clock, "today", lambda: date)


def keep(date, profile="desktop", **look):
    open_history().save(replace(report(SITE, "page,technologies", **look), profile=profile), date)


def keep_check(date, site=SITE, findings=()):
    blob, content = value_blob(check_value(findings))
    url = f"https://{site}/"
    record = Record(Outcome("ok", CHECK_VERSION), url, url, f"{date}T06:00:00Z", blob=blob)
    open_history().save_records(f"{site}<check>", date, {CHECK_RECORD: record}, {blob: content})


def exported_findings(folder, date):
    with (folder / f"findings/date={date}/part-0.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_no_sites_days_are_read_to_learn_whose_check_is_due(store, today, monkeypatch):
    today(day(1))
    open_sites().add([SiteRequest.parse(f"{name}.example", check=True) for name in "abc"])
    keep_check(day(1), "a.example"), keep_check(day(2), "b.example")
    today(day(8))
    monkeypatch.delattr(type(store.days), "of_site")
    due = [task.target.key for task, _ in plan_day(store, day(8)).unfinished if task.kind.name == "check"]
    assert due == ["a.example", "c.example"]
    assert [ledger_of(store, day(number)).metrics["check"].never_attempted for number in (7, 8, 9)] == [1, 2, 3]


def test_the_note_of_a_check_is_pruned_with_its_day(today):
    keep_check(day(1)), keep_check(day(8))
    today(day(9))
    prune(store := open_store(), 3)
    assert [entry["date"] for _, entry in store.entries.of_kind(SUCCESSES)] == [day(8)]


def test_a_move_is_told_once_and_a_theme_is_no_technology(store, today):
    for number, theme, jquery in ((1, "twentyten", "3.6.0"), (2, "astra", "3.7.1")):
        body = (
            f'<meta name=generator content="WordPress 6.7"><link rel=stylesheet href=/wp-content/themes/{theme}/a.css>'
        )
        for profile in ("desktop", "mobile"):
            keep(day(number), profile, body=body, jquery=jquery)
    today(day(2))
    assert [(move.technology, move.after) for move in all_technology_moves(store)] == [("jQuery", "3.7.1")]
    assert "changed from twentyten to astra" in monthly_report(store, "2026-01", SITE).html


def test_a_check_that_was_switched_off_leaves_later_reports_and_exports(store, today, cli, tmp_path):
    today(day(31))
    open_sites().add([SiteRequest.parse(SITE, check=True)])
    keep(day(31)), keep_check(day(31), findings=[BROKEN])
    today("2026-02-01")
    open_sites().add([SiteRequest.parse(SITE, check=False)])
    keep("2026-02-01")
    assert ["/gone" in monthly_report(store, month, SITE).html for month in ("2026-01", "2026-02")] == [True, False]
    assert cli("export", str(folder := tmp_path / "export"), "--format", "csv").exit_code == 0
    assert [len(exported_findings(folder, date)) for date in (day(31), "2026-02-01")] == [1, 0]


def test_the_export_says_where_a_check_found_a_fault(store, cli, tmp_path):
    keep(day(1)), keep_check(day(1), findings=[BROKEN])
    cli("export", str(folder := tmp_path / "export"), "--format", "csv")
    [row] = exported_findings(folder, day(1))
    assert (row["task"], row["page"], row["line"]) == ("check", f"https://{SITE}/a", "7")


def test_a_change_that_both_profiles_saw_is_one_line_to_read(store, cli):
    for profile, versions in (("desktop", ("3.6.0", "3.7.1", "3.7.1")), ("mobile", ("3.6.0", "3.7.1", "4.0.0"))):
        for number, version in enumerate(versions, 1):
            keep(day(number), profile, jquery=version)
    for text in (
        cli("changes").stdout,
        TestClient(with_dashboard(create_app()), "http://127.0.0.1").get("/changes").text,
    ):
        assert (text.count("jQuery 3.6.0 to 3.7.1"), text.count("jQuery 3.7.1 to 4.0.0")) == (1, 1)
    assert cli("changes", "--format", "json").stdout.count("jQuery 3.6.0 to 3.7.1") == 2
