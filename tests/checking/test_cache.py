"""--cache saves requests to other sites, and changes no finding."""

import json
from pathlib import Path

import pytest

import sitegauge
from tests.sites.pages import IMAGE, html, links
from tests.sites.server import Reply, redirect

CACHE = Path("links.json")


@pytest.fixture
def other(serve):
    return serve({"/page": html("<p id=here>"), "/moved": redirect("/page"), "/broken": redirect("/gone")})


@pytest.fixture
def check(serve, other):
    """`check(*paths)` checks a page that links to these on the other site, and gives its findings and the requests."""
    site = serve()

    def findings_and_requests(*paths, markup="", **options):
        site.routes["/"] = links(*map(other.url, paths)) + markup
        other.requests.clear()
        result = sitegauge.check(site.url(), options=sitegauge.CrawlOptions(cache=CACHE, **options))
        return [finding.rule for finding in result.findings], sorted(other.loaded_paths)

    return findings_and_requests


def test_only_successes_on_other_sites_are_kept(check, other):
    assert check("/moved#here", "/broken") == (["http-error"], ["/broken", "/gone", "/gone", "/moved", "/page"])
    assert list(json.loads(CACHE.read_text())["links"]) == [other.url("/moved"), other.url("/page")]
    assert check("/moved#here", "/broken") == (["http-error"], ["/broken", "/gone", "/gone"])


def test_an_anchor_that_the_cache_lacks_is_asked_of_the_page(check, other):
    check("/moved")
    assert check("/moved#here") == ([], [])
    assert check("/moved#new") == (["missing-fragment"], ["/moved", "/page"])
    other.routes["/page"] = html("<p id=new>")
    assert check("/moved#new") == ([], ["/moved", "/page"])
    assert check("/moved#new") == ([], [])


def test_a_wrong_type_is_not_reported_from_the_cache(check, other):
    image = f"<img src={other.url('/page')}>"
    assert check(markup=image)[0] == ["wrong-content-type"]
    other.routes["/page"] = IMAGE
    assert check(markup=image) == ([], ["/page"])


def test_an_entry_expires_however_often_it_is_used(check, other):
    check("/page")
    saved = json.loads(CACHE.read_text())
    saved["links"][other.url("/page")]["checked"] -= 2 * 3600
    CACHE.write_text(json.dumps(saved))
    other.routes["/page"] = Reply(status=404)
    assert check("/page") == ([], [])
    assert check("/page", cache_hours=1) == (["http-error"], ["/page", "/page"])
    assert check("/page") == (["http-error"], ["/page", "/page"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("}}}}", ""),
        ('"version": 1', '"version": 2'),
        ('"links": {', '"links": 3, "x": {'),
        ('"status": 200', '"status": "200"'),
        ('"status": 200', '"status": 404'),
        ('"status": 200', '"status": 200, "location": "file:///x"'),
        ('"status": 200', '"status": 200, "ok": 1'),
        ('"checked": ', '"checked": 9'),
        ("{", "[" * 5000),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_file_is_ignored_and_replaced(check, old, new):
    check("/page")
    assert old in CACHE.read_text()
    CACHE.write_text(CACHE.read_text().replace(old, new))
    assert check("/page") == ([], ["/page"])
    assert check("/page") == ([], [])


def test_a_signed_url_and_a_mapped_preview_are_not_kept(check, other):
    check("/page?token=abcdef")
    check("/page", mapped={"https://live.test": other.url()})
    assert json.loads(CACHE.read_text())["links"] == {}
