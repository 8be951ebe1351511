"""Findings in the dashboard, and the marks on sites that are down or show a wrong page."""

import csv
import json

import pytest

from sitegauge.model import clock
from sitegauge.reports.html import short_day
from sitegauge.scanning.scanner import scan
from sitegauge.tracking.tracked_site import SiteRequest
from sitegauge.web.dashboard.rendering import days_after
from tests.days import failed_report, report
from tests.environment import open_history, open_sites
from tests.sites.server import Reply
from tests.web.dashboard.test_pages import select, texts

SITE = "/sites/example.com"
ERROR_PAGE = {
    "title": "Database Error",
    "body": "<h1>Error establishing a database connection</h1>",
    "background": "#ff0000",
}


def ago(days):
    return days_after(clock.today(), -days)


def live(*reports):
    """Stores one report a day, the last of them today."""
    for number, each in enumerate(reports, 1):
        open_history().save(each, ago(len(reports) - number))


@pytest.fixture(params=["down", "error-page"])
def outage(request):
    """The lighter of two sites has had an outage of this rule since yesterday."""
    open_sites().add([SiteRequest.parse("example.com"), SiteRequest.parse("example.org")])
    broken = failed_report() if request.param == "down" else report(**ERROR_PAGE)
    live(report(jquery="3.7.1"), broken, broken)
    live(report("example.org", scripts={"https://example.org/a.js": 90_000}))
    return request.param


def test_the_dashboard_is_calm_only_about_sites_that_were_measured_lately(client):
    open_sites().add([SiteRequest.parse("example.com")])
    open_history().save(report(), ago(3))
    assert "1 site was not measured today or yesterday" in texts(client.get("/"), "#attention")[0]
    live(report())
    assert texts(client.get("/"), "#attention") == ["All is well: no finding is open."]


def test_one_cause_on_many_sites_is_one_line(store, client, serve):
    sites = [serve({"/": Reply("<p>", status=status)}) for status in (502, 502, 502, 404)]
    for site in sites:
        open_history().save(scan(site.url(), browser=False), ago(2))
    for path in ("/", "/findings"):
        lines = sorted(texts(client.get(path), ".findings > li"))
        assert len(lines) == 2
        assert lines[0].startswith("Error The site answers 502 Bad Gateway 3 sites · For 2 days")
        assert f"{sites[3].url()} answers 404" in lines[1]


def test_a_finding_has_advice_and_is_dismissed_and_brought_back(store, client):
    live(report(), failed_report())

    def press():
        [form] = select(client.get(SITE), "#findings form")
        fields = {field.attrs["name"]: field.attrs["value"] for field in form.select("[name]")}
        return client.post("/dismiss", data=fields)

    [shown] = texts(client.get(SITE), "#findings .findings > li")
    assert ("Since today" in shown, "DNS records" in shown) == (True, True)
    assert texts(press(), "#findings .tag") == ["Dismissed"]
    assert texts(client.get("/findings"), ".findings") == []
    assert texts(press(), "#findings .tag") == ["Error"]
    assert client.post("/dismiss", data={"site": "example.com", "rule": "down", "subject": "x"}).status_code == 400


def test_a_wrong_page_is_a_closed_finding_with_its_days_and_stays_out_of_comparisons(client, cli):
    live(report(), report(**ERROR_PAGE), report(**ERROR_PAGE), report())
    answer = client.get(SITE)
    assert "Lasted 2 days" in texts(answer, "#closed")[0]
    days = [f"{label}: {short_day(ago(age))}" for label, age in (("Before", 3), ("First seen", 2), ("After", 0))]
    assert (texts(answer, "#closed .moments a"), len(select(answer, "#closed img"))) == (days, 3)
    assert (len(select(answer, "#trend-weight .failed")), select(answer, ".older, .filmstrip")) == (2, [])
    answer = client.get(f"{SITE}?date={ago(1)}")
    assert (texts(answer, "h1"), "not of the site's own page" in answer.text) == (["Shop"], True)
    assert [line.split()[0] for line in texts(client.get("/changes?metric=availability"), "dd")] == ["Back", "Wrong"]
    rows = csv.DictReader(cli("history", "example.com", "--format", "csv").stdout.splitlines())
    assert [row["wrong_page"] for row in rows] == ["", "error-page", "error-page", ""]
    assert cli("history", "example.com").stdout.count("wrong") == 2


def test_a_site_in_an_outage_is_marked_on_every_page_and_takes_no_rank(client, outage):
    mark = f"{'Down' if outage == 'down' else 'Wrong page'} since {short_day(ago(1))}"
    [card] = texts(client.get("/?failing=1"), ".site")
    assert (mark in card, card.replace(" ", "").endswith(f"figures{short_day(ago(2))}".replace(" ", ""))) == (
        True,
        True,
    )
    marked = f"{mark} Figures of {short_day(ago(2))}"
    live_row, marked_row = texts(client.get("/ranks?by=weight"), "tbody tr")
    assert ("#1" in live_row, "#2" in live_row, "#" in marked_row, marked in marked_row) == (True, False, False, True)
    assert marked in texts(client.get("/technologies/jQuery"), "tbody th")[0]


@pytest.mark.parametrize("view", ["sites", "technologies", "ranks"])
def test_a_site_in_an_outage_is_marked_in_every_format(client, cli, outage, view):
    assert f"{outage}since{ago(1)}" in "".join(cli("overview", view, env={"COLUMNS": "200"}).stdout.split())
    rows = csv.DictReader(client.get(f"/api/v1/overview/{view}?format=csv").text.splitlines())
    [row] = [row for row in rows if row["outage"]]
    assert (row["outage"], row["outage_since"], row.get("date") or row["last_figures"]) == (outage, ago(1), ago(2))
    assert f'"rule": "{outage}", "since": "{ago(1)}"' in json.dumps(client.get(f"/api/v1/overview/{view}").json())


def test_the_day_before_a_finding_is_one_that_showed_the_site(client):
    live(report(), failed_report(), report(**ERROR_PAGE), report(body='<meta name="robots" content="noindex"><p>Tea'))
    assert texts(client.get(SITE), "#findings .moments a")[0] == f"Before: {short_day(ago(3))}"
