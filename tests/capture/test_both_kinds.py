"""What the served and the rendered capture must agree on."""

import gzip
import itertools
import json
import os
import socket
import ssl
import subprocess
import sys
import zlib
from base64 import b64encode

import pytest
import trustme

import sitegauge
from tests.sites.server import Reply, redirect

PAGE = "<!doctype html><title>Home</title><h1>Hello</h1>"


@pytest.fixture(params=[False, True], ids=["served", "rendered"])
def scan(request):
    return lambda url, metrics="page,headers", **options: sitegauge.scan(url, metrics, request.param, **options)


def title(report):
    assert report.metrics["page"].status == "ok", report.metrics["page"].error
    return report.metrics["page"].value["title"]


def code(report):
    assert report.metrics["page"].status == "failed", report.metrics["page"]
    return report.metrics["page"].error.code


@pytest.mark.parametrize("options", [["--no-browser"], []], ids=["served", "rendered"])
def test_a_name_that_never_resolves_holds_up_neither_the_scan_nor_the_exit(tmp_path, options):
    os.mkfifo(aliases := tmp_path / "aliases")  # glibc waits for ever to read it, before it asks any name server
    command = [sys.executable, "-m", "sitegauge", "scan", "http://silent", "-m", "page", "--timeout", "3", *options]
    ended = subprocess.run(command, env=os.environ | {"HOSTALIASES": str(aliases)}, capture_output=True, timeout=60)
    assert (ended.returncode, b"timeout" in ended.stdout) == (1, True)


def test_redirect_chain_and_repeated_headers(scan, serve):
    links = [("Link", "</a>; rel=next"), ("X-One", "1"), ("Link", "</b>; rel=prev")]
    site = serve({"/": redirect("/a", 301), "/a": redirect("b c", 307), "/b%20c": Reply(PAGE, headers=links)})
    report = scan(site.url())
    value = report.metrics["headers"].value
    assert report.final_url == site.url("/b%20c")
    assert [(step["url"], step["status"], step["location"]) for step in value["redirects"]] == [
        (site.url(), 301, site.url("/a")),
        (site.url("/a"), 307, site.url("/b%20c")),
    ]
    assert [text for name, text in value["headers"] if name == "link"] == ["</a>; rel=next", "</b>; rel=prev"]
    assert value["timings"]["first_byte_ms"] > 0
    assert site.paths == ["/", "/a", "/b%20c"]


def test_a_redirect_to_itself_that_sets_a_cookie_is_no_loop(scan, serve):
    site = serve({"/": lambda seen: PAGE if "cookie" in seen.headers else redirect("/", headers={"Set-Cookie": "a=1"})})
    assert title(scan(site.url())) == "Home"


def test_a_location_in_raw_utf8(scan, serve):
    site = serve({"/": redirect("/café".encode().decode("latin-1")), "/caf%C3%A9": PAGE})
    assert title(scan(site.url())) == "Home"


@pytest.mark.parametrize(
    "interstitial",
    [
        '<meta http-equiv="refresh" content="0; url=/home">',
        "<title>Wait</title><META HTTP-EQUIV=Refresh CONTENT=\"1;URL='/home'\">",
        Reply("<title>Wait</title>", headers={"Refresh": "0;url=/home"}),
    ],
)
def test_a_short_refresh_is_followed(scan, serve, interstitial):
    site = serve({"/": interstitial, "/home": PAGE})
    report = scan(site.url())
    assert title(report) == "Home"
    assert [(step["url"], step["kind"]) for step in report.metrics["headers"].value["redirects"]] == [
        (site.url(), "refresh")
    ]


@pytest.mark.parametrize(
    "markup",
    ['<meta http-equiv=refresh content="60; url=/x">', '<noscript><meta http-equiv=refresh content="0;/x"></noscript>'],
)
def test_other_refreshes_are_not(scan, serve, markup):
    assert title(scan(serve({"/": f"<title>Home</title>{markup}"}).url())) == "Home"


@pytest.mark.parametrize(
    ("encoding", "body"),
    [("gzip", gzip.compress(PAGE.encode())), ("deflate", zlib.compress(PAGE.encode())), ("utf-8", PAGE.encode())],
    ids=["gzip", "deflate", "made-up"],
)
def test_content_encodings(scan, serve, encoding, body):
    assert title(scan(serve({"/": Reply(body, headers={"Content-Encoding": encoding})}).url())) == "Home"


@pytest.mark.parametrize(
    ("content_type", "body", "expected"),
    [
        ("text/html; charset=ISO-8859-1", b"<title>\x80 caf\xe9</title>", "€ café"),
        ("text/html", "<meta charset=shift_jis><title>①日本</title>".encode("cp932"), "①日本"),
        ("text/html; charset=koi8-r", "<meta charset=utf-8><title>Привет</title>".encode("koi8-r"), "Привет"),
        ("text/html; charset=latin1", "<title>café</title>".encode("utf-8-sig"), "café"),
        ("text/html", "<title>café</title>".encode("utf-16"), "café"),
        ("text/html; charset=nonsense", "<meta charset=utf-8><title>café</title>".encode(), "café"),
        ("", b"<!doctype html><title>Sniffed</title>", "Sniffed"),
    ],
    ids=["latin1-is-1252", "meta", "header-over-meta", "bom-over-header", "utf-16", "unknown-label", "no-type"],
)
def test_character_encodings(scan, serve, content_type, body, expected):
    assert title(scan(serve({"/": Reply(body, type=content_type)}).url())) == expected


def test_we_name_ourselves_and_retry_once_as_a_browser(scan, serve):
    site = serve({"/": lambda seen: Reply("No", 403) if "sitegauge/" in seen.headers["user-agent"] else PAGE})
    report = scan(site.url())
    assert title(report) == "Home"
    assert report.metrics["headers"].value["user_agent"] == "browser"
    assert site.paths == ["/", "/"]


def test_a_site_that_hangs_up_on_our_name_is_retried_too(scan, serve):
    def picky(seen):
        if "sitegauge/" in seen.headers["user-agent"]:
            raise ConnectionAbortedError
        return PAGE

    assert title(scan(serve({"/": picky}).url())) == "Home"


def test_a_site_that_rejects_everyone_gets_two_requests(scan, serve):
    site = serve({"/": Reply("No", 403)})
    assert code(scan(site.url())) == "http_status"
    assert site.paths == ["/", "/"]


SOLVES_ITSELF = '<script>setTimeout(() => location = "/solved", 300)</script>'


@pytest.mark.parametrize(
    "challenge",
    [
        Reply(SOLVES_ITSELF, 403, {"cf-mitigated": "challenge"}),
        Reply(SOLVES_ITSELF, 202, {"x-amzn-waf-action": "challenge"}),
        Reply(f'<div id="px-captcha"></div>{SOLVES_ITSELF}', 403),
        Reply(f'<script id="anubis_challenge" type="application/json">1</script>{SOLVES_ITSELF}'),
    ],
)
def test_a_challenge_is_blocked_and_never_worked_around(scan, serve, challenge):
    site = serve({"/": challenge, "/solved": PAGE})
    report = scan(site.url())
    assert code(report) == "blocked"
    assert report.metrics["headers"].value["status"] == challenge.status
    assert site.paths == ["/"]


def test_an_article_about_challenges_is_none(scan, serve):
    site = serve({"/": "<title>Home</title>px-captcha, &lt;script id=&quot;anubis_challenge&quot;, Just a moment..."})
    assert title(scan(site.url())) == "Home"


@pytest.mark.parametrize(
    ("reply", "expected", "retryable"),
    [
        (Reply(PAGE, 404), "http_status", False),
        (Reply("", 404), "http_status", False),
        (Reply(PAGE, 503), "http_status", True),
        (Reply(PAGE, 401, {"WWW-Authenticate": 'Basic realm="x"'}), "http_status", False),
        (Reply(PAGE, 302), "http_status", False),
        (Reply("", 204), "not_html", False),
        (Reply(""), "not_html", False),
        (Reply(b"%PDF-1.7", type="application/pdf"), "not_html", False),
        (Reply("{}", type="application/json"), "not_html", False),
        (Reply(PAGE, headers={"Content-Disposition": "attachment"}), "not_html", False),
    ],
)
def test_what_is_not_a_page_fails_all_but_headers(scan, serve, reply, expected, retryable):
    report = scan(serve({"/": reply}).url())
    assert (code(report), report.metrics["page"].error.retryable) == (expected, retryable)
    assert report.metrics["headers"].value["status"] == reply.status


def endless(chunk):
    return lambda _: Reply(itertools.repeat(chunk))


def unfinished(test_is_over):
    yield b"<p>more"
    test_is_over.wait()


def bomb(_):
    packer = zlib.compressobj(wbits=31)
    parts = [packer.compress(b"<!--"), *(packer.compress(b" " * 2**20) for _ in range(200)), packer.flush()]
    return Reply(b"".join(parts), headers={"Content-Encoding": "gzip"})


@pytest.mark.parametrize(
    ("route", "expected", "timeout"),
    [
        (redirect("/"), "redirect_loop", 20),
        (lambda seen: f'<meta http-equiv=refresh content="0;url={seen.path}x">', "redirect_loop", 20),
        (redirect("file:///nonexistent"), "invalid_url", 20),
        (Reply(PAGE, delay=60), "timeout", 2),
        (unfinished, "timeout", 2),
        (endless(b"<!--" + b" " * 65536 + b"-->"), "too_large", 30),
        (bomb, "too_large", 30),
    ],
    ids=["redirects", "refreshes", "to-a-file", "silence", "unfinished", "flood", "bomb"],
)
def test_bad_sites_fail_and_the_next_scan_works(scan, serve, route, expected, timeout):
    site = serve({"/good": PAGE, "*": route})
    if route is unfinished:
        site.routes["*"] = lambda _: Reply(unfinished(site.closing))
    assert title(scan(site.url("/good"))) == "Home"
    assert code(scan(site.url(), timeout=timeout)) == expected
    assert title(scan(site.url("/good"))) == "Home"


def test_a_dead_host(scan):
    with socket.socket() as bound:  # held, but not listening
        bound.bind(("127.0.0.1", 0))
        report = scan(f"http://127.0.0.1:{bound.getsockname()[1]}/")
    assert (code(report), report.final_url) == ("connect", None)
    assert report.metrics["headers"].error.retryable


@pytest.fixture
def secure_site(serve):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    return serve({"/": PAGE}, tls=context), authority


def test_an_untrusted_certificate(scan, secure_site):
    assert code(scan(secure_site[0].url())) == "tls"


def test_a_trusted_certificate_when_served(secure_site, monkeypatch):
    site, authority = secure_site
    with authority.cert_pem.tempfile() as path:
        monkeypatch.setenv("SSL_CERT_FILE", path)
        report = sitegauge.scan(site.url(), "page,headers", browser=False)
    assert title(report) == "Home"
    assert report.metrics["headers"].value["timings"]["tls_ms"] > 0


def test_credentials_go_to_their_origin_only_and_into_no_report(scan, serve):
    basic = b64encode(b"ann:s3cret/word").decode()
    other = serve({"*": Reply("a{color:red}", type="text/css")})
    markup = f'{PAGE}<link rel=stylesheet href="{other.url("/a.css")}"><link rel=stylesheet href=/moved.css>'
    private = Reply(markup, headers={"Set-Cookie": "sid=c00kie; HttpOnly", "X-Auth-Token": "t0ken"})
    site = serve(
        {
            "/": lambda seen: private if seen.headers.get("authorization") == f"Basic {basic}" else Reply("", 401),
            "/moved.css": redirect(other.url("/b.css"), headers={"Set-Cookie": "step=c00kie"}),
        }
    )
    report = scan(site.url().replace("//", "//ann:s3cret%2Fword@"), None)
    assert title(report) == "Home"
    assert ["set-cookie", "sid=[redacted]; HttpOnly"] in report.metrics["headers"].value["headers"]
    assert sorted(other.paths) == ["/a.css", "/b.css"]
    assert not any("authorization" in seen.headers for seen in other.requests)
    for secret in ("s3cret", basic, "c00kie", "t0ken"):
        assert secret not in json.dumps(report.to_dict()) + repr(report)


def test_each_resource_is_requested_once_and_each_sheet_counts_once(scan, serve):
    site = serve(
        {
            "/": '<!doctype html><base href="/s/"><link rel=stylesheet href=a.css><link rel=stylesheet href="a.css#x">'
            "<style>@import 'c.css'; p{color:#000004}</style><script src=/app.js></script>"
            '<link rel=stylesheet href="data:text/css,p%7Bcolor:%23000005%7D"><p style="color:#000006">',
            "/s/a.css": "\ufeff@layer x; @import url(deep/b.css) layer(x); p{color:#000001}",
            "/s/deep/b.css": "@import '../a.css'; p{color:#000002}",
            "/s/c.css": "p{color:#000003} @import 'too-late.css';",
            "/app.js": "1",
        }
    )
    report = scan(site.url(), None)
    colors = report.metrics["css-colors"]
    assert {color["hex"]: color["count"] for color in colors.value["colors"]} == {f"#00000{n}": 1 for n in range(1, 7)}
    assert not colors.incomplete
    assert sorted(site.loaded_paths) == sorted(site.routes)


def test_sheets_that_fail_are_named_by_the_metrics_that_need_them(scan, serve):
    links = "".join(f"<link rel=stylesheet href=/{name}.css>" for name in ("gone", "page", "fine"))
    site = serve(
        {"/": PAGE + links, "/page.css": Reply("p{color:blue}", type="text/html"), "/fine.css": "p{color:red}"}
    )
    report = scan(site.url(), "css-colors,html")
    assert report.metrics["css-colors"].incomplete == (
        f"Style sheet {site.url('/gone.css')}: status 404",
        f"Style sheet {site.url('/page.css')}: sent as text/html",
    )
    assert [color["hex"] for color in report.metrics["css-colors"].value["colors"]] == ["#ff0000"]
    assert not report.metrics["html"].incomplete


def test_a_stalled_sheet_leaves_an_incomplete_result(scan, serve):
    site = serve(
        {"/": PAGE + "<style>p{color:red}</style><link rel=stylesheet href=/a.css>", "/a.css": Reply(delay=60)}
    )
    colors = scan(site.url(), "css-colors", timeout=4).metrics["css-colors"]
    assert [color["hex"] for color in colors.value["colors"]] == ["#ff0000"]
    assert site.url("/a.css") in colors.incomplete[0]
