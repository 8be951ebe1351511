"""The security grade beside MDN's HTTP Observatory, on loopback sites: python -m benchmarks.security

Only the Observatory's scanner is imported. It asks the given host over HTTP and HTTPS and loads no sub-resource;
its install scripts, which download lists, are not run.
"""

import json
import os
import select
import socket
import socketserver
import ssl
import statistics
import threading
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import trustme

import sitegauge
from benchmarks.harness import SITEGAUGE, npm_packages, print_table, run_process, seconds, side_by_side
from sitegauge.capture.gatherers import plain_http
from tests.sites.server import Reply, Site, redirect

CSP, HSTS, XFO = "Content-Security-Policy", "Strict-Transport-Security", "X-Frame-Options"
ALLOW_ORIGIN, CORP = "Access-Control-Allow-Origin", "Cross-Origin-Resource-Policy"
COOKIE, REFERRER, NOSNIFF = "Set-Cookie", "Referrer-Policy", "X-Content-Type-Options"
POLICY = "default-src 'self'; style-src 'unsafe-inline'"
SOUND = {CSP: POLICY, HSTS: "max-age=31536000", XFO: "DENY", NOSNIFF: "nosniff"}
CREDENTIALS = {"Access-Control-Allow-Credentials": "true"}
HASH = 'integrity="sha384-AAAA"'
OUR_NAMES = {
    "content-security-policy": "csp",
    "cookies": "cookies",
    "cross-origin-resource-sharing": "cors",
    "redirection": "https-redirect",
    "strict-transport-security": "hsts",
    "subresource-integrity": "script-integrity",
    "referrer-policy": "referrer-policy",
    "x-content-type-options": "nosniff",
    "x-frame-options": "framing",
    "cross-origin-resource-policy": "resource-policy",
}
_TLS_HANDSHAKE = b"\x16"


@dataclass
class Case:
    """How a site differs from a sound one. A list repeats a header; ORIGIN stands for the request's Origin."""

    headers: dict
    html: str = ""
    plain: str = "redirect"

    def reply(self, seen):
        lists = {name: value if isinstance(value, list) else [value] for name, value in (SOUND | self.headers).items()}
        pairs = [(name, seen.headers.get("origin") if v == "ORIGIN" else v) for name in lists for v in lists[name]]
        return Reply(f"<!doctype html><title>Home</title>{self.html}", headers=[pair for pair in pairs if pair[1]])


def script(source, attributes=""):
    return Case({}, f'<script src="{source}" {attributes}></script>')


CASES = {
    "sound": Case({}),
    "no security headers": Case(dict.fromkeys(SOUND), plain="page"),
    "every bonus": Case(
        {
            CSP: "default-src 'none'; script-src 'self'; frame-ancestors 'none'",
            COOKIE: "session=1; Secure; HttpOnly; SameSite=Lax",
            REFERRER: "no-referrer",
            CORP: "same-origin",
        },
        f'<script src="https://cdn.test/a.js" {HASH} crossorigin></script>',
    ),
    "CSP: self": Case({CSP: "default-src 'self'"}),
    "CSP: unsafe-inline": Case({CSP: "default-src 'self' 'unsafe-inline'"}),
    "CSP: unsafe-eval": Case({CSP: "default-src 'self' 'unsafe-eval'"}),
    "CSP: https:": Case({CSP: "default-src https:"}),
    "CSP: strict-dynamic": Case(
        {CSP: "script-src 'nonce-a' 'strict-dynamic' 'unsafe-inline' https:; object-src 'none'"}
    ),
    "CSP: report only": Case({CSP: None, f"{CSP}-Report-Only": POLICY}),
    "CSP: upgrade only": Case({CSP: "upgrade-insecure-requests"}),
    "CSP: in meta": Case({CSP: None}, f'<meta http-equiv="{CSP}" content="{POLICY}">'),
    "CSP: meta in the body": Case({CSP: None}, f'<body><meta http-equiv="{CSP}" content="{POLICY}">'),
    "CSP: two headers": Case({CSP: ["default-src 'self' 'unsafe-inline'", "default-src 'self'"]}),
    "CSP: two headers, strict one first": Case({CSP: ["default-src 'self'", "default-src 'self' 'unsafe-inline'"]}),
    "CSP: repeated directive": Case({CSP: f"{POLICY}; default-src *"}),
    "CSP: script-src-elem unsafe-inline": Case({CSP: f"{POLICY}; script-src-elem 'unsafe-inline'"}),
    "CSP: unfilled nonce": Case({CSP: f"{POLICY}; script-src 'unsafe-inline' 'nonce-{{{{n}}}}'"}),
    "CSP: http:// script host": Case({CSP: f"{POLICY}; script-src http://cdn.test"}),
    "CSP: no object-src": Case({CSP: "script-src 'self'"}),
    "cookie: secure": Case({COOKIE: "theme=1; Secure"}),
    "cookie: not Secure": Case({COOKIE: "theme=1", HSTS: None}),
    "cookie: not Secure, HSTS": Case({COOKIE: "theme=1"}),
    "cookie: session not Secure": Case({COOKIE: "session=1; HttpOnly", HSTS: None}),
    "cookie: session not HttpOnly": Case({COOKIE: "session=1; Secure"}),
    "cookie: connect.sid not HttpOnly": Case({COOKIE: "connect.sid=1; Secure"}),
    "cookie: CSRF, no SameSite": Case({COOKIE: "csrftoken=1; Secure"}),
    "cookie: deletion": Case({COOKIE: "session=; Max-Age=0"}),
    "cookie: unknown SameSite": Case({COOKIE: "theme=1; Secure; SameSite=Sometimes"}),
    "cookie: __Host- with a path": Case({COOKIE: "__Host-a=1; Secure; Path=/app"}),
    "CORS: *": Case({ALLOW_ORIGIN: "*"}),
    "CORS: null with credentials": Case({ALLOW_ORIGIN: "null"} | CREDENTIALS),
    "CORS: Origin echoed": Case({ALLOW_ORIGIN: "ORIGIN"} | CREDENTIALS),
    "HTTP: serves the page": Case({}, plain="page"),
    "HTTP: detour": Case({}, plain="detour"),
    "HSTS: a day": Case({HSTS: "max-age=86400"}),
    "HSTS: max-age=0": Case({HSTS: "max-age=0"}),
    "HSTS: two headers": Case({HSTS: [SOUND[HSTS]] * 2}),
    "HSTS: no semicolon": Case({HSTS: "max-age=31536000 includeSubDomains"}),
    "script: own": script("/a.js"),
    "script: no hash": script("https://cdn.test/a.js"),
    "script: //host": script("//cdn.test/a.js"),
    "script: http://": script("http://cdn.test/a.js"),
    "script: MD5 hash": script("https://cdn.test/a.js", 'integrity="md5-AAAA" crossorigin'),
    "script: hash, no crossorigin": script("https://cdn.test/a.js", HASH),
    "referrer: unsafe-url": Case({REFERRER: "unsafe-url"}),
    "referrer: origin": Case({REFERRER: "origin"}),
    "referrer: unknown": Case({REFERRER: "strict"}),
    "referrer: meta name": Case({}, '<meta name="referrer" content="unsafe-url">'),
    "nosniff: twice": Case({NOSNIFF: ["nosniff"] * 2}),
    "framing: X-Frame-Options twice": Case({XFO: ["DENY"] * 2}),
    "framing: ALLOW-FROM": Case({XFO: "ALLOW-FROM https://friend.test"}),
    "framing: frame-ancestors *": Case({CSP: f"{POLICY}; frame-ancestors *"}),
    "resource policy: unknown": Case({CORP: "mine"}),
}


class _Switch(socketserver.BaseRequestHandler):
    """The Observatory uses one port for both protocols, so the first byte decides which site answers."""

    def handle(self):
        secure, plain = self.server.sites
        site = secure if self.request.recv(1, socket.MSG_PEEK) == _TLS_HANDSHAKE else plain
        with suppress(OSError), socket.create_connection((site.host, site.port)) as onward:
            other_end = {self.request: onward, onward: self.request}
            for end in other_end:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := (ready := select.select(other_end, [], [])[0][0]).recv(65536):
                other_end[ready].sendall(data)


@contextmanager
def hosted(case, tls, latency=0):
    """Gives the site's host:port."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Switch) as switch:
        port = switch.server_address[1]
        to_https = redirect(f"https://127.0.0.1:{port}/", 301)
        first = {"redirect": to_https, "page": case.reply, "detour": redirect("/en"), "silent": Reply(delay=60)}
        secure = Site({"/": case.reply}, tls=tls, latency=latency)
        with secure, Site({"/": first[case.plain], "/en": to_https}, latency=latency) as plain:
            switch.sites, switch.daemon_threads = (secure, plain), True
            threading.Thread(target=switch.serve_forever, args=(0.05,), daemon=True).start()
            plain_http.PLAIN_PORTS[port] = port
            yield f"127.0.0.1:{port}"
            switch.shutdown()


def observatory_command():
    package = npm_packages("observatory", "@mdn/mdn-http-observatory@1.4.8") / "node_modules/@mdn/mdn-http-observatory"
    (package / "conf/hsts-preload.json").write_text("{}")  # no loopback site is on the real list
    return "node", Path(__file__).with_suffix(".mjs"), package / "src/scanner/index.js"


def observe(*hosts):
    return json.loads(run_process(*observatory_command(), *hosts).output)


def grade(host):
    return sitegauge.scan(host, "headers", browser=False).metrics["headers"].value["security"]


def compare_points(tls):
    with ExitStack() as sites:
        hosts = [sites.enter_context(hosted(case, tls)) for case in CASES.values()]
        results = list(zip(CASES, map(grade, hosts), observe(*hosts), strict=True))
    differences = [
        (case, OUR_NAMES[name], ours["tests"][OUR_NAMES[name]]["points"], points)
        for case, ours, theirs in results
        for name, points in theirs["points"].items()
        if points != ours["tests"][OUR_NAMES[name]]["points"]
    ]
    same = sum(ours["score"] == theirs["score"] for _, ours, theirs in results)
    print(f"The same score on {same} of {len(results)} sites. The differences, in points:\n")
    print_table(("Site", "Test", "sitegauge", "Observatory"), *differences)


def compare_speed(tls):
    rows = []
    for latency in (0, 0.05):
        with hosted(Case({}, "<p>Some <a href=/more>text</a></p>" * 3000), tls, latency) as host:
            warm = {
                "ours": lambda: statistics.median(seconds(lambda: grade(host)) for _ in range(9)),
                "theirs": lambda: statistics.median(scan["seconds"] for scan in observe(*[host] * 9)),
            }
            ours, theirs = side_by_side(warm, rounds=3).values()
            rows.append((f"Warm, {latency * 1000:.0f} ms per answer", ours * 1000, theirs * 1000, theirs / ours))
            if not latency:  # another process knows no HTTP port for this one, so it is given the http:// address
                cold = {
                    "ours": lambda: (
                        run_process(SITEGAUGE, "scan", f"http://{host}", "-m", "headers", "--no-browser").wall
                    ),
                    "theirs": lambda: run_process(*observatory_command(), host).wall,
                }
                ours, theirs = side_by_side(cold).values()
                rows.append(("A new process", ours * 1000, theirs * 1000, theirs / ours))
    print_table(("A 100 kB page", "sitegauge, ms", "Observatory, ms", "Ratio"), *rows)


def time_the_extra_request(tls):
    with ExitStack() as sites:
        plain = {"not asked": "redirect", "redirects": "redirect", "stays silent": "silent"}
        hosts = {name: sites.enter_context(hosted(Case({}, plain=kind), tls, 0.05)) for name, kind in plain.items()}
        del plain_http.PLAIN_PORTS[int(hosts["not asked"].partition(":")[2])]
        times = side_by_side({name: lambda host=host: seconds(lambda: grade(host)) for name, host in hosts.items()}, 9)
    print_table(("Plain HTTP, 50 ms per answer", "Scan, ms"), *((name, time * 1000) for name, time in times.items()))


def main():
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    observatory_command()  # installs it while the usual authorities are still trusted
    with authority.cert_pem.tempfile() as path:
        os.environ.update(SSL_CERT_FILE=path, NODE_EXTRA_CA_CERTS=path, no_proxy="*", npm_config_no_proxy="*")
        compare_points(tls)
        compare_speed(tls)
        time_the_extra_request(tls)


if __name__ == "__main__":
    main()
