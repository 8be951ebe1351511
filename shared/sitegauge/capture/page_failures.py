"""Tells whether an answer is the site's page, so that an error page, a challenge or a PDF is never measured as one."""

import re
from http import HTTPStatus

from sitegauge.capture.challenges import challenge_vendor
from sitegauge.capture.retries import TEMPORARY_STATUSES
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.failure_reason import FailureReason
from sitegauge.model.response import HTML_TYPES, Headers, Response

# For these a browser looks at the first bytes.
_UNKNOWN_TYPES = ("", "unknown/unknown", "application/unknown", "*/*")
_SNIFFED_TAGS = rb"!doctype html|html|head|script|iframe|h1|div|font|table|a|style|title|b|body|br|p"
_HTML_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!--|(?:%s)[\s>])" % _SNIFFED_TAGS, re.I)


def why_not_a_page(response: Response) -> Failure | None:
    if vendor := challenge_vendor(response):
        return Failure(ErrorCode.BLOCKED, f"{response.url} answers with a bot challenge from {vendor}")
    if not 200 <= response.status < 300:
        return status_failure(response)
    if not may_be_html(response.headers):
        kind = "a download" if _is_attachment(response.headers) else response.headers.media_type
        return Failure(ErrorCode.NOT_HTML, f"{response.url} is {kind}, not an HTML page")
    if not response.body or response.body.isspace():
        return Failure(
            ErrorCode.NOT_HTML, f"{response.url} answers with an empty body", reason=FailureReason.EMPTY_BODY
        )
    if not is_html(response):
        return Failure(ErrorCode.NOT_HTML, f"{response.url} names no content type and does not look like HTML")
    return None


def why_unusable(response: Response, *, as_sheet: bool) -> str | None:
    """Returns why a browser would not take this answer as a style sheet, or otherwise as a script."""
    if not 200 <= response.status < 300:
        return f"status {response.status}"
    media_type = response.headers.media_type
    if as_sheet:
        return None if media_type in ("text/css", *_UNKNOWN_TYPES) else f"sent as {media_type}"
    return "an HTML page" if response.body[:512].lstrip().lower().startswith((b"<!doctype", b"<html")) else None


def status_failure(response: Response) -> Failure:
    phrase = next((f" {known.phrase}" for known in HTTPStatus if known == response.status), "")
    message = f"{response.url} answers {response.status}{phrase}"
    return Failure(
        ErrorCode.HTTP_STATUS, message, retryable=response.status in TEMPORARY_STATUSES, status=response.status
    )


def may_be_html(headers: Headers) -> bool:
    return headers.media_type in (*HTML_TYPES, *_UNKNOWN_TYPES) and not _is_attachment(headers)


def is_html(response: Response) -> bool:
    media_type = response.headers.media_type
    return media_type in HTML_TYPES or (media_type in _UNKNOWN_TYPES and bool(_HTML_OPENING.match(response.body)))


def _is_attachment(headers: Headers) -> bool:
    return headers.first("content-disposition").lower().startswith("attachment")
