"""network, vitals and screenshot-colors, on pages whose right answers are known."""

import random

import pytest
from PIL import Image

import sitegauge
from sitegauge.metrics.vitals import blocking_time, worst_shift_window
from sitegauge.page.pixels import covering_colors
from tests.sites.server import Reply, redirect


def measured(site, name):
    outcome = sitegauge.scan(site.url(), name).metrics[name]
    assert outcome.status == "ok", outcome.error
    return outcome.value


def test_network(serve, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.2")
    other = serve({"/frame": "<script>fetch('/b.json')</script>", "/b.json": "{}"}, host="127.0.0.2")
    script = "fetch('/moved'); fetch('/gone.json'); fetch('/a.json', {method: 'POST'}); fetch('/ld')"
    routes = {"/moved": redirect("/a.json"), "/a.json": "1" * 50_000, "/ld": Reply("{}", type="application/ld+json")}
    site = serve(
        {"/": f"<iframe src={other.url('/frame')}></iframe><img src='data:,'><script>{script}</script>", **routes}
    )
    value = measured(site, "network")
    assert value["requests"] == len(site.loaded_paths) + len(other.requests) == 8
    assert (value["html_requests"], value["json_requests"], value["failed"]) == (2, 3, 1)
    assert {kind: load["requests"] for kind, load in value["by_type"].items()} == {"fetch": 6, "document": 2}
    assert 100_000 < value["bytes"] < 102_000
    assert {site: load["requests"] for site, load in value["third_parties"].items()} == {"127.0.0.2": 2}


def test_vitals(serve):
    script = """let once; new PerformanceObserver(() => once ??= setTimeout(() => {
            for (const end = performance.now() + 250; performance.now() < end; );
            document.body.insertAdjacentHTML('afterbegin', '<h1 style="height:320px;margin:0">Larger, later</h1>');
        }, 200)).observe({entryTypes: ['paint']}); setTimeout(() => 0, 1500)"""
    page = (
        f"<!doctype html><body style=margin:0><div style='height:800px;background:tan'>a</div><script>{script}</script>"
    )
    value = measured(serve({"/": Reply(page, delay=0.3)}), "vitals")
    assert 300 <= value["ttfb_ms"] < value["fcp_ms"] < value["lcp_ms"] - 400
    assert value["tbt_ms"] >= 195
    assert value["cls"] == pytest.approx(320 / 1280, abs=0.01)


def test_a_page_that_paints_nothing_has_no_paint_times(serve):
    value = measured(serve({"/": "<title>Blank</title>"}), "vitals")
    assert (value["fcp_ms"], value["lcp_ms"], value["cls"]) == (None, None, 0)


def test_shift_windows_and_blocking_time():
    assert worst_shift_window([(0, 1), (900, 1), (1900, 1.5)]) == 2
    assert worst_shift_window([(900 * step, 1) for step in range(10)]) == 6
    assert blocking_time([(0, 90), (100, 200), (400, 60)], first_paint=200) == 60


def test_screenshot_colors_are_exact(serve):
    shares = {"#123456": 50, "#fedcba": 30, "#123457": 19, "#ff0000": 1}
    bands = "".join(f"<div style='height:{share}vh;background:{color}'></div>" for color, share in shares.items())
    value = measured(
        serve({"/": f"<body style=margin:0>{bands}<div style='height:50000px'></div>"}), "screenshot-colors"
    )
    assert [color["hex"] for color in value["colors"]] == list(shares)
    assert [color["share"] * 100 for color in value["colors"]] == pytest.approx(list(shares.values()), abs=0.4)
    assert (value["screenshot"]["width"], value["screenshot"]["height"]) == (1280, 800)


def test_a_photograph_gives_blended_colors_beside_the_flat_ones():
    image = Image.new("RGB", (800, 400), "#0b4f6c")
    image.paste(Image.frombytes("RGB", (400, 400), random.Random(1).randbytes(480_000)))
    flat, *blended = covering_colors(image)
    assert (flat.rgb, flat.exact, round(flat.share, 2)) == ((0x0B, 0x4F, 0x6C), True, 0.5)
    assert not any(color.exact for color in blended)
    assert sum(color.share for color in blended) == pytest.approx(0.5, abs=0.01)


def test_fine_stripes_are_sampled_fairly():
    stripes = Image.frombytes("L", (1280, 800), b"\x00\xff" * (640 * 800))
    assert [color.share for color in covering_colors(stripes)] == pytest.approx([0.5, 0.5], abs=0.02)
