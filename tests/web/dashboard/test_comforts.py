"""What a person does between the pages, in Chromium: stopping, tapping, tabbing and printing."""

import threading

import pytest
from playwright.sync_api import expect

from sitegauge.model import clock
from sitegauge.reports.html import report_file, short_day
from sitegauge.tracking.tracked_site import SiteRequest
from sitegauge.web.access import LocalAccess
from sitegauge.web.dashboard.rendering import days_after
from sitegauge.web.dashboard.routes import with_dashboard
from tests.days import report
from tests.environment import create_app, open_history, open_sites
from tests.web.dashboard.test_acting import scan

TOKEN = "0123456789abcdef"


def test_a_scan_that_was_stopped_can_be_started_again(dashboard, visit, serve):
    may_answer = threading.Event()
    site, tab = (
        serve({"/slow": lambda _: may_answer.wait(30) and "<p>", "/": "<title>Second</title>"}),
        visit(dashboard),
    )
    devtools = tab.context.new_cdp_session(tab)
    tab.get_by_label("Address of a page to scan").fill(site.url("/slow"))
    with tab.expect_request("**/scan"):
        tab.get_by_role("button", name="Scan").click(no_wait_after=True)
    devtools.send("Page.stopLoading")
    may_answer.set()
    expect(tab.locator(".url-box button")).to_have_text("Scan")
    scan(tab, site.url())
    expect(tab.locator("#page")).to_contain_text("Second", timeout=30_000)


class TestWithAToken:
    @pytest.fixture
    def app(self, monkeypatch):
        monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
        return LocalAccess(with_dashboard(create_app()), TOKEN)

    def test_links_are_checked_when_it_is_in_the_address(self, dashboard, visit, serve):
        tab = visit(dashboard.replace("//", f"//me:{TOKEN}@"))
        scan(tab, serve({"/": "<a href=/gone>x</a>"}).url(), links=True)
        expect(tab.get_by_role("status")).to_have_text("1 link checked", timeout=60_000)

    def test_a_wrong_one_gets_a_page_that_asks_again(self, client):
        answer = client.get("/", auth=("", "wrong"), headers={"Accept": "text/html"})
        assert (answer.status_code, "www-authenticate" in answer.headers) == (401, True)
        assert "<h1>The token is missing or wrong</h1>" in answer.text
        assert client.get("/api/v1/sites", headers={"Accept": "text/html"}).json()["code"] == "unauthorized"


def test_a_tap_chooses_a_day_which_can_be_corrected_and_opens_in_place(dashboard, visit):
    for age in (89, 41, 40, 0):
        open_history().save(report(), days_after(clock.today(), -age))
    tab = visit(f"{dashboard}/sites/example.com", viewport={"width": 360, "height": 740}, has_touch=True)
    chart, meant = tab.locator("#trend-lcp"), days_after(clock.today(), -41)
    chart.evaluate("chart => chart.scrollIntoView({block: 'center'})")
    chart.locator("svg a").nth(2).tap()
    chart.get_by_label("The day before").tap()
    top = chart.bounding_box()["y"]
    chart.get_by_role("link", name=f"Open {short_day(meant)}").tap()
    expect(tab.get_by_label("Day", exact=True)).to_have_value(meant)
    tab.wait_for_load_state()
    assert chart.bounding_box()["y"] == pytest.approx(top, abs=2)


def test_tab_stays_inside_a_dialog(dashboard, visit):
    open_sites().add([SiteRequest.parse("example.com")])
    tab = visit(dashboard)
    tab.get_by_role("button", name="Stop tracking example.com").click()
    for key, name in (("Tab", "Stop tracking"), ("Tab", "Keep it"), ("Shift+Tab", "Stop tracking")):
        tab.keyboard.press(key)
        expect(tab.get_by_role("dialog").get_by_role("button", name=name)).to_be_focused()


def test_on_paper_every_list_is_whole_and_no_box_offers_more(visit, tmp_path):
    headers = {f"X-Header-{number}": "yes" for number in range(17)}
    (file := tmp_path / "report.html").write_text(report_file([report(headers=headers)]), encoding="utf-8")
    tab = visit(file.as_uri(), color_scheme="dark")
    assert tab.locator(".further").count() > tab.locator(".further:visible").count()
    tab.emulate_media(media="print")
    expect(tab.locator(".further:visible")).to_have_count(tab.locator(".further").count())
    expect(tab.locator(".more:visible")).to_have_count(0)
    expect(tab.locator("section.card").first).to_have_css("break-inside", "auto")
    expect(tab.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
