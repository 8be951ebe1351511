"""Decides which URLs are the site's own, which are skipped, and which stand for others."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from sitegauge.model.failure import UsageError
from sitegauge.page.urls import origin_of

if TYPE_CHECKING:
    from sitegauge.frontier.restraint import Restraint
    from sitegauge.frontier.url_glob import UrlGlob


def allowed_patterns(written: object, setting: str) -> tuple[re.Pattern[str], ...]:
    """Compiles one regular expression or a list of them. `setting` names them in an error."""
    texts = [written] if isinstance(written, str) else written
    if not isinstance(texts, list | tuple) or not all(isinstance(text, str) and text.strip() for text in texts):
        raise UsageError(f"{setting} takes regular expressions, none of them empty")
    try:
        return tuple(map(re.compile, texts))
    except re.error as error:
        raise UsageError(f"{setting}: {error.pattern!r} is not a valid pattern: {error.msg}") from None


class Scope:
    """The URLs that a crawl may follow. `url in scope` is true of the site's own."""

    def __init__(
        self,
        roots: Iterable[str] = (),
        *,
        skipped: Iterable[re.Pattern[str]] = (),
        mapped: Mapping[str, str] | None = None,
    ) -> None:
        """`roots` are normalised URLs that end in `/`. `mapped` leads from such a URL to the one that is checked."""
        self.roots = tuple(roots)
        self._skipped = tuple(skipped)
        self._mapped = sorted((mapped or {}).items(), key=lambda pair: -len(pair[0]))
        self.excluded: list[UrlGlob] = []
        self.patterns_used: set[str] = set()
        self.restraint: Restraint | None = None

    def __contains__(self, url: str) -> bool:
        return url.startswith(self.roots)

    def add_host_of(self, url: str) -> None:
        """Takes in the URL's host with both schemes, since sites mix them."""
        host = origin_of(url).partition("://")[2]
        self.roots = tuple(dict.fromkeys((*self.roots, f"{origin_of(url)}/", f"https://{host}/", f"http://{host}/")))

    def restrain(self, allowed: Iterable[re.Pattern[str]], starts: Iterable[str]) -> "Restraint":
        """From now on, skips the URLs that may act on the site, except those that match a pattern in `allowed`."""
        from sitegauge.frontier.restraint import Restraint

        self.restraint = Restraint(self.__contains__, allowed)
        self.restraint.expected_keys.update(starts)
        return self.restraint

    def leaves_alone(self, url: str) -> bool:
        return self.restraint is not None and self.restraint.refuses(url)

    def glob(self, written: str) -> "UrlGlob":
        from sitegauge.frontier.url_glob import UrlGlob

        return UrlGlob(written, self.__contains__, self.rewrite)

    def excludes(self, url: str) -> bool:
        return any(glob.matches(url) for glob in self.excluded)

    def skips(self, url: str) -> bool:
        if self._skipped and (matching := [pattern.pattern for pattern in self._skipped if pattern.search(url)]):
            self.patterns_used.update(matching)
            return True
        return (bool(self.excluded) and self.excludes(url)) or self.leaves_alone(url)

    def rewrite(self, url: str) -> str:
        """Returns the URL to check in place of a production URL."""
        for published, checked in self._mapped:
            if url.startswith(checked) and len(checked) > len(published):  # a preview below the production URL
                return url
            if url.startswith(published) or url == published[:-1]:
                return checked + url[len(published) :]
        return url

    def published(self, url: str) -> str:
        """Returns the URL that a page will have in production."""
        for published, checked in self._mapped:
            if url.startswith(checked):
                return published + url[len(checked) :]
        return url
