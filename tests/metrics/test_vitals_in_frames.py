"""Vitals of pages with frames. Chromium's own trace gives the right layout shift."""

import json

import pytest

import sitegauge
from tests.page.test_document import tab  # noqa: F401
from tests.sites.server import Reply

SHIFTING = """<!doctype html><body style=margin:0><div style='height:800px;background:tan'>a</div><script>
    let once;
    new PerformanceObserver(() => once ??= setTimeout(() => {
        document.body.insertAdjacentHTML('afterbegin', '<h1 style="height:200px;margin:0">Larger, and later</h1>');
        requestAnimationFrame(() => requestAnimationFrame(() => console.log('shifted')));
    }, 200)).observe({entryTypes: ['paint']}); setTimeout(() => 0, 1500)</script>"""


def framing(url, style):
    return f"<!doctype html><body style=margin:0><iframe src={url} style='position:absolute;border:0;{style}'></iframe>"


def vitals_of(url):
    return sitegauge.scan(url, "vitals").metrics["vitals"].value


def traced_shift(page, url):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.context.browser.start_tracing(page=page, categories=["loading"])
    with page.expect_console_message(lambda message: message.text == "shifted"):
        page.goto(url)
    events = json.loads(page.context.browser.stop_tracing())["traceEvents"]
    return sum(event["args"]["data"]["weighted_score_delta"] for event in events if event["name"] == "LayoutShift")


@pytest.mark.parametrize(
    ("inner", "style"),
    [
        ("/shifting", "width:1280px;height:800px"),
        ("/shifting", "width:640px;height:600px;top:400px"),
        ("/nested", "width:900px;height:500px;left:200px;top:100px"),
    ],
)
def test_a_frame_of_another_host_counts_as_in_chromium(serve, monkeypatch, tab, inner, style):  # noqa: F811
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.2")
    nested = framing("/shifting", "width:700px;height:700px;left:50px;top:20px")
    other = serve({"/shifting": Reply(SHIFTING, delay=0.3), "/nested": nested}, host="127.0.0.2")
    site = serve({"/": framing(other.url(inner), style)})
    value = vitals_of(site.url())
    assert 0 < value["cls"] == pytest.approx(traced_shift(tab, site.url()), rel=0.05)
    assert value["ttfb_ms"] + 300 < value["fcp_ms"] <= value["lcp_ms"] - 190


@pytest.mark.parametrize("style", ["top:900px;width:800px;height:800px", "display:none"])
def test_a_frame_outside_the_window_does_not_count(serve, style):
    site = serve({"/": framing("/shifting", style) + "a", "/shifting": SHIFTING})
    value = vitals_of(site.url())
    assert (value["cls"], value["lcp_ms"]) == (0, value["fcp_ms"])


def test_a_small_paint_in_a_frame_is_not_the_largest(serve):
    page = framing("/late", "top:400px") + "<h1 style=font-size:120px>The page's own heading</h1>"
    value = vitals_of(serve({"/": page, "/late": Reply("a", delay=0.3)}).url())
    assert value["lcp_ms"] == value["fcp_ms"]
