import pytest
from ada_url import URL
from hypothesis import given
from hypothesis import strategies as st

from sitegauge.model.failure import Failure
from sitegauge.model.target import Target, without_credentials


@pytest.mark.parametrize(
    ("typed", "url", "key"),
    [
        ("example.com", "https://example.com/", "example.com"),
        (" HTTPS://Example.COM:443 ", "https://example.com/", "example.com"),
        ("//example.com/a b?q=1", "https://example.com/a%20b?q=1", "example.com/a%20b?q=1"),
        ("http://example.com", "http://example.com/", "http://example.com"),
        ("localhost:8000", "https://localhost:8000/", "localhost:8000"),
        ("bücher.example/#/cart", "https://xn--bcher-kva.example/#/cart", "xn--bcher-kva.example/#/cart"),
        ("ann:secret@example.com", "https://example.com/", "example.com"),
        ("[::1]:8080", "https://[::1]:8080/", "[::1]:8080"),
    ],
)
def test_spellings(typed, url, key):
    target = Target.parse(typed)
    assert (target.url, target.key) == (url, key)
    assert "secret" not in repr(target)


@pytest.mark.parametrize(
    "typed",
    [
        *("", "two words", "http://", "https://a..b", "example.com:99999", "/etc/passwd", "x" * 9000, "1,example.com"),
        *("ftp://example.com", "file:///etc/passwd", "javascript:alert(1)", "mailto:a@example.com", "data:text/html,x"),
        *("ftp://ann:secret@example.com", "https://ann:secret/x@example.com", "ann:secret@bad host", "\ud800"),
    ],
    ids=lambda typed: ascii(typed[:40]),
)
def test_invalid(typed):
    with pytest.raises(Failure) as raised:
        Target.parse(typed)
    assert raised.value.code == "invalid_url"
    assert "secret" not in raised.value.message


@given(st.lists(st.sampled_from([*"ab.:/@?#[]%\\ é1-", "http://", "https://", "::1"]), max_size=10).map("".join))
def test_url_and_key_parse_back_to_the_same_target(typed):
    try:
        target = Target.parse(typed)
    except Failure:
        return
    assert Target.parse(target.url) == Target.parse(target.key) == target


@pytest.mark.parametrize(
    ("reference", "expected"),
    [("//me:pw@host/", "//host/"), ("http://me:p@w@host/a@b", "http://host/a@b"), ("@scope/x", "@scope/x")],
)
def test_credentials_leave_a_reference_and_nothing_else_does(reference, expected):
    assert without_credentials(reference) == expected


@pytest.mark.parametrize("typed", ["-", "--", "https://-/", "-x", "_", "example.-", "-:8000/page"])
def test_a_dash_is_no_host_but_a_site_stored_under_it_still_has_its_key(typed):
    with pytest.raises(Failure, match="no valid host name"):
        Target.entered(typed)
    assert Target.parse(typed).key


@pytest.mark.parametrize("host", ["name-.example.com", "my_service", "a-b", "example.xn--p1ai.", "[::1]"])
def test_unusual_hosts_may_be_entered(host):
    assert Target.entered(host).host == host


@pytest.mark.parametrize(
    "text",
    ["http://a", "a:8443/x@y", "HTTP://u:p@A.example:80?q=/", "https://[::1]:443#/@", "bücher.example\\x", "http://@a"],
)
def test_the_origin_is_the_parsers_own(text):
    target = Target.parse(text)
    assert target.origin == URL(target.url).origin
    assert not URL(target.url).username
