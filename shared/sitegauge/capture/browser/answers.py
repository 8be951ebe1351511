"""Turns what DevTools said about a navigation into our own response or failure."""

import codecs
from collections.abc import Iterator

from ada_url import URL

from sitegauge.capture.browser.proxy import Route, Routes
from sitegauge.capture.browser.traffic import Exchange
from sitegauge.capture.failures import DroppedConnection, insecure, redirect_loop
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.failure_reason import FailureReason, reason_of_browser_error
from sitegauge.model.response import Headers, Redirect, Response, Timings
from sitegauge.page.urls import host_of, is_web_url

_DROPPED = ("EMPTY_RESPONSE", "CONNECTION_RESET", "CONNECTION_CLOSED", "HTTP2_", "LENGTH_MISMATCH", "INCOMPLETE_CHUNK")


def response_of(exchange: Exchange, body: str | bytes | None, routes: Routes) -> Response | None:
    """Returns the exchange's response, or None if its last step got no answer."""
    heads = list(_heads(exchange))
    if len(heads) < len(exchange.steps):
        return None
    urls = [step.url for step in exchange.steps]
    answer, route = exchange.steps[-1].response or {}, _route(exchange.url, routes)
    return Response(
        exchange.url,
        *heads[-1],
        body=_as_bytes(body or b""),
        redirects=tuple(
            Redirect(url, *head, location) for url, head, location in zip(urls, heads, urls[1:], strict=False)
        ),
        timings=_timings(exchange, route) if isinstance(route, Route) else Timings(),
        protocol=answer.get("protocol", ""),
        address=route.address if isinstance(route, Route) else "",
        transferred=max(0, exchange.transferred - int(answer.get("encodedDataLength", 0))),
    )


def failure_of(exchange: Exchange, routes: Routes) -> Failure:
    url, error = exchange.url, exchange.error or ""
    if not is_web_url(url) or error in ("ERR_UNSAFE_REDIRECT", "ERR_INVALID_REDIRECT", "ERR_UNKNOWN_URL_SCHEME"):
        message = f"{exchange.steps[0].url} redirects to something that is no web address"
        return Failure(ErrorCode.INVALID_URL, message, reason=FailureReason.BAD_REDIRECT)
    if "SOCKS" in error and isinstance(route := _route(url, routes), Failure):
        return route
    if error == "ERR_TOO_MANY_REDIRECTS":
        return redirect_loop(exchange.steps[0].url)
    if "_CERT" in error or "_SSL_" in error:
        return insecure(host_of(url), error)
    if any(name in error for name in _DROPPED):
        return DroppedConnection(host_of(url))
    if "TIMED_OUT" in error:
        return Failure(ErrorCode.TIMEOUT, f"{url} did not answer in time")
    code = ErrorCode.TOO_LARGE if "TOO_BIG" in error else ErrorCode.CONNECT
    reason = reason_of_browser_error(error) if code is ErrorCode.CONNECT else None
    return Failure(code, f"The browser could not load {url}: {error}", retryable="SOCKS" in error, reason=reason)


def _heads(exchange: Exchange) -> Iterator[tuple[int, Headers]]:
    """Yields the status and headers of each answered step. A redirect by the browser itself has no raw headers."""
    raw_headers = iter(exchange.raw_headers)
    for step in exchange.steps:
        head = (next(raw_headers, None) if step.has_raw_headers else None) or step.response
        if head:
            pairs = ((name, value) for name, values in head["headers"].items() for value in values.split("\n"))
            yield int((step.response or {}).get("status") or head["statusCode"]), Headers.received(pairs)


def _route(url: str, routes: Routes) -> Route | Failure | None:
    parsed = URL(url)
    return routes.get((parsed.hostname.strip("[]"), int(parsed.port or (443 if parsed.protocol == "https:" else 80))))


def _as_bytes(body: str | bytes) -> bytes:
    """Encodes text as UTF-8 behind a byte-order mark, which outranks the charset that the page declares."""
    if isinstance(body, bytes):
        return body
    return (b"" if body.isascii() else codecs.BOM_UTF8) + body.encode(errors="replace")


def _timings(exchange: Exchange, route: Route) -> Timings:
    timing = (exchange.steps[-1].response or {}).get("timing")
    if not timing:
        return Timings(route.dns, route.connect)
    first_byte = timing["receiveHeadersEnd"]
    total = (exchange.browser_clock_end - timing["requestTime"]) * 1000 if exchange.browser_clock_end else 0
    return Timings(route.dns, route.connect, timing["sslEnd"] - timing["sslStart"], first_byte, max(first_byte, total))
