"""Reads where a response redirects to."""

from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.failure_reason import FailureReason
from sitegauge.model.response import Response
from sitegauge.model.target import without_credentials
from sitegauge.page.urls import is_web_url, resolve, without_fragment

_REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})


def redirect_location(response: Response) -> str | None:
    """Returns where the response redirects to, if it does. Raises a failure for a place where no browser would go."""
    if response.status not in _REDIRECT_STATUSES or not (written := response.headers.first("location")):
        return None
    location = resolve(response.url, written)
    if location is None or not is_web_url(location):
        message = f"{response.url} redirects to {written[:200]!r}, which is no web address"
        raise Failure(ErrorCode.INVALID_URL, message, reason=FailureReason.BAD_REDIRECT)
    return request_url(location)


def request_url(url: str) -> str:
    """Returns the address as it goes over the wire."""
    return without_credentials(without_fragment(url))
