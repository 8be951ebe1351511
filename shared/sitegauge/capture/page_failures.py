"""Is this answer the site's page? An error page, a challenge or a PDF is never measured as if it were."""

import re
from http import HTTPStatus
from typing import TYPE_CHECKING

from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.response import HTML_TYPES, Headers, Response

if TYPE_CHECKING:
    from sitegauge.model.capture import Need

# For these a browser looks at the first bytes.
_UNKNOWN_TYPES = ("", "unknown/unknown", "application/unknown", "*/*")
_SNIFFED_TAGS = rb"!doctype html|html|head|script|iframe|h1|div|font|table|a|style|title|b|body|br|p"
_HTML_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!--|(?:%s)[\s>])" % _SNIFFED_TAGS, re.I)
_PASSING_STATUSES = frozenset({408, 425, 429, 500, 502, 503, 504, *range(520, 531)})

_CHALLENGE_HEADERS = {
    "cf-mitigated": "Cloudflare",
    "x-amzn-waf-action": "AWS WAF",
    "x-vercel-mitigated": "Vercel",
    "sg-captcha": "SiteGround",
}
# Ordinary pages of protected sites load these vendors' scripts too, so they count only with an error status.
_MARKS_ON_ERROR_PAGES = {
    b"window._cf_chl_opt": "Cloudflare",
    b"captcha-delivery.com": "DataDome",
    b"px-captcha": "HUMAN",
    b"/.well-known/ddos-guard/": "DDoS-Guard",
    b"_Incapsula_Resource": "Imperva",
}
# Challenges that come with 200. Each is matched as markup, which an article about it would have escaped.
_MARKS_ON_ANY_PAGE = {
    b'<script id="anubis_challenge"': "Anubis",
    b'<iframe id="main-iframe" src="/_Incapsula_Resource': "Imperva",
    b"<script>var s={},u,c,U,r,i,l=0,a,e=eval,w=String.fromCharCode,sucuri_cloudproxy_js": "Sucuri",
    b'<form id="challenge-form" action="/?__cf_chl': "Cloudflare",
}
_MAX_CHALLENGE_BYTES = 256 * 1024


def why_not_a_page(response: Response) -> Failure | None:
    if vendor := challenge_vendor(response):
        return Failure(ErrorCode.BLOCKED, f"{response.url} answers with a bot challenge from {vendor}")
    if not 200 <= response.status < 300:
        return status_failure(response)
    if not may_be_html(response.headers):
        kind = "a download" if _is_attachment(response.headers) else response.headers.media_type
        return Failure(ErrorCode.NOT_HTML, f"{response.url} is {kind}, not an HTML page")
    if not response.body or response.body.isspace():
        return Failure(ErrorCode.NOT_HTML, f"{response.url} answers with an empty body")
    if not is_html(response):
        return Failure(ErrorCode.NOT_HTML, f"{response.url} names no content type and does not look like HTML")
    return None


def why_unusable(response: Response, part: "Need") -> str | None:
    """Why a browser would not take this as a style sheet or a script."""
    from sitegauge.model.capture import Need  # a site check starts sooner without that module

    if not 200 <= response.status < 300:
        return f"status {response.status}"
    media_type = response.headers.media_type
    if part is Need.STYLES:
        return None if media_type in ("text/css", *_UNKNOWN_TYPES) else f"sent as {media_type}"
    return "an HTML page" if response.body[:512].lstrip().lower().startswith((b"<!doctype", b"<html")) else None


def status_failure(response: Response) -> Failure:
    phrase = next((f" {known.phrase}" for known in HTTPStatus if known == response.status), "")
    message = f"{response.url} answers {response.status}{phrase}"
    return Failure(ErrorCode.HTTP_STATUS, message, retryable=response.status in _PASSING_STATUSES)


def may_be_html(headers: Headers) -> bool:
    return headers.media_type in (*HTML_TYPES, *_UNKNOWN_TYPES) and not _is_attachment(headers)


def is_html(response: Response) -> bool:
    media_type = response.headers.media_type
    return media_type in HTML_TYPES or (media_type in _UNKNOWN_TYPES and bool(_HTML_OPENING.match(response.body)))


def challenge_vendor(response: Response) -> str | None:
    for name, value in response.headers:
        if name in _CHALLENGE_HEADERS and value.lower() in ("challenge", "captcha"):
            return _CHALLENGE_HEADERS[name]
    if len(response.body) > _MAX_CHALLENGE_BYTES:
        return None
    marks = _MARKS_ON_ANY_PAGE | (_MARKS_ON_ERROR_PAGES if response.status in (403, 429, 503) else {})
    return next((vendor for mark, vendor in marks.items() if mark in response.body), None)


def _is_attachment(headers: Headers) -> bool:
    return headers.first("content-disposition").lower().startswith("attachment")
