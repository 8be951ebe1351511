"""The grade from real loads, and the extra request that looks for the redirect to HTTPS."""

import itertools
import socket
import ssl
import threading

import pytest
import trustme

import sitegauge
from sitegauge.capture.gatherers import plain_http
from tests.sites.server import Reply, redirect

PAGE = "<!doctype html><title>Home</title>"


@pytest.fixture
def sites(serve, monkeypatch):
    """An HTTPS site, and a plain one that stands for port 80 of the same host."""
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    secure, plain = serve({"*": PAGE}, tls=tls), serve()
    monkeypatch.setattr(plain_http, "PLAIN_PORTS", {secure.port: plain.port})
    monkeypatch.setitem(vars(plain_http.PLAIN_HTTP), "wait_seconds", 5)  # a busy machine must not make an answer late
    with authority.cert_pem.tempfile() as path:
        monkeypatch.setenv("SSL_CERT_FILE", path)
        yield secure, plain


def security(url, *, browser=False):
    outcome = sitegauge.scan(url, "headers", browser).metrics["headers"]
    assert outcome.status == "ok", outcome.error
    return outcome.value["security"]


def redirect_test(url):
    test = security(url)["tests"]["https-redirect"]
    return test["status"], test["result"], test["points"]


def test_one_bare_request_that_stops_at_the_https_location(sites):
    secure, plain = sites
    plain.routes["/"] = redirect(secure.url("/landing"), 301)
    assert redirect_test(secure.url("/private?key=1").replace("://", "://me:secret@")) == ("pass", "direct", 0)
    assert (plain.paths, secure.paths) == (["/"], ["/private?key=1"])
    assert not plain.requests[0].headers.keys() & {"authorization", "cookie", "referer"}


@pytest.mark.parametrize(
    ("routes", "expected"),
    [
        ({"/": Reply(itertools.repeat(b"endless " * 1000))}, ("fail", "missing", -20)),
        ({}, ("fail", "missing", -20)),
        ({"/": redirect("/")}, ("fail", "missing", -20)),
        ({"/": redirect("/en"), "/en": redirect("https://www.site.test/")}, ("fail", "detour", -10)),
        ({"/": redirect("https://www.site.test/")}, ("fail", "other-host", -5)),
        ({"/": Reply("No robots", 403)}, ("untested", "error-status", 0)),
        ({"/": redirect("ftp://site.test/")}, ("untested", "no-answer", 0)),
    ],
)
def test_what_plain_http_answers(sites, routes, expected):
    secure, plain = sites
    plain.routes.update(routes)
    assert redirect_test(secure.url()) == expected
    assert len(plain.requests) <= 5


def test_a_closed_port_is_safe(sites):
    with socket.socket() as never_listening:
        never_listening.bind(("127.0.0.1", 0))
        plain_http.PLAIN_PORTS[sites[0].port] = never_listening.getsockname()[1]
        assert redirect_test(sites[0].url()) == ("pass", "no-http", 0)


def test_a_silent_port_is_not_waited_for(sites, monkeypatch):
    secure, plain = sites
    monkeypatch.setitem(vars(plain_http.PLAIN_HTTP), "wait_seconds", 0.1)
    plain.routes["/"] = Reply(PAGE, delay=60)
    assert redirect_test(secure.url()) == ("untested", "no-answer", 0)
    for thread in threading.enumerate():
        if thread.name.startswith("gatherer-"):
            thread.join(10)
            assert not thread.is_alive()


def test_it_runs_beside_the_load(sites):
    secure, plain = sites
    both_asked = threading.Barrier(2, timeout=5)

    def when_both_are_asked(reply):
        return lambda _: (both_asked.wait(), reply)[1]

    secure.routes["/"], plain.routes["/"] = when_both_are_asked(PAGE), when_both_are_asked(redirect(secure.url()))
    assert redirect_test(secure.url()) == ("pass", "direct", 0)


def test_its_redirects_are_behind_the_guard(sites, serve):
    secure, plain = sites
    not_allowed = serve({"/": PAGE}, host="127.0.0.2")
    plain.routes["/"] = redirect(not_allowed.url())
    assert redirect_test(secure.url()) == ("untested", "no-answer", 0)
    assert (plain.paths, not_allowed.connections) == (["/"], 0)


def test_it_is_sent_only_for_headers_and_beside_a_known_port(sites):
    secure, plain = sites
    assert sitegauge.scan(secure.url(), "page", browser=False).metrics["page"].status == "ok"
    plain_http.PLAIN_PORTS.clear()
    assert redirect_test(secure.url()) == ("untested", "no-answer", 0)
    assert plain.connections == 0


def test_the_default_ports_go_together():
    assert plain_http._plain_twin("https://site.test/a?b") == "http://site.test/"
    assert plain_http._plain_twin("https://site.test:8443/") is None


def test_served_and_rendered_get_the_same_grade(serve):
    html = """<meta http-equiv="Content-Security-Policy" content="script-src 'nonce-a'; object-src 'none'">
        <meta name="referrer" content="unsafe-url"><body>
        <script nonce="a">document.querySelectorAll("meta").forEach(meta => meta.remove()); document.cookie = "sid=1"
        </script>"""
    headers = [("X-Frame-Options", "DENY"), ("X-Frame-Options", "DENY"), ("Set-Cookie", "a=1"), ("Set-Cookie", "b=1")]
    site = serve({"/": redirect("/home", headers={"Set-Cookie": "c=1"}), "/home": Reply(html, headers=headers)})
    served = security(site.url())
    assert served == security(site.url(), browser=True)
    results = {name: test["result"] for name, test in served["tests"].items()}
    assert results.items() >= {"csp": "inline-styles", "referrer-policy": "full-url", "cookies": "not-secure"}.items()
    assert "c and 2 more" in served["tests"]["cookies"]["advice"]


@pytest.mark.parametrize("reply", [Reply(PAGE, 500), Reply("{}", type="application/json")], ids=["error", "json"])
def test_an_answer_that_is_no_page_is_graded_by_its_headers(serve, reply):
    reply.headers = {"X-Content-Type-Options": "nosniff"}
    url = serve({"/": reply}).url()
    served = security(url)
    assert served == security(url, browser=True)
    assert (served["tests"]["nosniff"]["status"], served["tests"]["script-integrity"]["status"]) == ("pass", "untested")
