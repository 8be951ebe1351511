"""An error means that a visitor would meet it: in a check, a served scan and the dashboard's link check alike."""

from random import Random

import pytest

import sitegauge
from sitegauge.capture.deadline import Deadline
from sitegauge.capture.guard import AddressPolicy
from sitegauge.checking.crawler.link_list import check_links
from tests.capture.odd_answers import answer, page
from tests.metrics.test_certificate import root, without_intermediate  # noqa: F401 - a fixture
from tests.sites.authority import Issued
from tests.sites.pages import IMAGE, html, in_turn, links, sitemap
from tests.sites.raw import RawSite
from tests.sites.server import Reply, redirect

POLICY = AddressPolicy().with_host("127.0.0.1")
WORKS = ([], "ok", True)
TEXT = f"<p>{'A page with something to read. ' * 10}</p>"


def state_of(url, **options):
    return check_links([url], POLICY, Deadline(30), **options)[0]


def told(site, **options):
    findings = sitegauge.check(site.url(), options=sitegauge.CrawlOptions(**options)).findings
    return [(finding.rule, finding.severity) for finding in findings]


@pytest.fixture
def verdicts(serve):
    """Gives what a check of a page that links to the URL, a served scan and a link check say of it."""

    def judge(url):
        scanned = sitegauge.scan(url, "page", browser=False).metrics["page"].status
        return told(serve({"/": links(url)})), scanned, state_of(url).reachable

    return judge


def for_browsers(reply, refusal):
    return lambda seen: refusal if "sitegauge" in seen.headers["user-agent"] else reply


@pytest.mark.parametrize(
    "oddity",
    [
        {"encoding": "gzip, then a newline"},
        {"encoding": "gzip without its trailer, then a comment"},
        {"framing": "negative length"},
        {"status": "http/1.1 200 ok"},
    ],
    ids=str,
)
def test_a_careless_answer_is_the_page(verdicts, oddity):
    with RawSite({"/": answer(page(Random(1)), **oddity)}) as other:
        assert verdicts(other.url()) == WORKS


def test_an_answer_that_only_a_browser_can_read_is_unverified(verdicts):
    with RawSite({"/": answer(page(Random(1)), header="no colon")}) as other:
        assert verdicts(other.url()) == ([("unverified", "warning")], "failed", None)


def test_an_answer_that_no_browser_can_read_is_an_error(verdicts):
    with RawSite({"/": answer(page(Random(1)), "plain as gzip")}) as other:
        assert verdicts(other.url()) == ([("unable-to-retrieve", "error")], "failed", False)


def test_a_missing_intermediate_certificate(serve, root, verdicts):  # noqa: F811
    middle = Issued("Middle", root)
    other, _ = without_intermediate(serve, middle, middle.der)
    assert verdicts(other.url()) == ([("incomplete-chain", "warning")], "ok", True)


@pytest.mark.parametrize("status", [401, 402, 421, 451, 498, 501])
def test_a_host_that_serves_only_browsers(serve, verdicts, status):
    other = serve({"*": for_browsers(html(), Reply("", status))})
    assert verdicts(other.url()) == WORKS
    assert told(other) == []


def test_a_host_that_drops_our_connections_still_has_its_robots_txt_obeyed(verdicts):
    def only_browsers(body):
        return lambda head: b"" if b"sitegauge" in head else answer(body)

    robots = only_browsers(b"User-agent: *\nDisallow: /private")
    with RawSite({"/": only_browsers(html().encode()), "/robots.txt": robots}) as other:
        assert verdicts(other.url()) == WORKS
        assert state_of(other.url("/private")).reachable is None


@pytest.mark.parametrize("status", [404, 500, 503])
def test_another_site_is_not_believed_until_a_browser_gets_the_same(serve, status):
    other = serve({"/": for_browsers(html(), Reply("", status)), "/broken": Reply("", status)})
    assert told(serve({"/": links(other.url())})) == []
    assert [state_of(other.url(path)).reachable for path in ("/", "/broken")] == [True, False]


def test_a_served_scan_reads_a_sheet_from_a_host_that_serves_only_browsers(serve):
    other = serve({"/a.css": for_browsers("p { color: red }", Reply("", 451))})
    site = serve({"/": html(f'<link rel=stylesheet href="{other.url("/a.css")}"><p>Hello')})
    assert not sitegauge.scan(site.url(), "css", browser=False).metrics["css"].incomplete


@pytest.mark.parametrize("viewer", [html(), redirect("/viewer")], ids=["at once", "by a redirect"])
@pytest.mark.parametrize("linked_first", [False, True])
def test_an_image_is_asked_for_as_an_image(serve, viewer, linked_first):
    other = serve({"/old": redirect("/i"), "/viewer": html()})
    other.routes["/i"] = lambda seen: viewer if "text/html" in seen.headers["accept"] else IMAGE
    for url in map(other.url, ["/i", "/old"]):
        start = links("/next", *[url] * linked_first)
        assert told(serve({"/": start, "/next": html(f'<img src="{url}">')})) == []


def test_a_page_that_is_linked_first_and_then_used_as_an_image_is_still_wrong(serve):
    site = serve({"/": links("/old"), "/old": redirect("/doc"), "/doc": html('<img src="/old">')})
    assert told(site) == [("wrong-content-type", "error")]


ANALYTICS = "<script>window.visits = 1</script>"
FRAGMENTS = {
    "a route": ("narrow/stream/12", TEXT + ANALYTICS, "unverified"),
    "a state": ("map=5/51.5/-0.1", TEXT + ANALYTICS, "unverified"),
    "an app": ("inbox", "<div id=root></div>Loading" + ANALYTICS, "unverified"),
    "an inline script's id": ("made", TEXT + "<script>document.body.id = 'made'</script>", "unverified"),
    "markup in a script": ("made", TEXT + r'<script>document.write("<p id=\"made\">")</script>', "unverified"),
    "a numbered id": ("row-3", TEXT + "<script>row.setAttribute('id', 'row-' + n)</script>", "unverified"),
    "a file's id": ("from-file", TEXT + "<script src=/a.js></script>", "unverified"),
    "a heading": ("getting-started", TEXT + "<h2>Getting started</h2>" + ANALYTICS, "unverified"),
    "a static page": ("gone", TEXT, "missing-fragment"),
    "a static page with a route": ("narrow/stream/12", TEXT, "missing-fragment"),
    "a static page with a heading": ("start", "<h2>Start</h2>", "missing-fragment"),
    "a static page with analytics": ("gone", TEXT + ANALYTICS, "missing-fragment"),
    "a static page with data": ("a=b", '<script type="application/ld+json">{}</script>', "missing-fragment"),
}


@pytest.mark.parametrize("is_own", [True, False], ids=["own", "other"])
@pytest.mark.parametrize(("fragment", "markup", "rule"), FRAGMENTS.values(), ids=FRAGMENTS)
def test_fragments_that_a_script_may_handle(serve, is_own, fragment, markup, rule):
    target = serve({"/doc": html(markup), "/a.js": "document.body.id = `from-file`"})
    site = target if is_own else serve()
    site.routes["/"] = links(target.url(f"/doc#{fragment}"))
    assert told(site) == [(rule, "warning" if rule == "unverified" else "error")]


def test_the_fragment_of_a_redirect_wins(serve, found):
    moves = {"/old": redirect("/new#part"), "/bad": redirect("/new#gone"), "/new": html("<p id=part><p id=kept>")}
    site = serve({"/": links("/old#legacy", "/bad#kept"), **moves})
    [finding] = sitegauge.check(site.url()).findings
    assert (finding.rule, finding.url) == ("missing-fragment", site.url("/bad#kept"))
    assert "/new#gone" in finding.message


@pytest.mark.parametrize("title", ["Page Not Found", "404 | Shop", "Shop - Page not found"])
def test_a_fragment_on_another_sites_not_found_page(serve, title):
    other = serve({"/doc": html(TEXT, title)})
    assert told(serve({"/": links(other.url("/doc#part"))})) == [("soft-404", "warning")]


def test_a_link_without_href_is_a_warning_unless_the_user_says_otherwise(serve):
    site = serve({"/": html("<a aria-current=page>Home</a>")})
    assert told(site) == [("missing-attribute", "warning")]
    assert told(site, severities={"missing-attribute": "error"}) == [("missing-attribute", "error")]


@pytest.mark.parametrize(
    "markup",
    [
        '<img data-src="URL">',
        '<img src="" data-lazy-src="URL">',
        '<img src="data:," data-srcset="URL 2x">',
        '<iframe data-src="URL"></iframe>',
    ],
)
def test_a_lazy_address_is_checked(serve, found, markup):
    site = serve({"/": html(markup.replace("URL", "/a.png") + markup.replace("URL", "/gone.png")), "/a.png": IMAGE})
    assert found(site) == [("http-error", "/gone.png")]


def test_what_a_script_fills_in_is_no_fault(serve):
    markup = '<img :src="photo"><img data-src="/{width}.png"><script type=text/plain data-src=/a.js></script>'
    assert told(serve({"/": html(markup)})) == []


@pytest.mark.parametrize("index", [True, False])
def test_sitemap_entries_without_an_address(serve, found, index):
    site = serve({"/": html()})
    site.routes["/sitemap.xml"] = sitemap(site.url("/gone"), "", index=index).replace("<loc></loc>", site.url("/b"))
    assert found(site) == [("http-error", "/gone"), ("invalid-sitemap", "/sitemap.xml")]


def test_robots_txt_with_a_server_error(serve):
    other = serve({"/": html(), "/robots.txt": Reply("", 500)})
    assert told(serve({"/": links(other.url())})) == [("unverified", "warning")]
    assert state_of(other.url()).reachable is None
    assert other.loaded_paths == []
    assert told(other) == [("invalid-robots-txt", "warning")]


def test_robots_txt_is_asked_again_before_a_host_is_left_alone(serve):
    other = serve({"/robots.txt": in_turn(Reply("", 502), "User-agent: *\nDisallow: /b"), "*": html()})
    states = check_links([other.url("/a"), other.url("/b")], POLICY, Deadline(30))
    assert [state.reachable for state in states] == [True, None]


def test_a_slow_link_is_not_broken(serve):
    other = serve({"/": Reply(delay=30)})
    assert state_of(other.url(), page=other.url(), timeout=0.3).reachable is None
    assert told(serve({"/": links(other.url())}), timeout=1) == [("unverified", "warning")]
