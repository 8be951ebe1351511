"""Reads a site's robots.txt."""

import re

from sitegauge.model.response import Response

AGENT = "sitegauge"
MAX_ROBOTS_BYTES = 512 * 1024
"""A little more than RFC 9309 asks a crawler to read."""

_COMMENT = re.compile(rb"#[^\r\n]*")


class Robots:
    def __init__(self, response: Response | None = None) -> None:
        """A file that is missing or cannot be had forbids nothing, so that the site's own answers are reported."""
        self.url = response.url if response else ""
        self.source = b""
        """The file's text, in UTF-8."""
        self.problem: str | None = None
        """Why a search engine may not read it as it was meant."""
        self.is_unavailable = response is not None and 500 <= response.status < 600
        """RFC 9309 has a crawler keep off a host whose robots.txt answers with a server error."""
        if response and self.is_unavailable:
            self.problem = f"It answers {response.status}, which tells search engines to keep off the whole site"
        self._rules = None
        if response and 200 <= response.status < 300 and response.body:
            from protego import Protego

            text, problem = _read(response.body)
            self.source, self._rules = text.encode(), Protego.parse(text)
            self.problem = None if text.lstrip().startswith("<") else problem  # many sites answer any path with a page

    def allows(self, url: str, agent: str = AGENT) -> bool:
        return self._rules is None or self._rules.can_fetch(url, agent)

    @property
    def delay(self) -> float:
        """The seconds that the site asks for between two requests."""
        return (self._rules and self._rules.crawl_delay(AGENT)) or 0.0

    @property
    def sitemaps(self) -> list[str]:
        return list(self._rules.sitemaps) if self._rules else []


def _read(body: bytes) -> tuple[str, str | None]:
    """Returns the text, and what is wrong with the file. RFC 9309 has a crawler use whatever rules it can read."""
    import webencodings

    text, _ = webencodings.decode(body[:MAX_ROBOTS_BYTES], "utf-8")
    if len(body) > MAX_ROBOTS_BYTES:  # half of a line could forbid far more than the whole one
        return text.rpartition("\n")[0], f"Only its first {MAX_ROBOTS_BYTES >> 10} KB are read"
    try:
        _COMMENT.sub(b"", body).decode()
    except UnicodeDecodeError:
        return text, "It is not in UTF-8, so search engines may misread it"
    return text, None
