import json
import logging
from base64 import b64encode
from html import escape
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitegauge.model.response import Headers
from sitegauge.model.secrets.credentials import Credentials, basic_authorization
from sitegauge.model.secrets.logs import get_logger
from sitegauge.model.secrets.redaction import Secrets, mask_parameters


def receiving(cookie):
    secrets = Secrets()
    secrets.note_header("Set-Cookie", f"{cookie}; Path=/")
    return secrets


def sending(header):
    return Secrets(Credentials({"https://example.com": header}))


def test_secret_headers_are_redacted_under_any_usual_spelling():
    names = """X-AuthToken X-CSRFToken X-Auth-Key X-JWT X-Session X-WP-Nonce access_token Authorization X-Api-Key apikey
        Proxy-Authorization X-Amz-Security-Token X-XSRF-TOKEN Mcp-Session-Id X-SessionID X-Auth Set-Cookie2 X-Password
        X-Client-Secret Cf-Access-Jwt-Assertion Authentication-Info X-Token-V2
        Ocp-Apim-Subscription-Key X-Sid""".split()
    assert [name for name, value in Headers.received((name, "v") for name in names) if value == "v"] == []


def test_ordinary_headers_are_kept():
    names = """ETag X-Request-Id CF-Ray Content-Security-Policy Strict-Transport-Security X-XSS-Protection Vary Server
        Access-Control-Allow-Credentials WWW-Authenticate Surrogate-Key X-Cache-Key Public-Key-Pins Keep-Alive X-Author
        X-Session-Timeout X-Token-Expires X-Amz-Cf-Id Idempotency-Key X-Cache-Bypass X-Powered-By""".split()
    assert [name for name, value in Headers.received((name, "v") for name in names) if value != "v"] == []


@pytest.mark.parametrize(
    "cookie",
    """lang=zh-Hans-CN region=Massachusetts accent=0055ffcc a=zh-Hans-CN a=Massachusetts a=0055ffcc a=ff00aa80
    a=2027-01-04 a=2027-01-04T10:20:30Z a=1798761600 a=America/Los_Angeles a=solarized-dark-2 a=twentytwentyfour
    a=18.2.0-canary-20270104 a=exp42_variantB a=isGpcEnabled=0&vendors=googletagmanager a=newCheckoutFlowV2
    build=3f9a1c2b7d4e ab_bucket=a8f3c9e1b2d4f6a7 session_lang=zh-Hans-CN auth=authenticated session=2027-01-04
    a=00000000-0000-0000-0000-000000000000 lang_key=zh-Hans-CN theme_cookie=solarized-dark-2
    a=20270104T102030Z a=summerSale2027Banner
    cookie=accepted a=/my-article-2027 a=GA1.2.1234567890.1798761600 a=NORTH_AMERICA a=1920x1080""".split(),
)
def test_a_cookie_that_is_no_secret_is_not_masked(cookie):
    assert receiving(cookie).mask(cookie) == cookie


@pytest.mark.parametrize(
    "cookie",
    """id=k7Qp2vXw9LmN PHPSESSID=abcdefgh12345678 sid=8374629103 JSESSIONID=1A530637289A03B07199A44E8D531427 sid=c00kie
    a=550e8400-e29b-41d4-a716-446655440000 a=qwhdkzpxmvbtrlsjgnfc a=Zm9vYmFy1/Qm+6cXV4Mg== csrftoken=abcdefghijklmnopq
    wordpress_sec_5c016e8f0f95f039102cbe8366c5c7ab=k7Qp2vXw9LmN
    """.split(),
)
def test_a_secret_cookie_becomes_as_many_xs(cookie):
    value = cookie.partition("=")[2]
    assert receiving(cookie).mask(f"<{value}>") == f"<{'x' * len(value)}>"


def test_of_a_mixed_cookie_the_words_stay_and_so_does_what_is_public():
    secrets = receiving("wordpress_logged_in=administrator%7C1798761600%7Ck7Qp2vXw9LmN%7CZr4tY8uB1cDe")
    secrets.note_public(["https://example.com/Zr4tY8uB1cDe"])
    assert secrets.mask("administrator k7Qp2vXw9LmN Zr4tY8uB1cDe") == "administrator xxxxxxxxxxxx Zr4tY8uB1cDe"


def test_a_password_is_masked_however_it_is_escaped():
    password = 'p@ß w/"&<1'
    in_json = json.dumps(password)[1:-1]
    encoded = b64encode(f"ann:{password}".encode()).decode()
    spellings = [password, quote(password), quote_plus(password), escape(password), encoded, quote(encoded, safe="")]
    spellings += [in_json, in_json.replace("/", "\\/"), quote(quote(password, safe=""))]
    assert set("".join(sending(f"Basic {encoded}").mask(spellings))) == {"x"}


def test_a_password_that_is_a_common_word_is_masked_only_where_it_is_the_password():
    masked = sending(basic_authorization(b"ann:admin")).mask("/wp-admin/?page=admin&password=admin ann:admin")
    assert masked == "/wp-admin/?page=admin&password=xxxxx xxxxxxxxx"


def test_a_token_that_was_cut_short_is_masked():
    token = "k7Qp2vXw9LmNZr4tY8uB1cDeHj5Ks0Wq3AaB" * 20
    assert sending(f"Bearer {token}").mask(token[:320]) == "x" * 320


def test_a_saved_session_gives_its_cookies_and_storage():
    storage = [{"name": "user", "value": '{"accessToken": "abc-123-def", "theme": "solarized-dark"}'}]
    cookies = [{"name": "sid", "value": "c00kie"}, {"name": "lang", "value": "zh-Hans-CN"}]
    secrets = Secrets(Credentials(session={"cookies": cookies, "origins": [{"localStorage": storage}]}))
    assert (
        secrets.mask("abc-123-def solarized-dark c00kie zh-Hans-CN") == "xxxxxxxxxxx solarized-dark xxxxxx zh-Hans-CN"
    )


def test_a_color_and_the_name_of_a_field_are_never_masked():
    assert receiving("sid=0055ffcc").mask("#0055ffcc ?s=0055ffcc") == "#0055ffcc ?s=xxxxxxxx"
    assert sending("Bearer confidence").mask({"confidence": "confidence"}) == {"confidence": "xxxxxxxxxx"}


def test_two_masked_keys_stay_two():
    secrets = receiving("a=k7Qp2vXw9LmN|Zr4tY8uB1cDe")
    assert list(secrets.mask({"k7Qp2vXw9LmN": 1, "Zr4tY8uB1cDe": 2}).values()) == [1, 2]


@pytest.mark.parametrize(
    "text",
    [
        "a.test/page?key=@ answered 500",
        "https://a.test/?page=2&api_key=@&sort=name#access_token=@",
        "'https://a.test/a;jsessionid=@' is wrong",
        "a.test/?X-Amz-Signature=@: timeout (a.test/?user%5Bpassword%5D=@)",
        "a.test/?next=%2Fb%3Ftoken%3D@&keyword=tea&author=ann&monkey=1",
        '{"url": "a.test/?a=1&amp;code=@\\n"}',
    ],
)
def test_only_the_values_of_secret_parameters_are_masked(text):
    assert mask_parameters(text.replace("@", "S3.CR/ET")) == text.replace("@", "[redacted]")


@given(st.lists(st.sampled_from(["?", "&", "key", "a", "=", "%3D", '"', "\\", " ", ".", "é"])).map("".join))
def test_masking_twice_changes_nothing_more_and_json_stays_json(text):
    assert mask_parameters(mask_parameters(text)) == mask_parameters(text)
    assert isinstance(json.loads(mask_parameters(json.dumps(text).encode())), str)


def test_a_log_record_and_its_traceback_are_masked(caplog):
    url, token = "https://a.test/?key=" + "HIDDEN", "t0ken-" + "HIDDEN"
    with caplog.at_level(logging.ERROR):
        try:
            raise ValueError(url, token)
        except ValueError:
            get_logger("elsewhere").exception("Loading %s failed", url, extra={"secrets": sending(f"Bearer {token}")})
    assert "HIDDEN" not in caplog.text
    assert "Traceback" in caplog.text
    assert "Loading https://a.test/?key=[redacted] failed" in caplog.text
