"""Matches URLs against patterns in which `*` stands for any text."""

import fnmatch
import re
from collections.abc import Callable
from string import punctuation
from urllib.parse import quote

from sitegauge.model.failure import UsageError
from sitegauge.page.urls import origin_of, resolve

_WHOLE_URL = re.compile(r"https?\*?://", re.I)
_UP_TO_THE_PATH = re.compile(r"^[^/]+://[^/*]*")


class UrlGlob:
    """A pattern for a whole URL. One that starts with `/` is for the paths of the site that is checked."""

    def __init__(self, written: str, is_own: Callable[[str], bool], rewrite: Callable[[str], str]) -> None:
        """`rewrite` leads from a production URL to the one that is checked in its place."""
        if "\\" in written or not (written.startswith(("*", "/")) or _WHOLE_URL.match(written)):
            raise UsageError(
                f"{written} can match no URL. A pattern is no regular expression: it covers the whole URL or the whole "
                "path, and * stands for any text, as in *://example.com/* or /private/*"
            )
        self._is_own = is_own if written.startswith("/") else None
        if "*" not in written and not self._is_own:
            written = resolve(written, written) or written
        normal = quote(_UP_TO_THE_PATH.sub(lambda host: host[0].lower(), written), safe=punctuation, errors="replace")
        # In a URL, `?` and `[` stand for themselves.
        literal = re.sub(r"[?\[]", r"[\g<0>]", normal if self._is_own else rewrite(normal))
        self._pattern = re.compile(fnmatch.translate(literal))

    def matches(self, url: str) -> bool:
        if self._is_own is None:
            return bool(self._pattern.match(url))
        return self._is_own(url) and bool(self._pattern.match(url.removeprefix(origin_of(url))))
