"""The indexability metric and its rule."""

from dataclasses import replace

import pytest

import sitegauge
from sitegauge.capture.gatherers.robots_txt import ROBOTS_TXT
from sitegauge.history.remeasure import can_serve
from sitegauge.metrics.indexability import METRIC, check_indexability, measure, summarize
from sitegauge.model.capture import Capture, Need, StoredCapture
from sitegauge.model.response import Response
from sitegauge.model.rule import EarlierDay, Evidence
from sitegauge.page.page import Page
from tests.sites.server import Reply, redirect

PAGE = "<!doctype html><title>Home</title>"
FORBIDDING = "User-agent: *\nDisallow: /\n"


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setitem(vars(ROBOTS_TXT), "wait_seconds", 10)  # a busy machine must not make an answer late


def scan(url, browser=False):
    return sitegauge.scan(url, metrics=["indexability"], browser=browser)


@pytest.mark.parametrize(
    ("markup", "headers", "robots_txt", "told"),
    [
        ("<meta name=ROBOTS content='NoIndex,follow'>", {}, None, "tells Google and Bing not"),
        ("<meta name=googlebot content=none>", {}, None, "tells Google not"),
        ("", {"X-Robots-Tag": "otherbot: nofollow, bingbot: noindex"}, None, "tells Bing not to index it, in its X-"),
        ("", {}, FORBIDDING, "forbids Google and Bing"),
        ("", {}, "\ufeffUser-agent: Googlebot\nDisallow: /sh", "forbids Google to"),
        ("<link rel=canonical href=//staging.test/>", {}, None, "another site: http://staging.test/"),
        ("", {"Link": '<https://other.test/>; rel="canonical"'}, None, "another site"),
        ("<meta name=robots content='max-image-preview: none, nofollow'>", {}, None, None),
        ("<meta name=googlebot-news content=noindex>", {"X-Robots-Tag": "gptbot: noindex"}, None, None),
        ("<link rel=canonical href=/other><p><link rel=canonical href=//other.test/>", {}, None, None),
        ("", {}, "User-agent: Googlebot-Image\nUser-agent: GPTBot\nUser-agent: sitegauge\nDisallow: /", None),
        ("", {}, f"{FORBIDDING}User-agent: googlebot\nUser-agent: bingbot\nAllow: /", None),
    ],
)
def test_what_keeps_a_page_out(serve, markup, headers, robots_txt, told):
    report = scan(serve({"/shop": Reply(PAGE + markup, headers=headers), "/robots.txt": robots_txt}).url("/shop"))
    assert report.metrics["indexability"].value["disallowed_by_robots_txt"] is not None
    assert [(told in each.message, each.severity) for each in report.findings] == ([(True, "warning")] if told else [])


@pytest.mark.parametrize(
    "markup",
    [
        "<script>document.head.innerHTML += '<meta name=robots content=noindex>'</script>",
        "<meta name=robots content=noindex><script>document.querySelector('meta').remove()</script>",
    ],
)
def test_a_script_can_add_noindex_but_not_remove_it(serve, markup):
    assert [each.subject for each in scan(serve({"/": PAGE + markup}).url(), browser=True).findings] == ["noindex"]


def test_the_file_of_the_final_address_counts(serve):
    open_site, closed_site = serve({"/": PAGE}), serve({"/": PAGE, "/robots.txt": FORBIDDING})
    assert not scan(serve({"/": redirect(open_site.url()), "/robots.txt": FORBIDDING}).url()).findings
    assert scan(serve({"/": redirect(closed_site.url())}).url()).findings


@pytest.mark.parametrize(
    "reply", [Reply(FORBIDDING, 503), Reply(status=403), Reply(FORBIDDING * 200_000), Reply(FORBIDDING, delay=600)]
)
def test_a_file_that_cannot_be_read_says_nothing(serve, monkeypatch, reply):
    monkeypatch.setitem(vars(ROBOTS_TXT), "wait_seconds", 0.1 if reply.delay else 10)
    report = scan(serve({"/": PAGE, "/robots.txt": reply}).url())
    assert report.metrics["indexability"].value["disallowed_by_robots_txt"] is None
    assert not report.findings


def day(markup="", disallowed=()):
    parts = {} if disallowed is None else {"robots_txt": {"disallowed_for": list(disallowed)}}
    return measure(Page(Capture(Response("https://a.test/", 200, body=markup.encode()), parts=parts)))


def judged(today, *earlier, still_open=()):
    days = [EarlierDay("", summarize(value), lambda: None) for value in earlier]
    evidence = Evidence(today, "https://a.test/", "https://a.test/", "", earlier=lambda: days)
    return check_indexability(replace(evidence, open={each.subject: each for each in still_open}))


def test_it_is_an_error_if_the_page_was_indexable_and_stays_one():
    hidden = day("<meta name=robots content=noindex>", None)
    [error] = judged(hidden, day(disallowed=None))
    assert error.severity == "error"
    assert judged(hidden, hidden, still_open=[error]) == [error]
    assert judged(hidden, hidden)[0].severity == "warning"
    assert judged(day(disallowed=None), still_open=[error]) == []


def test_days_without_the_file_are_no_evidence():
    unread, forbidden = day(disallowed=None), day(disallowed=["Google"])
    assert judged(forbidden, unread)[0].severity == "warning"
    [error] = judged(forbidden, unread, day())
    assert error.severity == "error"
    assert judged(unread, still_open=[error]) is None
    assert judged(day(), still_open=[error]) == []


def test_a_capture_from_before_the_gatherer_can_be_replayed():
    assert can_serve(StoredCapture(Capture(Response("https://a.test/", 200)), Need.DOCUMENT), METRIC)
