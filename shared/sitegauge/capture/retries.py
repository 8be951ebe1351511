"""The retry policy: which answers and failures deserve another attempt, how soon, and under which user agent."""

import time
from collections.abc import Callable
from datetime import UTC
from typing import TypeVar

from sitegauge.capture.challenges import challenge_vendor
from sitegauge.capture.failures import DroppedConnection
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.response import Response

Loaded = TypeVar("Loaded")

TEMPORARY_STATUSES = frozenset({408, 425, 429, 500, 502, 503, 504, *range(520, 531)})
"""A later attempt may well get another answer. Those from 520 are Cloudflare's, for trouble with the origin."""
PAUSE_BEFORE_RELOAD = 1.0
"""Seconds before a whole page is loaded for a second time."""
_RATE_LIMIT_PAUSES = (1.0, 2.0, 4.0)
"""Seconds before each further attempt, where a rate limit names no time itself."""

_PAUSE_AFTER_ERROR = 0.25
_MISSING_OR_DOWN = TEMPORARY_STATUSES | {404, 410}
_REFUSALS = (ErrorCode.BLOCKED, ErrorCode.FORBIDDEN_ADDRESS, ErrorCode.SIGN_IN)


def pause_before_retry(result: Response | Failure, retries_made: int) -> float | None:
    """Returns the seconds to wait before one request is sent again, or None if its result stands."""
    if isinstance(result, Failure):
        return 0.0 if result.retryable and not retries_made else None
    if is_rate_limit(result):
        if retries_made >= len(_RATE_LIMIT_PAUSES):
            return None
        asked = retry_after(result)
        return _RATE_LIMIT_PAUSES[retries_made] if asked is None else asked
    # A 500 is the application's own fault, which so short a pause does not mend.
    is_brief = result.status in TEMPORARY_STATUSES and result.status != 500
    return _PAUSE_AFTER_ERROR if is_brief and not retries_made else None


def is_refusal(failure: Failure) -> bool:
    """Tells whether the failure is deliberate, so that it is not retried even where the user asks for retries."""
    return failure.code in _REFUSALS


def rejects_our_user_agent(result: Response | Failure, *, is_other_site: bool = False) -> bool:
    """Tells whether a browser's headers may get a better answer, since servers turn robots away with any status.

    A bot challenge or a rate limit is never worked around. The site that the user named is believed when it says that
    a page is missing or that it is down, so that its every such page is not loaded twice.
    """
    if isinstance(result, Failure):
        return isinstance(result, DroppedConnection)
    if result.status < 400 or (result.status in _MISSING_OR_DOWN and not is_other_site):
        return False
    return not (is_rate_limit(result) or challenge_vendor(result))


def retry_as_browser(load: Callable[[bool], Loaded], response_of: Callable[[Loaded], Response]) -> Loaded:
    """Calls `load(False)`, and then `load(True)` for a browser's headers if the site rejected our own user agent."""
    try:
        loaded = load(False)
    except Failure as failure:
        if not rejects_our_user_agent(failure):
            raise
        return load(True)
    return load(True) if rejects_our_user_agent(response_of(loaded)) else loaded


def is_rate_limit(response: Response) -> bool:
    return response.status == 429 or (response.status == 503 and bool(response.headers.first("retry-after")))


def retry_after(response: Response) -> float | None:
    """Returns the seconds that the Retry-After header asks for, if it can be read."""
    header = response.headers.first("retry-after")
    if not header or (header.isascii() and header.isdigit()):
        return float(header) if header else None
    from email.utils import parsedate_to_datetime  # slow to import, and seldom needed

    try:
        moment = parsedate_to_datetime(header)
    except (ValueError, OverflowError):
        return None
    return max(0.0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time())
