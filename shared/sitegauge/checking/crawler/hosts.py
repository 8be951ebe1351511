"""Queues the requests to one host, and limits how hard that host is pressed."""

import time
from collections import deque

from sitegauge.capture.http.transfer import Fetch
from sitegauge.capture.retries import is_rate_limit, pause_before_retry, retry_after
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


class Host:
    """The requests that wait for one origin, and the pace at which they may be sent."""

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
        """Returns the next request, if the host's limits allow one now."""
        if not self.waiting or self.running >= self._connections or now < self.not_before:
            return None
        self.running += 1
        self.not_before = now + self._interval
        return self.waiting.popleft()

    def retries(self, fetch: Fetch, result: Response | Failure) -> bool:
        """Tells whether to send the request again. If so, the whole host pauses for as long as it needs."""
        retries_made = self._attempts.pop(fetch.url, 0)
        pause = pause_before_retry(result, retries_made)
        self._adapt_to(result, is_last_attempt=pause is None)
        if pause is None or self.given_up:
            return False
        self._attempts[fetch.url] = retries_made + 1
        self.not_before = max(self.not_before, time.monotonic() + pause)
        return True

    def _adapt_to(self, result: Response | Failure, *, is_last_attempt: bool) -> None:
        if isinstance(result, Failure):
            self._silences += result.code is ErrorCode.TIMEOUT
            if self._silences >= MAX_SILENCES and not self.own:
                self.given_up = f"Not tried, since its host let {MAX_SILENCES} requests in a row time out"
            return
        self._silences = 0
        if is_rate_limit(result):
            self._slow_down(result, is_last_attempt=is_last_attempt)
        elif self._connections < self._most:
            self._speed_up()

    def _slow_down(self, response: Response, *, is_last_attempt: bool) -> None:
        self._connections, self._successes = max(1, self._connections // 2), 0
        if is_last_attempt and not self.own:
            self.given_up = "Not tried, since its host keeps limiting the rate of requests"
        elif (asked := retry_after(response) or 0) > MAX_PAUSE:
            self.given_up = f"Not tried, since its host asked for a pause of {asked:,.0f} s"

    def _speed_up(self) -> None:
        self._successes += 1
        if self._successes >= 20:
            self._connections, self._successes = self._connections + 1, 0
