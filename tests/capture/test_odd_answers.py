"""Where libcurl and Chromium disagree about an answer, Chromium is right."""

import gzip
from random import Random

import pytest
from playwright.sync_api import sync_playwright

import sitegauge
from sitegauge.capture.browser.executable import browser_candidates
from sitegauge.capture.failures import UnreadableAnswer
from sitegauge.capture.guard import AddressPolicy
from sitegauge.capture.http.client import HttpClient
from sitegauge.capture.http.transfer import Fetch
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.settings import Settings
from tests.capture.odd_answers import PARTS, answer, page
from tests.sites.raw import RawSite

POLICY = AddressPolicy().with_host("127.0.0.1")
READ_ALL = (
    "paths => Promise.all(paths.map(path => fetch(path).then(async r => [r.status, await r.text()]).catch(() => null)))"
)

# libcurl has no option to read these. A check must then say `unverified`, whatever Chromium makes of them.
BEYOND_LIBCURL = {
    *("zstd", "zstd, then a comment", "chunk sizes with many zeros", "chunk sizes with 0x"),
    *("HTTP/1.1  200  OK", "HTTP/1.2 200 OK", "HTTP/1.2 404 No", "HTTP/1 200 OK", "HTTP 200 OK", "HTTP/1.1"),
    *("HTTP/1.1 OK", "\r\nHTTP/1.1 200 OK", " HTTP/1.1 200 OK", "\xef\xbb\xbfHTTP/1.1 200 OK", "\r\nHTTP/1.1 404 No"),
    *("a warning\r\nHTTP/1.1 200 OK", "ICY 200 OK", "no colon", "second status line", "bare carriage return"),
    *("two carriage returns", "120 KB in one", "300 KB in one", "6,000 of them"),
}
ONLY_LIBCURL_READS = {"zlib as gzip"}


def verdict_of(failure):
    assert not failure.message.endswith(": ")
    return "unverified" if isinstance(failure, UnreadableAnswer) or failure.code is ErrorCode.TOO_LARGE else None


def ours(url):
    with HttpClient(POLICY, 20) as client:
        try:
            response = client.get(Fetch(url))
        except Failure as failure:
            return verdict_of(failure)
    return [response.status, response.body.decode(errors="replace")]


@pytest.fixture(scope="module")
def readings():
    """Gives what Chromium and we make of each case."""

    def read(cases):
        random = Random(1)
        answers = {f"/{number}": answer(page(random), **case) for number, case in enumerate(cases)}
        with RawSite({**answers, "/": answer(b"<p>")}) as site:
            tab.goto(site.url())
            shown = tab.evaluate(READ_ALL, list(answers))
            return list(zip(cases, shown, [ours(site.url(path)) for path in answers], strict=True))

    with sync_playwright() as playwright:
        program = browser_candidates(Settings.from_environment().chromium)[0]
        tab = playwright.chromium.launch(executable_path=program).new_page()
        yield read


def test_each_oddity_is_read_as_chromium_reads_it(readings):
    results = readings([{part: name} for part, names in PARTS.items() for name in names])
    differing = {name: own for case, shown, own in results for name in case.values() if own != shown}
    assert differing.keys() == BEYOND_LIBCURL | ONLY_LIBCURL_READS
    assert {differing[name] for name in BEYOND_LIBCURL} == {"unverified"}


def test_no_mixture_that_chromium_shows_is_called_broken_or_read_differently(readings):
    random = Random(2)
    readable = {part: sorted(names.keys() - BEYOND_LIBCURL) for part, names in PARTS.items()}
    # Under another version than 1.1, Chromium shows the sizes of chunks as text, and libcurl does not.
    readable["status"] = [line for line in readable["status"] if "1.1" in line]
    results = readings([{part: random.choice(names) for part, names in readable.items()} for _ in range(400)])
    shown = [(case, theirs, own) for case, theirs, own in results if theirs]
    assert [case for case, theirs, own in shown if own not in (theirs, "unverified")] == []
    assert sum(own == theirs for _, theirs, own in shown) > 150


def test_a_body_that_we_decompress_ourselves_has_the_same_limit():
    head = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: binary\r\nContent-Encoding: gzip\r\n\r\n"
    site = RawSite({"/": head + gzip.compress(bytes(1_000_000))})
    with site, HttpClient(POLICY, 20) as client, pytest.raises(Failure) as failed:
        client.get(Fetch(site.url(), max_bytes=10_000))
    assert failed.value.code is ErrorCode.TOO_LARGE


@pytest.mark.parametrize("encoding", ["gzip, then a comment", "gzip without its trailer"])
def test_the_usual_oddities_cost_no_second_request(encoding):
    with RawSite({"/": answer(page(Random(1)), encoding)}) as site:
        assert sitegauge.scan(site.url(), "page", browser=False).metrics["page"].value["title"] == "Home"
    assert site.paths.count("/") == 1
