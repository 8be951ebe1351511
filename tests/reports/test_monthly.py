"""The monthly report, read as a client would read it."""

from dataclasses import replace

import pytest
from starlette.testclient import TestClient

from sitegauge.history.findings.access import dismiss
from sitegauge.history.findings.lists import by_place, file_findings
from sitegauge.history.findings.stored import StoredFinding
from sitegauge.model import clock
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.finding import Finding, Place
from sitegauge.model.report import Outcome
from sitegauge.page.document import Document, spaced_text
from sitegauge.reports.monthly.plain_words import without_secrets
from sitegauge.reports.monthly.report import monthly_report
from sitegauge.tracking.tracked_site import SiteRequest
from tests.cloud import gateway_event, invoke
from tests.days import SITE, day, failed_report, report
from tests.environment import create_app, open_history, open_sites, open_store

METRICS = "page,technologies,network,headers,screenshot-colors,content,indexability"
NOINDEX = '<meta name="robots" content="noindex"><p>Hello'


def keep(number, site=SITE, **look):
    open_history().save(report(site, METRICS, **look), day(number))


def fail(number, site=SITE, failure=None):
    failed = failed_report(site, METRICS)
    if failure:
        failed = replace(failed, metrics={name: Outcome("failed", 1, error=failure) for name in failed.metrics})
    open_history().save(failed, day(number))


def track(site, group):
    open_sites().add([SiteRequest.parse(site, group=group)])


def tree(html):
    return Document(html.encode(), "https://report.test/").tree


def words(html):
    return " ".join(spaced_text(tree(html).select_one("body")).split())


def january(site=SITE, **about):
    return monthly_report(open_store(), "2026-01", site, **about).html


def days_of(html):
    return [box.attr("class") for box in tree(html).select(".numbered li")]


@pytest.fixture
def today(monkeypatch):
    return lambda number: monkeypatch.setattr(clock, "today", lambda: day(number))


def test_a_month_tells_what_broke_what_is_open_and_what_was_upgraded(store, today):
    keep(1, jquery="3.6.0")
    fail(2), fail(3)
    keep(4, jquery="3.7.1", background="#102030")
    keep(5, jquery="3.7.1", background="#102030", body=NOINDEX)
    today(5)
    text = words(html := january())
    assert days_of(html)[:6] == ["fine", "unavailable", "unavailable", "fine", "faulty", "outside"]
    for expected in (
        "The month is not over yet",
        "The site needed attention at the latest check",
        "online on 3 of the 5 days on which it was checked. It was not available on 2 and 3 Jan.",
        "About 2 days First seen 2 Jan, gone by 4 Jan.",
        "Still open Serious Search engines were told to stay away.",
        "jQuery updated from 3.6.0 to 3.7.1",
    ):
        assert expected in text
    assert len(tree(html).select('img[src^="data:image/jpeg"]')) == 2


def test_days_without_a_result_count_neither_way():
    keep(10), keep(11), keep(14)
    fail(12, failure=Failure(ErrorCode.INTERNAL, "Our own fault"))
    text = words(html := january())
    assert days_of(html)[8:15] == ["outside", "fine", "fine", "unchecked", "unchecked", "fine", "unchecked"]
    assert "online on all 3 days on which it was checked. Its record begins on 10 Jan." in text
    assert "The checks do not show how the site stood at the end of January" in text
    assert tree(html).select_one(".trend .line").attr("d").count("M") == 2


def test_an_error_page_is_an_outage_and_gives_no_figure_title_or_picture():
    keep(29), keep(30)
    keep(31, title="Database Error", body="<h1>Error establishing a database connection</h1>", background="#000000")
    text = words(html := january())
    assert days_of(html)[-1] == "unavailable"
    assert tree(html).select_one("h1").text == "Shop"
    assert "30 Jan, the same as on 29 Jan" in text
    assert " on 31 Jan" not in text.partition("Trends")[2]


def test_what_happened_outside_the_month_is_not_told_as_part_of_it():
    history = open_history()
    history.save(failed_report(SITE, METRICS), "2025-12-31")
    keep(1), keep(31, body=NOINDEX)
    history.save(report(SITE, METRICS), "2026-02-01")
    history.save(failed_report(SITE, METRICS), "2026-02-02")
    text = words(january())
    assert "could not be opened" not in text
    assert "Still open at the end of the month" in text
    assert "Since 31 Jan Ended later, by 1 Feb." in text


def test_a_dismissed_finding_is_not_listed_and_a_dismissed_outage_is_no_day_online(today):
    keep(1), fail(2)
    today(2)
    dismiss(open_history(), SITE, "down")
    text = words(january())
    assert "could not be opened" not in text
    assert "online on 1 of the 2 days" in text
    assert "1 finding marked as intended" in text
    assert "No problem was open" not in text


def test_a_thousand_broken_links_are_one_line():
    keep(1)
    links = [
        Finding("http-error", f"/{number}", f"/{number}?k=hunter2: 404", found_on=(Place(f"https://{SITE}/", 1),))
        for number in range(100)
    ]
    links.append(Finding("not-all-listed", f"https://{SITE}/", "The check found 1,000 errors, of which 100 are listed"))
    stored = [StoredFinding(SITE, link, day(1), confirmed_on=day(1), series="check") for link in links]
    phone = StoredFinding(SITE, Finding("overflow", f"https://{SITE}/", "Too wide", "warning"), day(1), series="mobile")
    file_findings(open_store(), by_place([*stored, phone]), {})
    html = january()
    lines = [line.text for line in tree(html).select(".problems b:first-child")]
    assert lines[::2] == ["Broken links (at least 100).", "The page is wider than the screen on phones."]
    assert "The check found 1,000 errors" in html
    assert "hunter2" not in html


def test_a_group_is_the_same_whatever_other_groups_hold(cli):
    track("a.example", "Acme"), track("b.example", "Acme")
    keep(1, "a.example"), keep(1, "b.example")
    alone = cli("report", "--group", "acme", "--month", "2026-01").stdout
    track("rival.example", "Rival")
    keep(1, "rival.example", jquery="1.12.4"), fail(2, "rival.example")
    assert cli("report", "--group", "Acme", "--month", "2026-01").stdout == alone
    assert "Acme 2 sites" in words(alone)
    assert "rival.example" in cli("report", "--month", "2026-01").stdout


def test_site_text_stays_text_and_the_file_loads_nothing():
    site = f"{SITE}/?preview=s3cretvalue"
    keep(1, site, title="&lt;script&gt;alert(1)&lt;/script&gt;\u202e")
    fail(2, site, Failure(ErrorCode.HTTP_STATUS, f"https://{site} answers 500 <img src=//evil.example>"))
    made = monthly_report(open_store(), "2026-01", site)
    page = tree(made.html)
    assert page.select_one("h1").text == "<script>alert(1)</script>\ufffd"
    assert not page.select('script, link, [src]:not([src^="data:"]), [href]:not([href^="#"])')
    assert "s3cretvalue" not in made.html + made.file_name


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("https://me:pw@a.example/x?y=1 answers", "https://a.example/x?… answers"),
        ("/app.css;jsessionid=AB12 and a.example/#/reset/AB12", "/app.css;… and a.example/#…"),
        ("Who? Us; see C# at a.example?", "Who? Us; see C# at a.example?"),
    ],
)
def test_addresses_end_with_their_path(text, shown):
    assert without_secrets(text) == shown


@pytest.mark.parametrize(
    ("words_given", "cause"),
    [
        (["--group", "Acne", "--month", "2026-01"], "There is no group 'Acne'"),
        (["--group", "", "--month", "2026-01"], "There is no group ''"),
        (["--group", "Acme", "--month", "2025-06"], "in June 2025. The stored days run from 1 Jan 2026"),
        ([SITE, "--month", "2999-01"], "January 2999 has not begun"),
        ([SITE, "--month", "2026-13"], "not a month of the form YYYY-MM"),
        (["other.example", "--month", "2026-01"], "The site is not tracked"),
        ([SITE, "--group", "Acme", "--month", "2026-01"], "only one of them"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(cli, words_given, cause):
    track(SITE, "Acme"), keep(1)
    result = cli("report", *words_given)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_the_api_gives_the_same_file_here_and_on_lambda(cloud):
    track(SITE, "Acme"), keep(1), keep(2, background="#102030")
    expected = january(None, group="Acme")
    with TestClient(create_app()) as client:
        answer = client.get("/api/v1/report", params={"month": "2026-01", "group": "Acme", "download": "true"})
        assert client.get("/api/v1/report", params={"month": "2026-01", "group": ""}).status_code in (400, 404)
    assert answer.text == expected
    assert answer.headers["content-disposition"] == 'attachment; filename="acme-2026-01.html"'
    assert invoke("api.http", gateway_event("/api/v1/report", month="2026-01", group="Acme"))["body"] == expected
