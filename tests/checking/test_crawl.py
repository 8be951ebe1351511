"""How a check walks a site: depth, traps, robots.txt, sitemaps, previews, credentials and folders."""

import gzip
import threading
import uuid

import pytest

import sitegauge
from sitegauge import CrawlOptions
from sitegauge.checking import site_texts
from sitegauge.checking.crawler import hosts
from sitegauge.frontier import traps
from tests.checking.clock import PretendClock
from tests.sites.pages import IMAGE, html, links, sitemap
from tests.sites.server import Reply, Site, redirect


@pytest.mark.parametrize(("depth", "broken"), [(0, "0"), (1, "01"), (-1, "012")])
def test_depth_counts_the_pages_whose_references_are_checked(serve, found, depth, broken):
    site = serve({"/": links("a", "gone0"), "/a": links("b", "gone1"), "/b": links("gone2")})
    assert found(site, depth) == [("http-error", f"/gone{number}") for number in broken]


def test_a_slow_page_makes_nothing_seem_deeper(serve, found):
    routes = {"/": links("slow", "a"), "/slow": Reply(links("c"), delay=0.2), "/a": links("b"), "/b": links("c")}
    assert found(serve({**routes, "/c": links("gone")}), 2) == [("http-error", "/gone")]


def test_a_redirect_and_a_style_sheet_add_no_depth(serve, found):
    routes = {"/": redirect("/en"), "/en": html("<link rel=stylesheet href=s.css>"), "/s.css": "a{b:url(gone)}"}
    assert found(serve(routes), 0) == [("http-error", "/gone")]


def next_page(seen):
    return links(f"?page={int(seen.path.partition('=')[2] or 0) + 1}")


TRAPS = {
    "a folder below itself": lambda _: links("t/", title="Same"),
    "several folders": lambda _: links("t/", "u/", "v/", title="Same"),
    "a growing query": lambda seen: links(f"{seen.path}{'&' if '?' in seen.path else '?'}a=b", title="Same"),
    "a counter": next_page,
    "session ids": lambda _: links(f"?session=s{uuid.uuid4().hex}", f"?session=s{uuid.uuid4().hex}"),
}


@pytest.mark.parametrize("page", TRAPS.values(), ids=TRAPS)
def test_a_trap_ends(serve, monkeypatch, page):
    monkeypatch.setattr(traps, "SERIES_LENGTH", 30)
    site = serve({"/": links("t/"), "*": lambda seen: page(seen) if seen.path.startswith("/t/") else None})
    result = sitegauge.check(site.url())
    assert {finding.rule for finding in result.findings} - {"duplicate-title"} == {"crawl-trap"}
    assert result.ok
    assert len(site.paths) < 250


def test_a_trap_on_a_site_that_answers_everything_is_only_a_trap(serve, found):
    assert found(serve({"/": links("t/"), "*": links("t/")})) == [("crawl-trap", "/t/t/t/t/t/")]


def test_a_long_series_with_an_end_is_no_trap(serve, found, monkeypatch):
    monkeypatch.setattr(traps, "SERIES_LENGTH", 10)
    site = serve({"/": links("p0"), **{f"/p{n}": links(f"p{n + 1}") for n in range(50)}})
    assert found(site) == [("http-error", "/p50")]


def test_robots_txt_is_obeyed_unless_the_site_is_ones_own(serve, found):
    robots = "User-agent: *\nDisallow: /private"
    other = serve({"/robots.txt": robots})
    site = serve({"/": links("private", other.url("/private")), "/robots.txt": robots})
    assert set(found(site)) == {("unverified", "/private"), ("unverified", other.url("/private"))}
    assert "/private" not in site.paths
    assert ("http-error", "/private") in found(site, options=CrawlOptions(ignore_robots=True))
    assert "/private" not in other.paths


def test_sitemaps_lead_to_pages_that_nothing_links_to(serve):
    site = serve({"/": links("linked"), "/linked": html(), "/lonely": links("lonely", "gone")})
    site.routes |= {
        "/robots.txt": f"Sitemap: {site.url('/all.xml')}",
        "/all.xml": sitemap(site.url("/a.xml.gz"), site.url("/bad.xml"), index=True),
        "/a.xml.gz": gzip.compress(sitemap(*map(site.url, ["/", "/linked", "/lonely", "/stale?a&amp;b"])).encode()),
        "/bad.xml": "<urlset><url>",
    }
    findings = sitegauge.check(site.url()).findings
    assert [(finding.rule, finding.url, *finding.found_on) for finding in findings] == [
        ("http-error", site.url("/gone"), (site.url("/lonely"), 3)),
        ("http-error", site.url("/stale?a&b"), (site.url("/a.xml.gz"), 5)),
        ("invalid-sitemap", site.url("/bad.xml"), (site.url("/all.xml"), 3)),
        ("sitemap-orphan", site.url("/lonely"), (site.url("/a.xml.gz"), 4)),
    ]


def test_the_usual_sitemap_is_tried_and_not_missed(serve, found):
    site = serve({"/": html()})
    assert (
        sitegauge.check(site.url(), rules={"statusCode": {}}).to_dict().items() >= {"urls": 1, "findings": []}.items()
    )
    for answer, expected in (
        (sitemap(site.url("/gone")), [("http-error", "/gone")]),
        (Reply(sitemap(site.url("/gone")), type="text/html"), [("http-error", "/gone")]),
        (Reply(links("gone"), type="text/html"), []),
        (Reply("", type="application/xml"), [("invalid-sitemap", "/sitemap.xml")]),
    ):
        site.routes["/sitemap.xml"] = answer
        assert found(site) == expected


def test_a_page_that_is_named_as_a_sitemap_is_reported_and_checked(serve, found):
    site = serve({"/": links("map"), "/map": links("gone")})
    site.routes["/robots.txt"] = f"Sitemap: {site.url('/map')}"
    assert found(site) == [("http-error", "/gone"), ("invalid-sitemap", "/map")]


def test_site_wide_warnings(serve, found):
    def page(head, title=None):
        return html(head, title)

    routes = {
        "/a": page("", "Twin"),
        "/b": page("", "Twin"),
        "/copy": page('<link rel=canonical href="/a">', "Twin"),
        "/hidden": Reply(page("", "Twin"), headers={"X-Robots-Tag": "noindex"}),
        "/c": page('<link rel=canonical href="/hidden">'),
        "/d": page('<link rel=canonical href="/gone">'),
        "/en": page('<link rel=alternate hreflang=de href="/de"><link rel=alternate hreflang=fr href="/fr">'),
        "/de": page('<link rel=alternate hreflang=en href="/en">'),
        "/fr": page(""),
        "/r1": redirect("/r2"),
        "/r2": redirect("/a"),
    }
    assert found(serve({"/": links(*routes), **routes})) == [
        ("http-error", "/gone"),
        ("bad-canonical", "/c"),
        ("bad-canonical", "/d"),
        ("duplicate-title", "/a"),
        ("hreflang-no-return", "/en"),
        ("redirect-chain", "/r1"),
    ]


def test_production_urls_are_checked_on_the_preview(serve, found):
    production = serve({"/new": html(), "/gone": html()})
    canonical = f'<link rel=canonical href="{production.url("/new")}">'
    site = serve({"/": links(production.url("/new"), production.url("/gone")), "/new": html(canonical)})
    rules = {"canonical": [{"url": f"({production.url()})new", "expected": "($1)new"}]}
    assert found(site, options=CrawlOptions(mapped={production.url(): None}), rules=rules) == [("http-error", "/gone")]
    assert production.paths == []


def test_credentials_stay_with_their_origin_and_out_of_the_result(serve):
    other = serve({"/": html()})
    site = serve({"/": links("out", other.url()), "/out": redirect(other.url("/gone"))})
    result = sitegauge.check(site.url().replace("//", "//me:secret@"))
    assert all("authorization" in seen.headers for seen in site.requests)
    assert "/gone" in other.paths
    assert not any("authorization" in seen.headers for seen in other.requests)
    assert "secret" not in f"{result.to_dict()}{result.report}"


def test_a_sign_in_form_does_not_pass_for_the_site(serve):
    form = "<form><input name=user><input type=password autocomplete=current-password><button>Log in</button></form>"
    site = serve({"/": redirect("/login?next=1"), "/login": html(form)})
    result = sitegauge.check(site.url().replace("//", "//me:wrong@"))
    assert not result.ok
    assert "sign-in form" in result.errors[0].message


def test_a_saved_session_follows_no_log_out_link(serve, found, tmp_path):
    session = tmp_path / "session.json"
    session.write_text('{"cookies": [{"name": "a", "value": "b", "domain": "127.0.0.1", "path": "/"}]}')
    site = serve({"/": links("account/log-out", "blogout")})
    options = CrawlOptions(sign_in=sitegauge.SignIn(session=session))
    assert found(site, options=options) == [("http-error", "/blogout"), ("left-alone", "/account/log-out")]


def test_a_start_url_that_leads_to_another_site_fails(serve, found, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.2")
    other = serve({"/": links("gone")}, host="127.0.0.2")
    assert found(serve({"/": redirect(other.url(), 302)})) == [("incomplete", "/")]
    assert found(serve({"/": redirect(other.url(), 301)})) == [("http-error", other.url("/gone"))]


def test_other_hosts_get_fewer_requests_at_once(serve, found, monkeypatch):
    def meeting(parties):
        """Routes that answer only when that many of them are requested at once."""
        barrier = threading.Barrier(parties, timeout=20)
        return {f"/{number}": lambda _: (barrier.wait(), IMAGE)[1] for number in range(2 * parties)}

    def take_and_count(host, now, take=hosts.Host.take):
        fetch = take(host, now)
        (own if host.own else foreign).append(host.running)
        return fetch

    own, foreign = [], []
    monkeypatch.setattr(hosts.Host, "take", take_and_count)
    monkeypatch.setattr(hosts, "FOREIGN_INTERVAL", 0)
    other, routes = serve(meeting(2)), meeting(5)
    site = serve({"/": links(*routes, *map(other.url, other.routes)), **routes})
    assert found(site, options=CrawlOptions(concurrency=5)) == []
    assert (max(own), max(foreign)) == (5, 2)


def test_a_run_that_checks_no_page_fails(serve, found):
    with Site() as stopped:
        url = stopped.url()
    down = sitegauge.check(url, rules={"statusCode": {}})
    assert (down.complete, [finding.rule for finding in down.findings]) == (False, ["unable-to-retrieve"])
    assert found(serve({"/": IMAGE})) == [("incomplete", "/")]
    closed = serve({"/": html(), "/robots.txt": "User-agent: *\nDisallow: /"})
    assert found(closed) == [("incomplete", "/"), ("unverified", "/")]


@pytest.mark.parametrize("limit", [{"max_urls": 5}, {"time_limit": 0.3}])
def test_a_limit_keeps_what_was_found(serve, limit):
    slow = {f"/{number}": Reply(html(), delay=0.05) for number in range(40)}
    site = serve({"/": links("gone", *slow), **slow})
    result = sitegauge.check(site.url(), options=CrawlOptions(concurrency=1, **limit))
    assert (result.complete, [finding.rule for finding in result.errors]) == (False, ["http-error", "incomplete"])


def test_lines_are_found_in_sources_that_left_memory(serve, monkeypatch):
    monkeypatch.setattr(site_texts, "MEMORY_BYTES", 0)
    site = serve({"/": links("a"), "/a": links("/", "gone")})
    assert sitegauge.check(site.url()).findings[0].found_on == ((site.url("/a"), 3),)


def build(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_a_folder_is_checked_without_a_server(tmp_path):
    (tmp_path / "outside.html").write_text(html())
    files = {
        "index.html": links("docs", "/docs/a b.html#x", "docs/A B.html", "..%2Foutside.html", "about"),
        "docs/index.html": links("../index.html"),
        "docs/a b.html": html("<p id=x>"),
        "about.html": html(),
        "unlinked é.html": links("gone"),
    }
    result = sitegauge.check(build(tmp_path / "site", files))
    paths = [finding.url.partition(".invalid")[2] for finding in result.findings]
    assert paths == ["/..%2Foutside.html", "/about", "/docs/A%20B.html", "/gone"]
    assert f"{tmp_path}/site/unlinked é.html:2" in str(result)
    assert len(sitegauge.check(tmp_path / "site", options=CrawlOptions(clean_urls=True)).findings) == 3


def test_a_folder_is_published_at_its_base_url(tmp_path):
    folder = build(tmp_path, {"a.html": links("https://shop.test/v2/gone", "/v2/a.html", "/elsewhere")})
    result = sitegauge.check(folder, options=CrawlOptions(base_url="https://shop.test/v2", external=False))
    assert [finding.url for finding in result.findings] == ["https://shop.test/v2/gone"]


def test_an_empty_folder_fails(tmp_path):
    assert not sitegauge.check(tmp_path).ok


def test_the_crawl_delay_is_kept(serve, found, monkeypatch):
    clock = PretendClock(monkeypatch)
    site = serve({"/": links("a"), "/a": html(), "/robots.txt": "User-agent: *\nCrawl-delay: 3"})
    assert found(site) == []
    assert clock.now >= 3 * (len(site.paths) - 2) >= 6
