"""A change of the first screen, from real loads to the marks in the dashboard."""

from dataclasses import replace
from unittest.mock import AsyncMock, patch

import pytest

from sitegauge.capture.browser.consent import ConsentBanner
from sitegauge.history.changes import Feed
from sitegauge.metrics import find_metric
from sitegauge.model import clock
from sitegauge.model.target import Target
from sitegauge.scanning.scanner import Scanner
from sitegauge.web.dashboard.rendering import days_after, site_link
from tests.environment import current_settings, open_history, open_store

METRIC = "screenshot-colors"
WALL = "<dialog id=d>We use cookies. <button>Accept</button></dialog><script>d.showModal()</script>"


def page(hero, banner=WALL):
    return f"<body style='margin:0;background:#fdf6e3'><div style='height:320px;background:{hero}'></div>Tides{banner}"


def scan(site):
    return Scanner([find_metric(METRIC)], current_settings(), trusts_target=True, returns_captures=True).scan(
        site.url()
    )


def collect(site, markup, days_ago):
    site.routes["/"] = markup
    open_history().save(scan(site), days_after(clock.today(), -days_ago))


def told():
    return [change.summary for change in Feed(open_store())]


def test_the_change_links_to_the_marked_before_and_after(serve, dashboard, visit, barriers):
    site = serve()
    collect(site, page("navy"), 1)
    collect(site, page("teal"), 0)
    assert told() == ["About 40% of the first screen looks different"]
    tab = visit(f"{dashboard}/changes")
    tab.get_by_role("link", name="Before and after").click()
    shot, marked = (tab.locator(each).first.bounding_box() for each in (".comparison .shot", ".marks .tint"))
    assert marked == pytest.approx(shot | {"height": 0.4 * shot["height"]}, abs=1)
    assert tab.locator("figcaption", has_text="consent banner hidden").is_visible()
    assert barriers(tab) == []
    tab.get_by_label("Mark the regions").uncheck()
    assert tab.locator(".marks").is_hidden()


def test_an_upgrade_does_not_tell_of_a_banner_that_is_now_hidden(serve):
    site = serve({"/": page("navy")})
    with patch.object(ConsentBanner, "is_shown", AsyncMock(return_value=None)):
        report = scan(site)
    outcome = report.metrics[METRIC]
    as_version_1 = replace(outcome, version=1, value={name: outcome.value[name] for name in ("colors", "screenshot")})
    open_history().save(replace(report, metrics={METRIC: as_version_1}), days_after(clock.today(), -3))
    collect(site, page("navy"), 2)
    collect(site, page("navy", banner=""), 1)
    assert told() == []
    collect(site, page("maroon"), 0)
    assert told() == ["About 40% of the first screen looks different"]


def test_a_region_that_varies_is_neither_told_again_nor_marked(serve, client):
    site = serve()
    for days_ago, hero in zip((4, 3, 2, 1), ("navy", "teal", "maroon", "olive"), strict=True):
        collect(site, page(hero, banner=""), days_ago)
    assert len(told()) == 2
    address = site_link(Target.parse(site.url()).key)
    assert "Mark the regions" not in client.get(address).text
    collect(site, page("purple", banner="<div style='position:fixed;inset:80% 0 0;background:black'></div>"), 0)
    assert told()[0].startswith("About 20% of the first screen looks different")
    assert "About 20% of the first screen looks different, in 1 region." in client.get(address).text
