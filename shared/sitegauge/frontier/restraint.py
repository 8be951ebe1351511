"""Keeps a crawl from requesting what may act on the site, and remembers what it left alone."""

import re
from collections.abc import Callable, Iterable

from sitegauge.frontier.actions import OTHER_METHOD, judge_links, why_address_acts, why_address_is_keyed, without_keys
from sitegauge.page.document import Document


class Restraint:
    """Judges whether a URL may act. Both crawlers ask before each request, and so may the browser's thread."""

    without_keys = staticmethod(without_keys)

    def __init__(self, is_own: Callable[[str], bool], allowed: Iterable[re.Pattern[str]] = ()) -> None:
        """URLs that match a pattern in `allowed` are requested whatever they look like."""
        self.left_alone: dict[str, str] = {}
        """The reason for each URL that was refused."""
        self.labelled: dict[str, str] = {}
        """The reason for each URL to which a link with an acting caption or markup leads."""
        self.expected_keys: set[str] = set()
        """URLs in which a key is no sign of acting: those that the user named, scripts and style sheets."""
        self._plainly_linked: set[str] = set()
        self._is_own = is_own
        self._allowed = tuple(allowed)

    def read(self, document: Document, rewrite: Callable[[str], str] = str) -> None:
        """Notes the links whose caption or markup says that they act. Call it before they are followed."""
        for target, reason in judge_links(document):
            url = rewrite(target)
            if reason is None:
                self._plainly_linked.add(url)
            elif self.labelled.get(url, OTHER_METHOD).startswith(OTHER_METHOD):
                self.labelled[url] = reason

    def allows(self, url: str) -> bool:
        return any(pattern.search(url) for pattern in self._allowed)

    def refuses(self, url: str, *, expects_key: bool = False) -> bool:
        """Whether the URL must be left alone. If so, the reason is noted in `left_alone`."""
        if self.allows(url):
            return False
        reason = why_address_acts(url) or self._why_labelled(url)
        if not (reason or expects_key or url in self.expected_keys):
            reason = why_address_is_keyed(url, by_name_only=not self._is_own(url))
        if reason:
            self.left_alone[url] = reason
        return bool(reason)

    def _why_labelled(self, url: str) -> str | None:
        """A record's page often shares its address with its DELETE link. A plain link shows that a GET only reads."""
        reason = self.labelled.get(url)
        return None if reason and reason.startswith(OTHER_METHOD) and url in self._plainly_linked else reason

    def refuses_in_browser(self, url: str, kind: str) -> bool:
        """Judges a page's own request. Its scripts, style sheets and data may carry a key or a hash."""
        return self.refuses(url, expects_key=kind in ("script", "stylesheet", "xhr", "fetch", "eventsource", "font"))
