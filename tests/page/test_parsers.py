"""The small parsers that the capture relies on."""

import pytest
import tinycss2
from hypothesis import given
from hypothesis import strategies as st

from sitegauge.capture.http.transfer import parse_head
from sitegauge.page.css.imports import imported_urls
from sitegauge.page.refresh import Refresh, parse_refresh
from sitegauge.page.urls import host_of, origin_of, site_of


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("0; url=/a", Refresh(0, "/a")),
        (" 1.9 , URL = '/a b'junk", Refresh(1, "/a b")),
        ("5", Refresh(5, "")),
        ("0 /a", Refresh(0, "/a")),
        ("0;urlish", Refresh(0, "urlish")),
        ("url=/a", None),
        ("1s;url=/a", None),
    ],
)
def test_refresh(content, expected):
    assert parse_refresh(content) == expected


@given(
    st.integers(0, 999), st.sampled_from([";", ",", " ; ", " "]), st.sampled_from(["", "'", '"']), st.text("ab/?=;,")
)
def test_any_refresh_gives_its_parts(seconds, separator, quote, path):
    assert parse_refresh(f"{seconds}{separator}url={quote}/{path}{quote}") == Refresh(seconds, f"/{path}")


_STATEMENTS = ['@charset "x";', "@layer a,b;", "/* @import 'no'; { */", "\n", "<!--"]
_IMPORTS = ["@import '{}';", "@IMPORT url({}) layer(x);", '@import/**/url( "{}" )supports(a:b) print;']


@given(st.lists(st.tuples(st.sampled_from(_STATEMENTS + _IMPORTS), st.text("ab;{}/*@", min_size=1))), st.booleans())
def test_imports_count_only_before_the_first_rule(parts, rule_follows):
    css = "".join(form.replace("{}", url) for form, url in parts) + "a{}@import 'late';" * rule_follows
    assert not [rule for rule in tinycss2.parse_stylesheet(css) if rule.type == "error"]
    assert imported_urls(css) == [url for form, url in parts if form in _IMPORTS]


@given(st.lists(st.tuples(st.text("abX-", min_size=1), st.text("a :;=é").map(str.strip))))
def test_a_head_is_read_without_interim_responses_and_trailers(pairs):
    early = [b"HTTP/1.1 103 Early Hints\r\n", b"Link: </a>\r\n", b"\r\n"]
    fields = [f"{name}: {value}\r\n".encode() for name, value in pairs]
    lines = [*early, b"HTTP/2 200 \r\n", *fields, b"\r\n", b"trailer: 1\r\n"]
    assert parse_head(lines) == ("h2", 200, tuple((name.lower(), value) for name, value in pairs))


def test_hosts_and_sites():
    assert [host_of(url) for url in ("http://[::1]/", "http://[::1]:80/a:b", "https://a.b:8/@c")] == [
        "[::1]",
        "[::1]",
        "a.b",
    ]
    assert origin_of("https://u:p@a.b:8/c") == "https://a.b:8"
    assert [site_of(host) for host in ("a.b.co.uk", "x.github.io", "127.0.0.1")] == [
        "b.co.uk",
        "x.github.io",
        "127.0.0.1",
    ]
