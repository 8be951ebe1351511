"""The built-in rules, on the kinds of link that checkers get wrong."""

import pytest

import sitegauge
from tests.checking.clock import PretendClock
from tests.sites.pages import IMAGE, html, in_turn, links
from tests.sites.server import Reply, Site, redirect

X = '<a href="x">'
DOC = {"/doc": html('<p id="café"><a name="old"></a>')}
GONE = [("http-error", "/gone")]


def after_cookie(location):
    return lambda seen: html() if "cookie" in seen.headers else redirect(location, headers={"Set-Cookie": "a=1"})


def ever_further(seen):
    return redirect(f"/x?{len(seen.path) * 'n'}")


CASES = {
    "HEAD is refused": (X, {"/x": lambda seen: Reply(html(), 404 if seen.method == "HEAD" else 200)}, []),
    "bot challenge": (X, {"/x": Reply("", 403, {"cf-mitigated": "challenge"})}, [("unverified", "/x")]),
    "challenge with 200": (X, {"/x": html('<script id="anubis_challenge">1</script>')}, [("unverified", "/x")]),
    "rate limit for ever": (X, {"/x": Reply("", 429)}, [("unverified", "/x")]),
    "passing 502": (X, {"/x": in_turn(Reply("", 502), html())}, []),
    "lasting 503": (X, {"/x": Reply("", 503)}, [("http-error", "/x")]),
    "cookie by redirect": (X, {"/x": after_cookie("/x")}, []),
    "cookie by a detour": (X, {"/x": after_cookie("/y"), "/y": redirect("/x")}, []),
    "redirect to itself": (X, {"/x": redirect("/x")}, [("unable-to-retrieve", "/x")]),
    "redirect in a circle": (X, {"/x": redirect("/y"), "/y": redirect("/x")}, [("unable-to-retrieve", "/x")]),
    "redirect ever further": (X, {"/x": ever_further}, [("unable-to-retrieve", "/x")]),
    "redirect to nothing": (X, {"/x": redirect("/gone")}, [("http-error", "/x")]),
    "redirect without location": (X, {"/x": Reply("", 301)}, [("unable-to-retrieve", "/x")]),
    "redirect to mail": (X, {"/x": redirect("mailto:a@example.com")}, []),
    "long header": (X, {"/x": Reply(html(), headers={"X-Long": "a" * 20_000})}, []),
    "many headers": (X, {"/x": Reply(html(), headers={f"X-{n}": "a" for n in range(150)})}, []),
    "endless download": (X, {"/x": Reply(iter(lambda: b"0" * 65_536, None), type="video/mp4")}, []),
    "base": ('<base href="/s/">' + X, {"/s/x": html()}, []),
    "fragment under a base": ('<base href="/doc"><a id="a" href="#a">', DOC, [("missing-fragment", "/doc#a")]),
    "base after redirect": ('<a href="d">', {"/d": redirect("/d/"), "/d/": html(X), "/d/x": html()}, []),
    "comma in srcset": ('<img src="ok" srcset="w_1,h_2.png 1x, ok 2x">', {"/ok": IMAGE, "/w_1,h_2.png": IMAGE}, []),
    "picture": ('<picture><source srcset="gone 2x"><img src="ok"></picture>', {"/ok": IMAGE}, GONE),
    "top and text": ('<a href="doc#top"><a href="doc#"><a href="doc#:~:text=hi"><a href="doc#/route">', DOC, []),
    "encoded fragment": ('<a href="doc#caf%C3%A9"><a href="doc#café"><a href="doc#old">', DOC, []),
    "case of a fragment": ('<a href="doc#OLD">', DOC, [("missing-fragment", "/doc#OLD")]),
    "own fragment": ('<a id="a" href="#a"><a href="#b">', {}, [("missing-fragment", "/#b")]),
    "fragment past a redirect": (
        '<a href="x#old"><a href="x#no">',
        {"/x": redirect("/doc"), **DOC},
        [("missing-fragment", "/x#no")],
    ),
    "fragment past a refresh": ('<a href="x#old">', {"/x": '<meta http-equiv=refresh content="0;url=doc">', **DOC}, []),
    "fragment of a PDF": ('<a href="f.pdf#page=2">', {"/f.pdf": b"%PDF-1.7"}, []),
    "awkward spellings": (
        r'<a href="c%23.csv"><a href=" a b "><a href="sub\x">',
        {"/c%23.csv": "1", "/a%20b": html(), "/sub/x": html()},
        [],
    ),
    "style sheet": ('<link rel="stylesheet" href="s.css">', {"/s.css": "a{background:url(gone)}"}, GONE),
    "import": ('<style>@import "c/s.css";</style>', {"/c/s.css": "@import url(../gone);"}, GONE),
    "inline style": ("<p style=\"background: URL('gone')\">", {}, GONE),
    "refresh": ('<meta http-equiv="refresh" content="0; url=gone">', {}, GONE),
    "not markup": ("<!-- <a href=\"gone\"> --><script>s='<a href=\"gone\">'</script>", {}, []),
    "template": ('<template><a href="gone"></a></template>', {}, []),
    "shadow root": ('<p><template shadowrootmode="open"><a href="gone"></a></template>', {}, GONE),
    "code and nofollow": ('<pre><code><a href="gone" rel="nofollow">', {}, GONE),
    "noscript": ('<p><noscript><img src="gone"></noscript>', {}, GONE),
    "other schemes": ('<a href="mailto:a@b.c"><a href="javascript:x()"><img src="data:,">', {}, []),
    "page as image": ('<img src="doc">', DOC, [("wrong-content-type", "/doc")]),
    "page as script": ('<script src="a.js"></script>', {"/a.js": html()}, [("wrong-content-type", "/a.js")]),
    "mislabelled image": ('<img src="i">', {"/i": IMAGE.body}, []),
    "soft 404": ('<a href="missing"><a href="doc">', {"*": "Not found", **DOC}, [("soft-404", "/missing")]),
    "soft 404 that quotes": (X, {"*": lambda seen: html(f"Kein {seen.path}", "Huch")}, [("soft-404", "/x")]),
    "soft 404 by redirect": (X, {"*": redirect("/404"), "/404": html()}, [("soft-404", "/x")]),
    "invalid": ('<a href="http://[x">', {}, [("invalid-url", "/")]),
    "no href": ("<a>x</a>", {}, [("missing-attribute", "/")]),
    "no source": ("<img alt=x>", {}, [("missing-attribute", "/")]),
    "link without href": ("<link rel=icon>", {}, [("missing-attribute", "/")]),
    "anchors": ('<a name="a"></a><a id="b"></a><img srcset="i 1x">', {"/i": IMAGE}, []),
    "blank": ('<a href=" ">', {}, [("empty-attribute", "/")]),
    "empty script": ("<script> </script>", {}, [("empty-script", "/")]),
    "no title": (X, {"/x": "<svg><title>icon</title></svg>"}, [("missing-title", "/x")]),
    "skip class": ('<a class="b scrab-skip" href="gone"></a><img class=scrab-skip>', {}, []),
    "not the skip class": ('<a class="scrab-skipper" href="gone">', {}, GONE),
}  # fmt: skip


@pytest.mark.parametrize(("markup", "routes", "expected"), CASES.values(), ids=CASES)
def test_verdict(serve, found, markup, routes, expected):
    assert found(serve({"/": html(markup), **routes})) == expected


def test_retry_after_pauses_the_host(serve, found, monkeypatch):
    clock = PretendClock(monkeypatch)
    times = []

    def limited(_):
        times.append(clock.now)
        return Reply("", 429, {"Retry-After": "30"}) if len(times) == 1 else html()

    site = serve({"/": links("x", "y"), "/x": limited, "/y": limited})
    assert found(site, options=sitegauge.CrawlOptions(concurrency=1)) == []
    assert len(times) == 3
    assert times[1] - times[0] >= 30


def test_preconnect_is_not_requested(serve, found):
    site = serve({"/": html('<link rel="preconnect" href="gone">')})
    assert found(site) == []
    assert "/gone" not in site.paths


def test_a_page_in_another_encoding(serve, found):
    page = '<meta charset="windows-1252"><title>x</title><a href="café"><a href="q?é">'.encode("cp1252")
    assert found(serve({"/": page, "/caf%C3%A9": html(), "/q?%E9": html()})) == []


def test_an_app_that_serves_its_start_page_everywhere_has_no_soft_404(serve, found):
    assert "soft-404" not in dict(found(serve({"*": links("/about", title="App")})))


def test_every_kind_of_reference_is_found_with_its_line(serve):
    site = serve()
    markup = [
        '<area href="N">', '<img src="N">', '<img srcset="N 2x">', '<video src="N"></video>',
        '<video poster="N"></video>', '<audio src="N"></audio>', '<video><source src="N"></video>',
        '<video><track src="N"></video>', '<iframe src="N"></iframe>', '<embed src="N">', '<object data="N"></object>',
        '<input type=image src="N">', "<script src=N></script>", "<LINK REL=stylesheet HREF='N'>",
        '<link rel=canonical href="N">', '<link rel=alternate hreflang=de href="N">',
        '<link rel=preload as=image imagesrcset="N 1x">', f'<meta property="og:image" content="{site.url()}N">',
        '<meta http-equiv=refresh content="9; url=N">', "<style>a { background: url( N ) }</style>",
        "<p style=\"background: image-set('N' 1x)\">", '<svg><use href="N#icon"/></svg>',
        '<svg><image xlink:href="N"/></svg>', '<svg><a xlink:href="N"></a></svg>', '<a href="&#x2F;N"></a>',
        '<a title="a<b" href = "N"></a>',
    ]  # fmt: skip
    site.routes["/"] = html(
        "\r\n".join(text.replace("N", f"{line}").replace(f"LI{line}K", "LINK") for line, text in enumerate(markup, 2))
    )
    errors = sitegauge.check(site.url()).errors
    assert {error.url: error.found_on for error in errors} == {
        site.url(f"/{line}"): ((site.url(), line),) for line in range(2, len(markup) + 2)
    }


def test_one_finding_and_one_request_for_each_url(serve):
    decoys = '<!-- <a href="/gone"> -->\n<a class=scrab-skip href="/gone"></a> "/gone"\n<a href="/gone">'
    site = serve({"/": links("a", "b", "gone#x", "r"), "/a": html(decoys), "/b": links("/", "a"), "/r": redirect("/b")})
    [finding] = sitegauge.check(site.url()).findings
    assert finding.found_on == ((site.url(), 4), (site.url("/a"), 4))
    assert len(site.paths) == len(set(site.paths))


def test_markup_faults_have_each_line(serve):
    site = serve({"/": html('<a href="">a</a>\n<!-- <a href=""> -->\n<a href>b</a><a href="/">c</a>\n<img\nsrc="">')})
    findings = sitegauge.check(site.url()).findings
    assert [(each.severity, each.message, [line for _, line in each.found_on]) for each in findings] == [
        ("error", "<img> has an empty src", [5]),
        ("warning", "<a> has an empty href", [2, 4]),
    ]


def test_other_sites_are_checked_but_not_crawled(serve, found):
    other = serve(
        {
            "/": html('<p id=a><a href="/deeper">'),
            "/picky": lambda seen: Reply("", 403 if "sitegauge" in seen.headers["user-agent"] else 200),
        }
    )
    site = serve({"/": links(*map(other.url, ["/#a", "/#b", "/gone", "/picky"]))})
    assert found(site, options=sitegauge.CrawlOptions(external=False)) == []
    assert other.paths == []
    assert found(site) == [("http-error", other.url("/gone")), ("missing-fragment", other.url("/#b"))]
    assert "/deeper" not in other.paths


def test_a_private_address_is_not_contacted(serve, found):
    private = serve({"/": html()}, host="127.0.0.2")
    site = serve({"/": links(private.url(), "/x"), "/x": redirect(private.url())})
    assert found(site) == [("unverified", "/x"), ("unverified", private.url())]
    assert private.connections == 0


def test_links_without_an_answer(serve, found):
    with Site() as stopped:
        refused = stopped.url()
    site = serve({"/": links(refused, "slow"), "/slow": Reply(delay=30)})
    expected = {("unable-to-retrieve", refused), ("unable-to-retrieve", "/slow")}
    assert set(found(site, options=sitegauge.CrawlOptions(timeout=0.5))) == expected
    assert site.paths.count("/slow") == 2
