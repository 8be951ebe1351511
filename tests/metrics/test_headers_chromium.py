"""Wherever a test claims to know what a browser does with a header, Chromium is asked too."""

import hashlib
import itertools
import ssl
from base64 import b64encode

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from playwright.sync_api import Error, sync_playwright

from sitegauge.capture.browser.executable import browser_candidates
from sitegauge.metrics.headers.cookie_jar import cookies_set
from sitegauge.metrics.headers.security import grade_security
from sitegauge.model.response import Headers, Redirect
from sitegauge.model.settings import Settings
from tests.builders import page
from tests.sites.server import Reply, Site, redirect

CSP = "Content-Security-Policy"
SCRIPT = "window.ran = true"
HASH = "sha256-" + b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode()


class Lab:
    """One tab, in which every name under .test leads to two loopback servers and no other name resolves."""

    def __init__(self, tab, secure, plain):
        self.tab, self.secure, self.plain = tab, secure, plain
        self._numbers = itertools.count()

    def publish(self, reply, host="www.site.test", *, https=True):
        site, path = self.secure if https else self.plain, f"/{next(self._numbers)}"
        site.routes[path] = reply
        return site.url(path).replace(site.host, host)

    def open(self, html="<p>Hi", headers=(), **where):
        """Shows the page in Chromium, and gives the same page for grading."""
        url = self.publish(Reply(html, headers=headers), **where)
        self.tab.goto(url)
        return page(html, url=url, headers=headers)

    def foreign_script(self, **where):
        reply = Reply(SCRIPT, type="text/javascript", headers={"Access-Control-Allow-Origin": "*"})
        return self.publish(reply, "other.test", **where)

    def upgrades(self, url):
        """The port speaks only TLS, so its http:// twin loads only if Chromium upgrades the request."""
        try:
            return self.tab.goto(url.replace("https:", "http:")).url == url
        except Error:
            self.tab.wait_for_url("chrome-error://chromewebdata/")
            return False

    @property
    def script_ran(self):
        return self.tab.evaluate("window.ran === true")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    certificate = trustme.CA().issue_cert("*.site.test", "*.hsts.test", "other.test")
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate.configure_cert(tls)
    key = x509.load_pem_x509_certificate(certificate.cert_chain_pems[0].bytes()).public_key()
    pin = b64encode(hashlib.sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).digest())
    with Site({}, tls=tls) as secure, Site({}) as plain, sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            tmp_path_factory.mktemp("profile"),
            executable_path=browser_candidates(Settings.from_environment().chromium)[0],
            args=[
                "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND",
                "--no-proxy-server",
                f"--ignore-certificate-errors-spki-list={pin.decode()}",
            ],
        )
        yield Lab(context.new_page(), secure, plain)
        context.close()


def result(graded, test):
    return grade_security(graded)["tests"][test]["result"]


def meta(policy):
    return f'<meta http-equiv="content-security-POLICY" content="{policy}">'


@pytest.mark.parametrize(
    ("policies", "markup", "runs"),
    [
        (["script-src 'unsafe-inline'"], "", True),
        (["SCRIPT-SRC\t'UNSAFE-INLINE'"], "", True),
        (["script-src 'none' 'unsafe-inline'"], "", True),
        (["script-src 'unsafe-inline'", "script-src 'self'"], "", False),
        (["script-src 'self'", "script-src 'unsafe-inline'"], "", False),
        (["script-src 'unsafe-inline', default-src 'self'"], "", False),
        (["script-src 'self'; script-src 'unsafe-inline'"], "", False),
        (["script-src 'unsafe-inline'; script-src 'self'"], "", True),
        (["script-src 'unsafe-inline' 'nonce-abc'"], "", False),
        (["script-src 'unsafe-inline' 'nonce-{{nonce}}'"], "", True),
        (["script-src 'unsafe-inline' 'sha256-" + "A" * 43 + "='"], "", False),
        (["script-src 'unsafe-inline' 'sha1-AAAA'"], "", True),
        (["script-src 'unsafe-inline' 'strict-dynamic'"], "", False),
        (["default-src 'unsafe-inline' 'strict-dynamic'"], "", False),
        (["script-src 'self'; script-src-elem 'unsafe-inline'"], "", True),
        (["script-src 'self'; script-src-attr 'unsafe-inline'"], "", True),
        (["script-src-elem 'self'"], "", True),
        (["script-src unsafe-inline"], "", False),
        (["script-src"], "", False),
        (["script-src: 'self'"], "", True),
        (["script-src 'self' café.test"], "", True),
        (["script-src café.test; script-src 'self'"], "", True),
        (["frame-ancestors 'none'"], "", True),
        (["sandbox"], "", False),
        (["sandbox allow-scripts"], "", True),
        ([], meta("script-src 'self'"), False),
        ([], meta("img-src *, script-src 'self'"), False),
        ([], meta("sandbox"), True),
        ([], "<body>" + meta("script-src 'self'"), True),
        ([], "<noscript>" + meta("script-src 'self'") + "</noscript>", True),
        (["script-src 'unsafe-inline'"], meta("script-src 'self'"), False),
    ],
)
def test_injected_inline_script(lab, policies, markup, runs):
    injected = f'<script>{SCRIPT}</script><body onload="{SCRIPT}">'
    graded = lab.open(markup + injected, [(CSP, policy) for policy in policies])
    assert lab.script_ran is runs
    assert (result(graded, "csp") in ("missing", "invalid", "scripts-unrestricted", "inline-scripts")) is runs


@pytest.mark.parametrize(
    ("policies", "runs"),
    [
        (["script-src *"], True),
        (["script-src https:"], True),
        (["script-src http:"], True),
        (["script-src https://*:*"], True),
        (["script-src data:"], True),
        (["script-src https://*.site.test:*"], False),
        (["script-src https: 'strict-dynamic' 'nonce-abc'"], False),
        (["script-src *", "script-src 'self'"], False),
        (["script-src *", "script-src data:"], False),
        (["script-src *", "script-src https:"], True),
    ],
)
def test_injected_script_file(lab, policies, runs):
    injected = f'<script src="{lab.foreign_script()}"></script><script src="data:,{SCRIPT}"></script>'
    graded = lab.open(injected, [(CSP, policy) for policy in policies])
    assert lab.script_ran is runs
    assert (result(graded, "csp") == "scripts-from-anywhere") is runs


@pytest.mark.parametrize(
    ("policy", "runs"),
    [
        ("default-src 'self' 'unsafe-eval'", True),
        ("default-src 'unsafe-eval'; script-src 'self'", False),
        ("script-src 'self' 'wasm-unsafe-eval'", False),
        ("script-src 'self'; script-src-elem 'self' 'unsafe-eval'", False),
        ("script-src 'self' 'unsafe-eval', script-src 'self'", False),
    ],
)
def test_eval(lab, policy, runs):
    script = lab.publish(Reply(f"eval('{SCRIPT}')", type="text/javascript"))
    graded = lab.open(f'<script src="{script}"></script>', {CSP: policy})
    assert lab.script_ran is runs
    assert (result(graded, "csp") == "eval") is runs


def test_an_http_source_in_the_policy_lets_no_script_come_in_clear(lab):
    script = lab.foreign_script(https=False)
    graded = lab.open(f'<script src="{script}"></script>', {CSP: "default-src 'none'; script-src http://other.test:*"})
    assert not lab.script_ran
    assert result(graded, "csp") == "deny-by-default"


@pytest.mark.parametrize(
    ("options", "policies", "markup", "framed"),
    [
        ([], [], "", True),
        (["deny"], [], "", False),
        (["DENY", "DENY"], [], "", False),
        (["SAMEORIGIN, SAMEORIGIN"], [], "", False),
        (["SAMEORIGIN", "DENY"], [], "", False),
        (["nonsense", "SAMEORIGIN"], [], "", False),
        (["nonsense", "ALLOWALL"], [], "", False),
        (["nonsense", "rubbish"], [], "", True),
        (["ALLOWALL"], [], "", True),
        (["DENY;"], [], "", True),
        (["ALLOW-FROM https://friend.test"], [], "", True),
        (["DENY"], ["frame-ancestors https:"], "", True),
        ([], ["frame-ancestors *"], "", True),
        ([], ["frame-ancestors *", "frame-ancestors 'self'"], "", False),
        ([], ["frame-ancestors"], "", False),
        ([], ["default-src 'none'"], "", True),
        ([], [], meta("frame-ancestors 'none'"), True),
        ([], [], '<meta http-equiv="X-Frame-Options" content="DENY">', True),
    ],
)
def test_framing(lab, options, policies, markup, framed):
    headers = [*(("X-Frame-Options", option) for option in options), *((CSP, policy) for policy in policies)]
    html = f"{markup}<title>Framed</title>"
    url = lab.publish(Reply(html, headers=headers))
    lab.open(f'<iframe src="{url}"></iframe>', host="other.test")
    assert (lab.tab.frames[1].title() == "Framed") is framed
    assert (grade_security(page(html, url=url, headers=headers))["tests"]["framing"]["status"] == "fail") is framed


@pytest.mark.parametrize(
    ("values", "sniffs"),
    [(["NoSniff"], False), (["nosniff", "nosniff"], False), (["no, nosniff"], True), (["nosniff;"], True)],
)
def test_sniffing(lab, values, sniffs):
    headers = [("X-Content-Type-Options", value) for value in values]
    lab.open(f'<script src="{lab.publish(Reply(SCRIPT, type="text/plain", headers=headers))}"></script>')
    assert lab.script_ran is sniffs
    assert (result(page(headers=headers), "nosniff") != "nosniff") is sniffs


@pytest.mark.parametrize(
    ("values", "contents", "leaks"),
    [
        ([], [], False),
        (["UNSAFE-URL"], [], True),
        (["no-referrer-when-downgrade"], [], True),
        (["no-referrer", "unsafe-url"], [], True),
        (["unsafe-url, no-referrer"], [], False),
        (["unsafe-url, future-policy"], [], True),
        (["always"], [], False),
        (["unsafe-url;"], [], False),
        ([], ["always"], True),
        ([], ["no-referrer, unsafe-url"], False),
        (["no-referrer"], ["unsafe-url"], True),
        (["unsafe-url"], ["never"], False),
        (["unsafe-url"], ["none"], False),
        (["unsafe-url"], ["default"], False),
        (["unsafe-url"], ["nonsense"], True),
        ([], ["no-referrer", "unsafe-url"], True),
    ],
)
def test_referrer(lab, values, contents, leaks):
    metas = "".join(f'<meta name="Referrer" content="{content}">' for content in contents)
    graded = lab.open(f"<body>{metas}", [("Referrer-Policy", value) for value in values])
    headers = {"Access-Control-Allow-Origin": "*"}
    echo = lab.publish(lambda seen: Reply(seen.headers.get("referer", ""), headers=headers), "other.test")
    assert (lab.tab.evaluate("url => fetch(url).then(answer => answer.text())", echo) == graded.url) is leaks
    assert (result(graded, "referrer-policy") == "full-url") is leaks


HSTS_CASES = [
    (["max-age=31536000"], True),
    (['MAX-AGE = "31536000" ; includeSubDomains; preload;'], True),
    (["max-age=" + "9" * 30], True),
    (["max-age=31536000; future=1"], True),
    (["max-age=31536000", "max-age=0"], True),
    (["max-age=0", "max-age=31536000"], False),
    (["nonsense", "max-age=31536000"], False),
    (["max-age=31536000, max-age=31536000"], False),
    (["max-age=31536000; max-age=31536000"], False),
    (["max-age=31536000 includeSubDomains"], False),
    (["max-age=31536000; includeSubDomains; includeSubDomains"], False),
    (["max-age=31536000; includeSubDomains=true"], False),
    (["max-age=1y"], False),
    (["includeSubDomains"], False),
]


@pytest.mark.parametrize(("values", "upgrades"), HSTS_CASES)
def test_hsts(lab, values, upgrades):
    host = f"case{HSTS_CASES.index((values, upgrades))}.hsts.test"
    graded = lab.open(headers=[("Strict-Transport-Security", value) for value in values], host=host)
    assert lab.upgrades(graded.url) is upgrades
    assert (result(graded, "hsts") == "long") is upgrades


def test_hsts_on_a_redirect(lab):
    url, headers = lab.publish(Reply("<p>Hi"), "moved.hsts.test"), {"Strict-Transport-Security": "max-age=31536000"}
    start = lab.publish(redirect(url, 301, headers), "moved.hsts.test")
    lab.tab.goto(start)
    assert lab.upgrades(url)
    assert (
        result(page(url=url, redirects=(Redirect(start, 301, Headers.received(headers.items()), url),)), "hsts")
        == "long"
    )


@pytest.mark.parametrize(("https", "kept"), [(True, 9), (False, 5)])
def test_which_cookies_are_stored(lab, https, kept):
    cookies = [
        "plain=1",
        "secure=1; SECURE",
        "none=1; SameSite=None",
        "none-secure=1; SameSite=None; Secure",
        "odd=1; SameSite=Sometimes",
        "partitioned=1; Partitioned",
        "__Secure-bad=1",
        "__secure-good=1; Secure",
        "__Host-good=1; Secure; Path=/",
        "__Host-path=1; Secure; Path=/app",
        "__Host-domain=1; Secure; Path=/; Domain=site.test",
        "parent=1; Domain=.Site.test",
        "foreign=1; Domain=other.test",
        "suffix=1; Domain=test",
        "aged=1; Max-Age=0",
        "expired=1; Expires=Thu, 01-Jan-1970 00:00:01 GMT",
        "age-wins=1; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:01 GMT",
        "undated=1; Expires=never",
        "withdrawn=1",
        "withdrawn=1; Max-Age=-1; Path=/",
    ]
    lab.tab.context.clear_cookies()
    stored, _ = cookies_set(lab.open(headers=[("Set-Cookie", cookie) for cookie in cookies], https=https))
    assert {cookie.name for cookie in stored} == {cookie["name"] for cookie in lab.tab.context.cookies()}
    assert len(stored) == kept


@pytest.mark.parametrize(
    ("attributes", "https", "runs", "expected"),
    [
        (f'integrity="{HASH}" crossorigin', True, True, "checked"),
        (f'integrity="{HASH}" type="module"', True, True, "checked"),
        (f'integrity="{HASH}"', True, False, "blocked-without-crossorigin"),
        ('integrity="md5-AAAA" crossorigin', True, True, "unchecked"),
        ('integrity="" crossorigin', True, True, "unchecked"),
        ("", False, False, "blocked-mixed-content"),
        ("nomodule", True, False, "own-scripts"),
    ],
)
def test_script_integrity(lab, attributes, https, runs, expected):
    graded = lab.open(f'<script src="{lab.foreign_script(https=https)}" {attributes}></script>')
    assert lab.script_ran is runs
    assert result(graded, "script-integrity") == expected


@pytest.mark.parametrize(("origins", "readable"), [(["null"], True), (["*"], False), (["null", "null"], False)])
def test_a_sandboxed_stranger_reading_with_cookies(lab, origins, readable):
    headers = [("Access-Control-Allow-Origin", origin) for origin in origins]
    headers.append(("Access-Control-Allow-Credentials", "true"))
    url = lab.publish(Reply("private", headers=headers))
    lab.open(headers={CSP: "sandbox allow-scripts"}, host="other.test")
    assert (
        lab.tab.evaluate("url => fetch(url, {credentials: 'include'}).then(() => true, () => false)", url) is readable
    )
    assert (result(page(headers=headers), "cors") == "null-origin") is readable


@pytest.mark.parametrize(
    ("values", "loads"),
    [(["same-origin"], False), (["same-site"], False), (["Same-Origin"], True), (["same-origin"] * 2, True)],
)
def test_resource_policy(lab, values, loads):
    headers = [("Cross-Origin-Resource-Policy", value) for value in values]
    script = lab.publish(Reply(SCRIPT, type="text/javascript", headers=headers))
    lab.open(f'<script src="{script}"></script>', host="other.test")
    assert lab.script_ran is loads
    assert (result(page(headers=headers), "resource-policy") != "restricted") is loads


@pytest.mark.parametrize(
    ("openers", "embedder", "https", "isolated"),
    [
        (["same-origin"], "require-corp", True, True),
        (['same-origin; report-to="a"'], "credentialless", True, True),
        (["same-origin"] * 2, "require-corp", True, False),
        (["same-origin"], "Require-Corp", True, False),
        (["same-origin;"], "require-corp", True, False),
        (["same-origin"], "require-corp", False, False),
    ],
)
def test_isolation(lab, openers, embedder, https, isolated):
    headers = [("Cross-Origin-Opener-Policy", opener) for opener in openers]
    graded = lab.open(headers=[*headers, ("Cross-Origin-Embedder-Policy", embedder)], https=https)
    assert lab.tab.evaluate("crossOriginIsolated") is isolated
    assert (result(graded, "opener-policy") == result(graded, "embedder-policy") == "restricted") is isolated
