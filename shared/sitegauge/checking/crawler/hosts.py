"""How hard one host is pressed, and when a request is worth another try."""

import time
from collections import deque
from datetime import UTC

from sitegauge.capture.transfer import Fetch
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.response import Response
from sitegauge.page.robots import Robots

FOREIGN_CONNECTIONS = 2
FOREIGN_INTERVAL = 0.05
MAX_PAUSE = 60.0
"""A host that asks for a longer pause is left alone."""
MAX_CRAWL_DELAY = 10.0
MAX_SILENCES = 8
"""Timeouts in a row, after which a host is given up."""

_RATE_LIMIT_PAUSES = (1.0, 2.0, 4.0)
_TROUBLE_PAUSE = 0.25
_PASSING_STATUSES = frozenset({408, 502, 503, 504})


class Host:
    """One origin's queue."""

    def __init__(self, connections: int, *, own: bool) -> None:
        self.own = own
        self.waiting: deque[Fetch] = deque()
        self.running = 0
        self.robots: Robots | None = None
        """None until robots.txt has been read."""
        self.robots_response: Response | None = None
        self.given_up: str | None = None
        self.not_before = 0.0
        self._most = self._connections = connections if own else min(connections, FOREIGN_CONNECTIONS)
        self._interval = 0.0 if own else FOREIGN_INTERVAL
        self._attempts: dict[str, int] = {}
        self._silences = self._successes = 0

    def obey_delay(self, seconds: float) -> None:
        self._interval = max(self._interval, min(seconds, MAX_CRAWL_DELAY))

    def take(self, now: float) -> Fetch | None:
        if not self.waiting or self.running >= self._connections or now < self.not_before:
            return None
        self.running += 1
        self.not_before = now + self._interval
        return self.waiting.popleft()

    def retries(self, fetch: Fetch, result: Response | Failure) -> bool:
        """May another attempt end better? If so, the whole host pauses for as long as it needs."""
        pause = self._pause_after(result, self._attempts.get(fetch.url, 0))
        if pause is None or self.given_up:
            self._attempts.pop(fetch.url, None)
            return False
        self._attempts[fetch.url] = self._attempts.get(fetch.url, 0) + 1
        self.not_before = max(self.not_before, time.monotonic() + pause)
        return True

    def _pause_after(self, result: Response | Failure, retries: int) -> float | None:
        if isinstance(result, Failure):
            self._silences += result.code is ErrorCode.TIMEOUT
            if self._silences >= MAX_SILENCES and not self.own:
                self.given_up = f"Not tried, since its host let {MAX_SILENCES} requests in a row time out"
            return 0.0 if result.retryable and not retries else None
        self._silences = 0
        if is_rate_limit(result):
            return self._slow_down(result, retries)
        if self._connections < self._most:
            self._speed_up()
        return _TROUBLE_PAUSE if result.status in _PASSING_STATUSES and not retries else None

    def _slow_down(self, response: Response, retries: int) -> float | None:
        self._connections, self._successes = max(1, self._connections // 2), 0
        asked = _retry_after(response.headers.first("retry-after"))
        if asked is not None and asked > MAX_PAUSE:
            self.given_up = f"Not tried, since its host asked for a pause of {asked:,.0f} s"
        if retries < len(_RATE_LIMIT_PAUSES):
            return _RATE_LIMIT_PAUSES[retries] if asked is None else asked
        if not self.own:
            self.given_up = "Not tried, since its host keeps limiting the rate of requests"
        return None

    def _speed_up(self) -> None:
        self._successes += 1
        if self._successes >= 20:
            self._connections, self._successes = self._connections + 1, 0


def is_rate_limit(response: Response) -> bool:
    return response.status == 429 or (response.status == 503 and bool(response.headers.first("retry-after")))


def _retry_after(header: str) -> float | None:
    if not header or (header.isascii() and header.isdigit()):
        return float(header) if header else None
    from email.utils import parsedate_to_datetime

    try:
        moment = parsedate_to_datetime(header)
    except (ValueError, OverflowError):
        return None
    return max(0.0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time())
