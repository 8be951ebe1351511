"""The dashboard in Chromium, on the last three days of `make demo`."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sitegauge.model import clock
from sitegauge.reports.html import short_day
from sitegauge.web.dashboard.rendering import days_after

PHONE_AT_NIGHT = {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark"}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    own_home = tmp_path_factory.mktemp("home")
    settings = os.environ | {"SITEGAUGE_HOME": str(own_home)}
    command, root = [sys.executable, "-m", "demo.history", "--days", "3"], Path(__file__).parents[3]
    with subprocess.Popen(command, cwd=root, env=settings, stderr=subprocess.PIPE, text=True) as process:
        try:
            folder = Path(process.stderr.readline().partition(" into ")[2].strip())
            yield next(found[1] for line in process.stderr if (found := re.match(r"The dashboard is at (\S+)/ ", line)))
        finally:
            process.terminate()
    assert (list(own_home.iterdir()), folder.exists()) == ([], False)


@pytest.fixture
def site(demo, visit):
    tab = visit(demo)
    tab.get_by_role("link", name="Lowtide Festival").click()
    tab.wait_for_load_state()
    return tab


def test_the_gallery_shows_screenshots_and_palettes_and_is_searchable(demo, visit):
    tab = visit(demo)
    expect(tab.locator(".site")).to_have_count(6)
    card = tab.locator(".site", has_text="Lowtide Festival")
    expect(card.locator("img")).to_have_js_property("naturalWidth", 640)
    expect(card.locator(".stripes rect").first).to_have_attribute("fill", "#ffd23f")
    tab.get_by_role("searchbox").fill("VUE nginx")
    tab.keyboard.press("Enter")
    expect(tab.locator(".name h2")).to_have_text(["Northline: invoices that get paid"])
    tab.get_by_role("link", name="1 failing").click()
    expect(tab.locator(".name h2")).to_have_text(["Quill documentation"])


def test_the_dashboard_opens_with_what_needs_attention(demo, visit):
    lines = visit(demo).locator("#attention .findings > li")
    expect(lines.locator("> .tag")).to_have_text(["Error", "Error", "Error", "Error", "Warning"])
    for rule, site in (("down", "quill-docs"), ("failed-resource", "ember-coffee"), ("not-indexable", "fernway")):
        expect(lines.filter(has_text=rule)).to_contain_text(site)


def test_the_slider_moves_between_before_and_after(site):
    before, after = (site.locator(selector).get_attribute("src") for selector in (".older", ".comparison img >> nth=0"))
    assert before != after
    site.get_by_role("slider").press("End")
    expect(site.locator(".comparison")).to_have_css("--split", "100%")


def test_a_point_opens_its_day_by_pointer_and_by_keyboard(site):
    chart, today = site.get_by_role("group", name="Weight by day"), clock.today()
    chart.get_by_role("link").first.hover()
    expect(site.locator(".trend time").first).to_have_text(short_day(days_after(today, -2)))
    chart.get_by_role("link").first.click()
    expect(site.get_by_label("Day", exact=True)).to_have_value(days_after(today, -2))
    expect(site.locator("#technologies")).to_contain_text("3.14.1")
    site.wait_for_load_state()
    chart.locator("a:not([tabindex])").focus()
    site.keyboard.press("ArrowRight")
    site.keyboard.press("Enter")
    expect(site.get_by_label("Day", exact=True)).to_have_value(days_after(today, -1))
    expect(site.locator("#technologies")).to_contain_text("global Alpine.version: 3.14.8")


def test_the_feed_and_the_views_tell_what_happened(demo, visit):
    tab = visit(f"{demo}/changes")
    expect(tab.locator(".of-site", has_text="the-estuary")).to_contain_text("X-Frame-Options removed")
    tab.get_by_role("navigation", name="Metric").get_by_text("Network").click()
    expect(tab.locator(".of-site", has_text="northline")).to_contain_text("chat-widgets.localhost")
    expect(tab.locator("main")).not_to_contain_text("X-Frame-Options")

    tab.goto(f"{demo}/technologies")
    tab.get_by_role("table").get_by_role("link", name="Nginx").click()
    expect(tab.locator("tbody td")).to_have_text(["1.26.2", "1.24.0", "1.24.0"])
    expect(tab.locator(".moves li")).to_have_text([re.compile(r"Adopted\s+Nginx.*ember-coffee", re.S)])

    tab.goto(f"{demo}/ranks")
    expect(tab.locator("tbody th").nth(-3)).to_contain_text("the-estuary")
    expect(tab.locator("tbody th").nth(-2)).to_contain_text("ember-coffee")  # light only for want of its style sheet
    expect(tab.locator("tbody th").last).to_have_text(re.compile(r"quill-docs.*Down since", re.S))

    tab.goto(f"{demo}/ledger")
    expect(tab.get_by_role("row", name="quill-docs")).to_contain_text("502 Bad Gateway")


@pytest.mark.parametrize("device", [{}, PHONE_AT_NIGHT], ids=["desk by day", "phone at night"])
def test_every_page_is_accessible_and_loads_only_from_its_own_origin(demo, visit, barriers, device):
    tab, requested = visit(demo, **device), []
    tab.on("request", lambda request: requested.append(request.url))
    site = tab.get_by_role("link", name="Lowtide Festival").get_attribute("href")
    broken = tab.get_by_role("link", name="Ember").last.get_attribute("href")
    for path in (
        "/",
        site,
        broken,
        "/findings?all=1",
        "/changes",
        "/technologies",
        "/technologies/Nginx",
        "/ranks",
        "/ledger",
    ):
        assert tab.goto(demo + path).ok
        assert barriers(tab) == [], path
    assert requested
    assert all(url.startswith(f"{demo}/") for url in requested)
