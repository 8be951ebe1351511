"""Decides whether a link works."""

from http import HTTPStatus

from sitegauge.checking.resource import Trail
from sitegauge.model.finding import Finding

_PHRASES = {status.value: f" {status.phrase}" for status in HTTPStatus}


def link_finding(url: str, trail: Trail) -> Finding | None:
    """Returns what is wrong with a link. It is None if the link works, or if its last redirect was not followed."""
    if trail.loops:
        return Finding("unable-to-retrieve", url, "It redirects without end")
    if (end := trail.end) is None:
        return None
    way = f"It redirects to {end.url}. " if trail.redirects else ""
    if end.doubt:
        return Finding("unverified", url, way + end.doubt, "warning")
    if end.failure:
        return Finding("unable-to-retrieve", url, way + end.failure.message)
    if end.status >= 400:
        return Finding("http-error", url, f"{way}It answers {status_line(end.status)}")
    return None


def status_line(status: int) -> str:
    return f"{status}{_PHRASES.get(status, '')}"
