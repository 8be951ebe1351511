"""Queues the URLs that a crawl has yet to visit. It fetches nothing, so both crawlers can use it."""

from collections import deque

from sitegauge.frontier.scope import Scope
from sitegauge.frontier.traps import Traps

UNLIMITED = -1


class Frontier:
    """Gives out each URL once, breadth first: `add`, then `take`, visit, `add` what the page links to, and `done`.

    Under a depth limit, a level is finished before the next begins. Otherwise a slow page could make a URL seem
    deeper than it is, and results would differ from run to run. `by_level` asks for the same without a limit, so that
    the pages of a level have all said what a link does before it is followed.
    """

    def __init__(
        self, scope: Scope, max_depth: int = UNLIMITED, traps: Traps | None = None, *, by_level: bool = False
    ) -> None:
        self.scope = scope
        self.traps = traps or Traps()
        self.depths: dict[str, int] = {}
        """Every URL that was accepted."""
        self._max_depth = max_depth
        self._by_level = by_level or max_depth != UNLIMITED
        self._level = 0
        self._queue: deque[str] = deque()
        self._deeper: dict[str, None] = {}
        self._taken: set[str] = set()

    def __len__(self) -> int:
        """How many URLs are waiting or being visited."""
        return len(self._queue) + len(self._deeper) + len(self._taken)

    def add(self, url: str, depth: int = 0, via: str | None = None) -> bool:
        """Queues a normalised URL without a fragment, found on `via`. Returns False if it is known or refused."""
        if url in self.depths:
            if url in self._deeper and depth <= self._level:  # a redirect is a shorter way to it
                del self._deeper[url]
                self._enqueue(url, depth)
            return False
        if url not in self.scope or UNLIMITED < self._max_depth < depth or self.scope.skips(url):
            return False
        if via and self.traps.refuses(url, via):
            return False
        self._enqueue(url, depth)
        return True

    def mark_visited(self, url: str, depth: int) -> None:
        """Notes a URL that an earlier run visited, or at which a browser arrived by itself."""
        self.depths.setdefault(url, depth)

    def take(self) -> str | None:
        """Returns the next URL, or None if none can be visited now. More may come until the frontier is empty."""
        while True:
            if not self._queue and not self._taken and self._deeper:
                self._level = min(map(self.depths.__getitem__, self._deeper))
                self._queue.extend(url for url in self._deeper if self.depths[url] == self._level)
                self._deeper = {url: None for url in self._deeper if self.depths[url] > self._level}
            if not self._queue:
                return None
            url = self._queue.popleft()
            # A page that was read while the URL waited may have shown that it acts.
            if not (self.traps.has_closed(url) or self.scope.leaves_alone(url)):
                self._taken.add(url)
                return url

    def done(self, url: str) -> None:
        self._taken.discard(url)

    def _enqueue(self, url: str, depth: int) -> None:
        self.depths[url] = depth
        if self._by_level and depth > self._level:
            self._deeper[url] = None
        else:
            self._queue.append(url)
