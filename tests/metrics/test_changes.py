"""What each metric says of two days, and what it keeps quiet about."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitegauge.history.comparison.memory import differences
from sitegauge.metrics import find_metric
from sitegauge.model.shapes import Fact, Listing, Palette
from sitegauge.model.watched import steady
from tests.days import report

CSP = "Content-Security-Policy"


def told(name, *looks):
    values = [report(metrics=name, **look).metrics[name].value for look in looks]
    return [each.summary for each in differences(find_metric(name), *values)]


@pytest.mark.parametrize(
    ("metric", "before", "after", "sentences"),
    [
        ("technologies", {"jquery": "3.6.0"}, {"jquery": "3.7.1"}, ["jQuery 3.6.0 to 3.7.1"]),
        ("technologies", {}, {"jquery": "3.7.1"}, ["jQuery 3.7.1 added"]),
        ("technologies", {"headers": {"Server": "nginx"}}, {}, ["Nginx removed"]),
        ("page", {}, {"title": "Sale"}, ["Title changed from “Shop” to “Sale”"]),
        ("page", {"title": "Shop 1"}, {"title": "Shop 2"}, ["Title changed from “Shop 1” to “Shop 2”"]),
        ("page", {"title": "Market 1"}, {"title": "Market 2"}, ["Title changed from “Market 1” to “Market 2”"]),
        ("page", {}, {"body": "<form><input name=user><input type=password></form>"}, ["Log-in form added"]),
        ("html", {}, {"body": "<li>" * 50}, ["Elements up from 5 to 54, mostly <li>"]),
        ("css-colors", {}, {"css": "p{color:red}"}, ["Palette changed: #ff0000 added; #112233 removed"]),
        ("css", {}, {"css": "p{font-family:Inter}"}, ["Fonts changed: Inter added"]),
        ("css", {"css": "p{font-family:Inter}"}, {"css": "p{--f:Inter;font-family:var(--f)}"}, []),
        (
            "css",
            {"css": "p{--f:Inter;font-family:var(--f)}"},
            {"css": "p{--f:Lora;font-family:var(--f)}"},
            ["Fonts changed: Lora added; Inter removed"],
        ),
        ("css", {}, {"css": "p{color:red}" * 2000}, ["CSS size up from 16 B to 24 kB"]),
        ("screenshot-colors", {}, {"background": "#000080"}, ["Nearly all of the first screen looks different"]),
        (
            "headers",
            {"headers": {"Cache-Control": "max-age=60"}},
            {"headers": {"Cache-Control": "no-store"}},
            ["Cache-Control changed from “max-age=60” to “no-store”"],
        ),
    ],
)
def test_a_real_change_is_one_sentence(metric, before, after, sentences):
    assert told(metric, before, after) == sentences


def restless(nonce, digest, weekday, number):
    return {
        "title": f"News for {weekday}, {number} January 2027, 06:{number:02} (2027-01-{number:02})",
        "body": f'<script nonce="{nonce}" src="/main.{digest}.js"></script>' + "<p>Story" * (200 + number),
        "css": f".a_{digest}{{color:#112233;font-family:__Inter_{digest[:6]}}}",
        "scripts": {f"https://example.com/main.{digest}.js": 200_000 + 90 * number},
        "background": f"#fffff{number % 10}" if number > 9 else "#fffff1",
        "first_byte": 20 * number,
        "lcp": 400 + 30 * number,
        "headers": {
            CSP: f"script-src 'nonce-{nonce}' 'sha256-{nonce}='; report-uri /csp?id={nonce}",
            "Date": f"{weekday[:3]}, {number} Jan 2027 06:00:00 GMT",
            "ETag": digest,
            "Cache-Control": f"max-age={600 - number}, public" if number > 9 else f"Public,max-age={number}",
            "Server": f"ECS (nyb/{nonce[:4]})",
            "X-Request-Id": nonce,
            "X-Build": digest,
            "Set-Cookie": f"visit_{digest}={nonce}; Secure",
        }
        | ({"Age": "3", "X-Cache": "HIT", "X-Served-By": digest, "Transfer-Encoding": "chunked"} if number > 9 else {}),
    }


def test_nonces_dates_ids_hashes_and_jitter_are_no_change():
    before = report(**restless("YWJjZGVmZ2hpamts", "3f9a1c7e", "Monday", 4))
    after = report(**restless("bW5vcHFyc3R1dnd4", "b04d22aa", "Friday", 22))
    assert len(before.metrics) >= 9
    for name, outcome in before.metrics.items():
        assert differences(find_metric(name), outcome.value, after.metrics[name].value) == []


def test_a_redirect_counts_by_where_it_leads():
    def value(*locations):
        return report(metrics="headers").metrics["headers"].value | {
            "redirects": [{"location": to} for to in locations]
        }

    metric = find_metric("headers")
    assert differences(metric, value("https://a.example/?state=1"), value("https://a.example/?state=2")) == []
    assert differences(metric, value(), value("https://a.example/"))[0].summary == "Now redirects to https://a.example/"


def test_lighthouse_allows_for_the_swing_of_its_performance_score():
    def value(performance, seo):
        rest = {"version": "13.0.0", "benchmark_index": 1, "report_url": None}
        return {"scores": {"performance": performance, "seo": seo}, **rest}

    [difference] = differences(find_metric("lighthouse"), value(90, 100), value(80, 90))
    assert difference.summary == "SEO score down from 100 to 90"


def test_a_metric_without_sentences_of_its_own_is_compared_by_what_it_shows():
    def show(value):
        count, text, names, colors = value
        listing = Listing("Feeds", ("Name",), [(name,) for name in names])
        return [Fact("Without alt", count), Fact("Theme", text), listing, Palette("Icons", dict.fromkeys(colors, 1))]

    metric = replace(find_metric("html"), watch=None, show=show, summarize=lambda _: {})
    before, after = (0, None, "ab", ["#000000"]), (3, "dark", "bcdefg", [])
    assert differences(metric, (100, "dark", "ab", []), (105, "dark", "ba", [])) == []
    assert [each.summary for each in differences(metric, before, after)] == [
        "Without alt up from 0 to 3",
        "Theme added: “dark”",
        "Feeds changed: c, d, e and 2 more added; a removed",
        "Icons changed: #000000 removed",
    ]


@given(st.datetimes(), st.uuids(), st.sampled_from(["%Y-%m-%d", "%A, %d %B %Y", "%b %d, %Y", "%H:%M:%S", "%I:%M %p"]))
def test_any_date_and_id_is_masked(moment, uuid, notation):
    moment = moment.replace(year=2000 + moment.year % 100, day=min(moment.day, 28))
    assert set(steady(f"{moment.strftime(notation)} {uuid}")) <= set("…, ")
