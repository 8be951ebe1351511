"""Tests whether a visitor who comes by plain HTTP is sent straight to HTTPS."""

from itertools import pairwise

from sitegauge.capture.gatherers.plain_http import PLAIN_HTTP, PlainHttp
from sitegauge.metrics.headers.score import Assessment, failed, passed, untested
from sitegauge.metrics.headers.served_page import answers, is_https
from sitegauge.model.response import Redirect
from sitegauge.page.page import Page
from sitegauge.page.urls import host_of, origin_of

# Any other error may be meant for our robot alone, or may pass.
_ERRORS_FOR_EVERYONE = (404, 410)

_DIRECT = passed("direct", 0, "Plain HTTP leads straight to HTTPS on the same host. Keep it so.")
_NO_HTTP = passed("no-http", 0, "{} accepts no connection. That is safe, but old http:// links fail.")
_OTHER_HOST = failed("other-host", -5, "Redirect {} to HTTPS on the same host first, or that host can never set HSTS.")
_DETOUR = failed("detour", -10, "The way to HTTPS leads through {}. Make the first redirect go to HTTPS.")
_MISSING = failed("missing", -20, "Answer {} with a 301 redirect to the same address on HTTPS.")
_DOWNGRADE = failed("downgrade", -20, "An HTTPS address redirects to {}. Keep every step on HTTPS.")
_NOT_ASKED = untested(
    "no-answer", "Plain HTTP gave no answer in time, or its port is unknown. Scan the http:// address."
)
_TURNED_AWAY = untested("error-status", "Plain HTTP answers with status {}. Try it in a browser.")


def judge_redirection(page: Page) -> Assessment:
    urls = [answer.url for answer in answers(page)]
    for url, onward in pairwise(urls):
        if is_https(url) and not is_https(onward):
            return _DOWNGRADE.about(origin_of(onward))
    visit = PLAIN_HTTP.part_of(page.capture) if is_https(urls[0]) else _own_visit(page)
    return _judge(visit) if visit else _NOT_ASKED


def _own_visit(page: Page) -> PlainHttp:
    """Describes a load that itself began on plain HTTP. A page that moves on by refresh or script came in clear."""
    urls = []
    for answer in answers(page):
        urls.append(answer.url)
        if is_https(answer.url) or not (isinstance(answer, Redirect) and answer.kind == "http"):
            break
    return {"urls": urls, "status": answer.status}


def _judge(visit: PlainHttp) -> Assessment:
    urls, status = visit["urls"], visit["status"]
    start, *onward = urls
    if status is None:
        return _NO_HTTP.about(origin_of(start))
    if not is_https(urls[-1]):
        if status >= 400 and status not in _ERRORS_FOR_EVERYONE:
            return _TURNED_AWAY.about(str(status))
        return _MISSING.about(origin_of(start))
    if len(onward) > 1:
        return _DETOUR.about(onward[0])
    return _DIRECT if host_of(onward[0]) == host_of(start) else _OTHER_HOST.about(origin_of(start))
