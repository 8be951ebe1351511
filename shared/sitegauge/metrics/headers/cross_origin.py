"""Tests what other origins may do with the page: read it, embed it, or keep a handle on its window."""

import re

from sitegauge.metrics.headers.score import Assessment, failed, passed, untested
from sitegauge.metrics.headers.served_page import is_secure_context
from sitegauge.page.page import Page

# One structured-field token with its parameters. A repeated header is a list, which browsers do not take.
_ITEM = re.compile(r'([a-z-]+)(?:; *[a-z*][a-z0-9_.*-]*(?:=(?:"[^"]*"|[\w:/.*?-]+))?)*')

_NOT_SHARED = passed("not-shared", 0, "No CORS header opens the page to other origins. Keep it so.")
_DEPENDS_ON_ORIGIN = untested(
    "depends-on-origin", "The answer depends on the Origin header. Make sure that it is never echoed."
)
_PUBLIC = passed("public", 0, "Any site may read the page, without cookies. Keep that to public content.")
_RESTRICTED = passed("restricted", 0, "Only {} may read the page. Make sure that Origin is never echoed.")
_NULL_ORIGIN = failed(
    "null-origin", -50, "Any site can pose as the origin null and read the page with cookies. Name real origins."
)
_NO_ORIGIN = failed("invalid", 0, "Access-Control-Allow-Origin: {} matches nothing. Send one origin, or *.")
_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://[^/\s,*]+")


def judge_cors(page: Page) -> Assessment:
    origin = _joined(page, "access-control-allow-origin")
    if not origin:
        varies = "origin" in map(str.strip, _joined(page, "vary").lower().split(","))
        return _DEPENDS_ON_ORIGIN if varies or _joined(page, "access-control-allow-credentials") else _NOT_SHARED
    if origin == "null" and _joined(page, "access-control-allow-credentials") == "true":
        return _NULL_ORIGIN
    if origin in ("*", "null"):
        return _PUBLIC
    return (_RESTRICTED if _ORIGIN.fullmatch(origin) else _NO_ORIGIN).about(origin)


_NOT_EMBEDDABLE = passed("restricted", 10, "Other sites cannot load this answer as a resource. Keep it so.")
_EMBEDDABLE = passed(
    "open", 0, "Cross-Origin-Resource-Policy: same-origin would keep this answer out of other sites' pages."
)
_INVALID_RESOURCE_POLICY = failed(
    "invalid", 0, "Browsers ignore Cross-Origin-Resource-Policy: {}. Send same-origin, once, in lower case."
)


def judge_resource_policy(page: Page) -> Assessment:
    written = _joined(page, "cross-origin-resource-policy")
    if written in ("same-origin", "same-site"):
        return _NOT_EMBEDDABLE
    return _EMBEDDABLE if written in ("", "cross-origin") else _INVALID_RESOURCE_POLICY.about(written)


_OWN_WINDOW = passed("restricted", 0, "A site that opens the page gets no handle on its window. Keep it so.")
_SHARED_WINDOW = passed(
    "open", 0, "Cross-Origin-Opener-Policy: same-origin would cut off sites that open the page in a window."
)
_OPENER_POLICIES = {
    "same-origin": _OWN_WINDOW,
    "same-origin-allow-popups": _OWN_WINDOW,
    "noopener-allow-popups": _OWN_WINDOW,
    "unsafe-none": _SHARED_WINDOW,
}


def judge_opener_policy(page: Page) -> Assessment:
    return _judge_isolation(page, "Cross-Origin-Opener-Policy", _OPENER_POLICIES)


_CONSENTING = passed("restricted", 0, "Other origins' resources load only by consent or without cookies.")
_ANY_RESOURCE = passed(
    "open", 0, "Add Cross-Origin-Embedder-Policy: require-corp if the page needs cross-origin isolation."
)
_EMBEDDER_POLICIES = {"require-corp": _CONSENTING, "credentialless": _CONSENTING, "unsafe-none": _ANY_RESOURCE}


def judge_embedder_policy(page: Page) -> Assessment:
    return _judge_isolation(page, "Cross-Origin-Embedder-Policy", _EMBEDDER_POLICIES)


_INVALID_ISOLATION = failed("invalid", 0, "Browsers ignore {}. Send one known value, once, in lower case.")
_ISOLATION_IN_CLEAR = failed("no-https", 0, "Browsers ignore {} on plain HTTP. Serve the page over HTTPS.")


def _judge_isolation(page: Page, header: str, policies: dict[str, Assessment]) -> Assessment:
    written = _joined(page, header.lower()) or "unsafe-none"
    item = _ITEM.fullmatch(written)
    if not item or item[1] not in policies:
        return _INVALID_ISOLATION.about(f"{header}: {written}")
    if item[1] != "unsafe-none" and not is_secure_context(page.url):
        return _ISOLATION_IN_CLEAR.about(header)
    return policies[item[1]]


def _joined(page: Page, name: str) -> str:
    return ", ".join(page.capture.response.headers.all(name))
