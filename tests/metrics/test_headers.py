"""The security grade, on pages made without a server."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitegauge.metrics.headers import METRIC
from sitegauge.metrics.headers.security import grade_security
from sitegauge.model.response import Headers, Redirect
from tests.builders import URL, page

CSP = "Content-Security-Policy"
HSTS = "Strict-Transport-Security"
YEAR = "max-age=31536000"
HASH = 'integrity="sha384-AAAA" crossorigin'
SOUND = {
    CSP: "default-src 'self'; style-src 'unsafe-inline'",
    HSTS: YEAR,
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
}


def outcome(test, html="", **fields):
    found = grade_security(page(html, **fields))["tests"][test]
    return found["result"], found["points"]


def advice(test, html="", **fields):
    return grade_security(page(html, **fields))["tests"][test]["advice"]


def hop(url, location=URL, headers=(), kind="http"):
    return Redirect(url, 301, Headers.received(dict(headers).items()), location, kind)


@pytest.mark.parametrize(
    ("headers", "grade", "score"),
    [
        ({}, "D", 30),
        (SOUND, "A+", 100),
        (SOUND | {"Referrer-Policy": "no-referrer"}, "A+", 105),
        (SOUND | {HSTS: "max-age=60"}, "A", 90),
        (SOUND | {HSTS: "max-age=60", "Referrer-Policy": "no-referrer"}, "A", 95),
        (SOUND | {HSTS: "max-age=0", "Referrer-Policy": "no-referrer"}, "B+", 80),
        ({"Set-Cookie": "PHPSESSID=1"}, "F", 0),
    ],
)
def test_bonuses_count_only_from_grade_a(headers, grade, score):
    summary = METRIC.summarize(METRIC.measure(page(headers=headers)))
    assert (summary["grade"], summary["score"]) == (grade, score)


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({}, ("missing", -25)),
        ({f"{CSP}-Report-Only": "default-src 'none'"}, ("report-only", -25)),
        ({CSP: "defaultsrc 'self'"}, ("invalid", -25)),
        ({CSP: "upgrade-insecure-requests"}, ("scripts-unrestricted", -20)),
        ({CSP: "default-src 'self' 'unsafe-inline' 'unsafe-eval'"}, ("inline-scripts", -20)),
        ({CSP: "default-src 'self' 'unsafe-eval'"}, ("eval", -10)),
        ({CSP: "script-src 'self'"}, ("objects-from-anywhere", -5)),
        ({CSP: "script-src 'self'; object-src 'none'"}, ("inline-styles", 0)),
        ({CSP: "default-src 'self'; style-src https:"}, ("inline-styles", 0)),
        ({CSP: "default-src 'self'; img-src *"}, ("strict", 5)),
        ({CSP: "default-src 'none' 'self'"}, ("strict", 5)),
        ({CSP: "default-src 'none'; script-src 'self'"}, ("deny-by-default", 10)),
    ],
)
def test_csp(headers, expected):
    assert outcome("csp", headers=headers) == expected


@pytest.mark.parametrize(
    ("cookie", "hsts", "expected"),
    [
        ("JSESSIONID=1; HttpOnly", "", ("session-not-secure", -40)),
        ("connect.sid=1; Secure", "", ("session-not-httponly", -30)),
        ("sid=1", YEAR, ("session-not-httponly", -30)),
        ("sid=1; HttpOnly", YEAR, ("session-not-secure-behind-hsts", -10)),
        ("theme=1", "", ("not-secure", -20)),
        ("theme=1", YEAR, ("not-secure-behind-hsts", -5)),
        ("theme=1; Domain=example.com", YEAR, ("not-secure", -20)),
        ("theme=1; Domain=example.com", f"{YEAR}; includeSubDomains", ("not-secure-behind-hsts", -5)),
        ("XSRF-TOKEN=1; Secure", "", ("csrf-without-samesite", -20)),
        ("session_csrf=1; Secure; SameSite=Lax", "", ("secure-samesite", 5)),
        ("theme=1; SameSite=None", "", ("refused", -5)),
        ("assessment=1; Secure", "", ("secure", 0)),
        ("author_sidebar=1; Secure", "", ("secure", 0)),
        ("session=; Max-Age=0", "", ("none", 0)),
        ("session=; Expires=Fri, 01 Jan 2027 00:00:00 GMT", "", ("none", 0)),
        ("theme=1; Expires=Sun, 03 Jan 2027 00:00:00 GMT", "", ("not-secure", -20)),
    ],
)
def test_cookies(cookie, hsts, expected):
    headers = {"Set-Cookie": cookie, HSTS: hsts, "Date": "Sat, 02 Jan 2027 00:00:00 GMT"}
    assert outcome("cookies", headers=headers) == expected


def test_cookies_count_from_the_sites_own_redirects_only():
    own, foreign = hop("https://id.example.com/", URL, {"Set-Cookie": "a=1"}), {"Set-Cookie": "session=1"}
    redirects = (hop("https://sso.example.net/", own.url, foreign), own)
    assert advice("cookies", headers={"Set-Cookie": "b=1"}, redirects=redirects).startswith(
        "Add Secure to a and 1 more"
    )


@pytest.mark.parametrize(
    ("url", "value", "expected"),
    [
        (URL, "max-age=15552000", ("long", 0)),
        (URL, "max-age=15551999", ("short", -10)),
        (URL, "max-age=0", ("switched-off", -20)),
        (URL, "max-age=-1", ("invalid", -20)),
        ("http://example.com/", YEAR, ("no-https", -20)),
        ("https://192.0.2.1/", YEAR, ("ip-address", -20)),
        ("https://127.0.0.1:8443/", YEAR, ("long", 0)),
    ],
)
def test_hsts(url, value, expected):
    assert outcome("hsts", url=url, headers={HSTS: value}) == expected


@pytest.mark.parametrize(
    ("earlier", "value", "expected"),
    [
        ("https://www.example.com/old", YEAR, "long"),
        ("http://www.example.com/", YEAR, "missing"),
        (URL, YEAR, "missing"),
        (URL, f"{YEAR}; includeSubDomains", "long"),
    ],
)
def test_hsts_set_on_the_way(earlier, value, expected):
    url = "https://www.example.com/"
    assert outcome("hsts", url=url, redirects=(hop(earlier, url, {HSTS: value}),))[0] == expected


@pytest.mark.parametrize(
    ("urls", "kind", "expected"),
    [
        (["http://example.com/", URL, "https://www.example.com/"], "http", ("direct", 0)),
        (["http://example.com/", "https://www.example.com/"], "http", ("other-host", -5)),
        (["http://example.com/", "http://www.example.com/", URL], "http", ("detour", -10)),
        (["http://example.com/"], "http", ("missing", -20)),
        (["http://example.com/", URL], "refresh", ("missing", -20)),
        ([URL, "http://www.example.com/", "https://www.example.com/"], "http", ("downgrade", -20)),
        ([URL], "http", ("no-answer", 0)),
    ],
)
def test_the_loads_own_redirects(urls, kind, expected):
    redirects = tuple(hop(url, onward, kind=kind) for url, onward in pairwise(urls))
    assert outcome("https-redirect", url=urls[-1], redirects=redirects) == expected


@pytest.mark.parametrize(
    ("url", "html", "expected"),
    [
        (URL, '<script src="https://static.example.com/a.js"></script>', ("own-scripts", 0)),
        (URL, '<!-- <script src="//cdn.test/a.js"></script> --><script src=""></script>', ("own-scripts", 0)),
        (URL, '<script src="/a.js" integrity="sha256-AAAA"></script>', ("checked", 5)),
        (URL, '<base href="https://cdn.test/"><script src="a.js"></script>', ("unchecked", -5)),
        (URL, f'<script src="//cdn.test/a.js" {HASH}></script><script src="//cdn.test/b.js">', ("unchecked", -5)),
        ("https://me.github.io/", '<script src="https://you.github.io/a.js"></script>', ("unchecked", -5)),
        ("http://example.com/", '<script src="//cdn.test/a.js"></script>', ("unchecked-over-http", -50)),
        ("http://example.com/", f'<script src="//cdn.test/a.js" {HASH}></script>', ("over-http", -20)),
    ],
)
def test_script_integrity(url, html, expected):
    assert outcome("script-integrity", html, url=url) == expected


def test_an_upgraded_script_is_not_mixed_content():
    html = '<script src="http://example.com/a.js" integrity="sha256-AAAA"></script>'
    assert outcome("script-integrity", html) == ("blocked-mixed-content", -5)
    assert outcome("script-integrity", html, headers={CSP: "upgrade-insecure-requests"}) == ("checked", 5)


@pytest.mark.parametrize(
    ("test", "header", "value", "expected"),
    [
        ("cors", "Access-Control-Allow-Origin", "*", ("public", 0)),
        ("cors", "Access-Control-Allow-Origin", "https://app.test:8443", ("restricted", 0)),
        ("cors", "Access-Control-Allow-Origin", "https://app.test/", ("invalid", 0)),
        ("cors", "Vary", "Accept-Encoding, Origin", ("depends-on-origin", 0)),
        ("cors", "Access-Control-Allow-Credentials", "true", ("depends-on-origin", 0)),
        ("referrer-policy", "Referrer-Policy", "origin", ("origin-over-http", -5)),
        ("referrer-policy", "Referrer-Policy", "strict", ("invalid", 0)),
        ("resource-policy", "Cross-Origin-Resource-Policy", "cross-origin", ("open", 0)),
        ("opener-policy", "Cross-Origin-Opener-Policy", "unsafe-none", ("open", 0)),
    ],
)
def test_single_headers(test, header, value, expected):
    assert outcome(test, headers={header: value}) == expected


def test_show_lists_what_did_not_pass_costliest_first():
    shapes = METRIC.show(METRIC.measure(page(headers={"X-Frame-Options": "DENY", "Set-Cookie": "sid=1"})))
    labelled = {shape.label: shape for shape in shapes}
    assert (labelled["Security"].value, labelled["Security"].rating) == ("F (10)", "poor")
    assert [row[:2] for row in labelled["Security advice"].rows] == [
        ("cookies", "-40"),
        ("csp", "-25"),
        ("hsts", "-20"),
        ("nosniff", "-5"),
        ("https-redirect", "untested"),
    ]


NAMES = [CSP, HSTS, "Set-Cookie", "Date", "X-Frame-Options", "X-Content-Type-Options", "Referrer-Policy"]
NAMES += [
    "Access-Control-Allow-Origin",
    *(f"Cross-Origin-{kind}-Policy" for kind in ("Resource", "Opener", "Embedder")),
]
PIECES = ["; ", ",", "=", '"', "{}", "{0}", "\n", "²", "9" * 5000, "max-age=", "a=1; Expires=", "; Domain=", "1 Jan "]
VALUES = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=6).map("".join)


@given(st.lists(st.tuples(st.sampled_from(NAMES), VALUES), max_size=8))
def test_any_headers_get_a_grade_and_one_short_line_per_test(headers):
    security = grade_security(page(headers=headers))
    assert 0 <= security["score"] <= 140
    assert len(security["tests"]) == 12
    assert all(0 < len(test["advice"]) < 200 and "\n" not in test["advice"] for test in security["tests"].values())
