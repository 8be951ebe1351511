"""Sends requests as a good guest: within each host's limits, with retries, and where robots.txt allows."""

import time
from collections import deque
from typing import Literal

from sitegauge.capture.http.client import HttpClient
from sitegauge.capture.http.transfer import Fetch
from sitegauge.capture.retries import is_rate_limit, rejects_our_user_agent
from sitegauge.checking.crawler.folder import Folder
from sitegauge.checking.crawler.hosts import Host
from sitegauge.frontier.scope import Scope
from sitegauge.model.failure import Failure
from sitegauge.model.response import Response
from sitegauge.page.robots import Robots
from sitegauge.page.urls import origin_of

MAX_FOREIGN_REQUESTS = 32
"""The most requests that may be under way at once to all other hosts together."""

Obeying = Literal["everywhere", "on other hosts", "nowhere"]
Answer = Response | Failure | str
"""A text says why the request was not sent."""

_LONGEST_WAIT = 0.05
_LONGEST_NEGLECT = 0.003  # of the connections, while the caller works through answers
_MAX_READY = 64


class Fetcher:
    """Takes requests with `add`, sends them side by side, and gives their answers back through `poll`."""

    def __init__(
        self,
        client: HttpClient,
        own: Scope,
        concurrency: int,
        *,
        robots: Obeying = "everywhere",
        folder: Folder | None = None,
    ) -> None:
        """The hosts of `own` URLs get `concurrency` requests at once. A `folder` answers for its URLs."""
        self._client = client
        self._own = own
        self._concurrency = concurrency
        self._obeying = robots
        self._folder = folder
        self._hosts: dict[str, Host] = {}
        self._with_work: dict[Host, None] = {}
        self._ready: deque[tuple[Fetch, Answer]] = deque()
        self._foreign_running = 0
        self._last_exchange = 0.0
        self.chains = client.chains
        self.robots_option = "--ignore-robots"
        """What the user calls the option that sets the site's own robots.txt aside."""
        self.unanswered = 0
        self.appetite = 1 if folder else 3 * concurrency
        """How many of the site's requests it should hold, to keep its connections busy."""

    def add(self, fetch: Fetch) -> None:
        self.unanswered += 1
        if self._folder and fetch.url.startswith(self._folder.url):
            self._ready.append((fetch, self._folder.answer(fetch)))
            return
        origin = origin_of(fetch.url)
        self._queue(self._hosts.get(origin) or self._meet(origin), fetch)

    def get(self, fetch: Fetch) -> Answer:
        """Waits for this one answer, and keeps the others for `poll`."""
        self.add(fetch)
        others = []
        while (answered := self.poll()) is None or answered[0] is not fetch:
            others += [answered] if answered else []
        self._ready.extendleft(reversed(others))
        self.unanswered += len(others)
        return answered[1]

    def robots_of(self, url: str) -> Robots:
        """Returns the robots.txt that applies to a URL which has been answered."""
        if self._folder:
            return Robots(self._folder.answer(Fetch(f"{self._folder.url}robots.txt")))
        return self._hosts[origin_of(url)].robots or Robots()

    def poll(self, *, wait: bool = True) -> tuple[Fetch, Answer] | None:
        """Returns the next answer, or None if a short wait brought none."""
        if not self._ready:
            self._exchange(_LONGEST_WAIT if wait else 0)
        elif len(self._ready) < _MAX_READY and time.monotonic() - self._last_exchange > _LONGEST_NEGLECT:
            self._exchange(0)
        if not self._ready:
            return None
        self.unanswered -= 1
        return self._ready.popleft()

    def _meet(self, origin: str) -> Host:
        """Sets up the queue of a new origin, whose first request is for robots.txt."""
        host = self._hosts[origin] = Host(self._concurrency, own=f"{origin}/" in self._own)
        if self._obeying == "nowhere":
            host.robots = Robots()
        else:
            host.waiting.append(Fetch(f"{origin}/robots.txt", refuses=self._own.leaves_alone))
        return host

    def _obeys(self, host: Host) -> bool:
        return self._obeying == "everywhere" or not host.own

    def _queue(self, host: Host, fetch: Fetch) -> None:
        host.waiting.append(fetch)
        if host not in self._with_work:  # the site's own hosts come first
            self._with_work = {host: None, **self._with_work} if host.own else self._with_work
            self._with_work[host] = None

    def _exchange(self, wait: float) -> None:
        """Sends what may be sent, and waits this long at most for answers."""
        self._send()
        if self._ready:
            wait = 0
        if self._client.busy:
            self._receive(wait if len(self._with_work) < 2 else min(wait, 0.01))
            if self._send():  # so that the servers work while the caller does
                self._receive(0)
        elif wait:
            time.sleep(0.005)
        self._last_exchange = time.monotonic()

    def _send(self) -> bool:
        now, sent = time.monotonic(), False
        idle = []
        for host in self._with_work:
            if not host.own and self._foreign_running >= MAX_FOREIGN_REQUESTS:
                break
            while self._clear_the_way(host) and (fetch := host.take(now)):
                self._client.start(fetch)
                self._foreign_running += not host.own
                sent = True
            if not host.waiting:
                idle.append(host)
        for host in idle:
            del self._with_work[host]
        return sent

    def _clear_the_way(self, host: Host) -> bool:
        """Answers the first requests in the queue, while they need no sending. True if one is left to send."""
        if host.robots is None:
            return not host.running
        while host.waiting:
            url = host.waiting[0].url
            answer: Answer | None = host.given_up
            if host.robots_response and url == host.robots_response.url:
                answer = host.robots_response
            elif host.robots.is_unavailable and not host.own:
                answer = "Not tried, since its host's robots.txt answers with a server error"
            elif self._obeys(host) and not host.robots.allows(url):
                answer = "robots.txt disallows it" + (f". {self.robots_option} checks it anyway" if host.own else "")
            if answer is None:
                return True
            self._ready.append((host.waiting.popleft(), answer))
        return False

    def _receive(self, wait: float) -> None:
        for fetch, result in self._client.poll(wait):
            host = self._hosts[origin_of(fetch.url)]
            host.running -= 1
            self._foreign_running -= not host.own
            is_robots = host.robots is None  # nothing else is sent before robots.txt has been read
            if self._asks_again(host, fetch, result):
                self._queue(host, fetch)
                host.waiting.rotate(is_robots)  # robots.txt goes back to the front
            elif is_robots:
                self._read_robots(host, result)
            else:
                self._ready.append((fetch, result))

    def _asks_again(self, host: Host, fetch: Fetch, result: Response | Failure) -> bool:
        """Applies the retry policy. Most hosts have no robots.txt, so they are believed when they say so."""
        is_robots = host.robots is None
        if not fetch.as_browser and rejects_our_user_agent(result, is_other_site=not (host.own or is_robots)):
            fetch.as_browser = True
            return True
        if is_robots and (isinstance(result, Failure) or is_rate_limit(result)):
            return False  # the host's first URL will show whether that lasts
        return host.retries(fetch, result)

    def _read_robots(self, host: Host, result: Response | Failure) -> None:
        response = result if isinstance(result, Response) else None
        host.robots = Robots(response)
        if host.own and response and not response.redirects:
            host.robots_response = response
        if self._obeys(host):
            host.obey_delay(host.robots.delay)
