"""The dashboard offers the monthly reports."""

from playwright.sync_api import expect

from sitegauge.model import clock
from sitegauge.tracking.tracked_site import SiteRequest
from tests.days import SITE, report
from tests.environment import open_history, open_sites


def test_a_groups_report_opens_with_its_styles_and_pictures_and_downloads(dashboard, visit):
    open_sites().add([SiteRequest.parse(SITE, group="Acme & Co")])
    open_history().save(report(), clock.today())
    tab = visit(dashboard)
    tab.get_by_role("link", name="Reports").click()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download the report on Acme & Co").click()
    assert download.value.suggested_filename == f"acme-co-{clock.today()[:7]}.html"
    tab.get_by_role("button", name="Open the report on Acme & Co").click()
    expect(tab.locator("h1")).to_have_text("Acme & Co")
    expect(tab.locator(".days")).to_have_css("display", "grid")
    expect(tab.locator(".pictures img")).to_have_js_property("naturalWidth", 80)


def test_a_sites_report_is_offered_and_an_empty_month_is_a_page_with_the_cause(client):
    open_sites().add([SiteRequest.parse(SITE)])
    open_history().save(report(), clock.today())
    assert f'href="/reports?site={SITE}"' in client.get(f"/sites/{SITE}").text
    assert f'name="site" value="{SITE}"' in client.get(f"/reports?site={SITE}").text
    answer = client.get("/reports/monthly", params={"site": SITE, "month": "2020-02"})
    assert (answer.status_code, answer.headers["content-type"]) == (400, "text/html; charset=utf-8")
    assert "Nothing is stored for example.com in February 2020" in answer.text
