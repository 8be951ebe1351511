"""Reads sitemaps and their indexes, which may be XML, a feed or plain text, and may be gzipped."""

import zlib
from gzip import BadGzipFile, GzipFile
from io import BytesIO
from typing import NamedTuple
from xml.parsers import expat

import webencodings

MAX_SITEMAP_BYTES = 50 * 1024 * 1024
"""The protocol's own limit."""

# For each root, the path to its URLs. An image's or a video's <loc> is one level deeper.
_URL_PATHS = {
    "urlset": ["urlset", "url", "loc"],
    "sitemapindex": ["sitemapindex", "sitemap", "loc"],
    "rss": ["rss", "channel", "item", "link"],
    "feed": ["feed", "entry", "link"],
}


class SitemapError(ValueError):
    """Says why a sitemap cannot be read."""


class Sitemap(NamedTuple):
    source: bytes
    """The file's text, unzipped and in UTF-8."""
    urls: list[str]
    is_index: bool = False
    problem: str | None = None
    """What is wrong with some of its entries. The others are in `urls`."""


def read_sitemap(body: bytes) -> Sitemap:
    """Returns the URLs that a sitemap lists, or raises a `SitemapError` that says what is wrong with it."""
    content = _unzipped(body) if body.startswith(b"\x1f\x8b") else body
    if len(content) > MAX_SITEMAP_BYTES:
        raise SitemapError(f"It has more than {MAX_SITEMAP_BYTES >> 20} MB")
    try:
        text, _ = webencodings.decode(content, "utf-8", errors="strict")
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise SitemapError(f"Line {line} is not in UTF-8, which the sitemap protocol requires") from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    markup = text.lstrip()  # templates often leave a blank line before <?xml
    if not markup:
        raise SitemapError("It is empty")
    if not markup.startswith("<"):
        return Sitemap(text.encode(), _listed_urls(text))
    if markup[:14].lower() == "<!doctype html":
        raise SitemapError("It is an HTML page")
    reader = _XmlReader()
    try:
        reader.parser.Parse(markup, True)
    except expat.ExpatError as error:
        line = error.lineno + text.count("\n", 0, len(text) - len(markup))
        raise SitemapError(f"Line {line} is not valid XML: {expat.ErrorString(error.code)}") from None
    problem = None
    if lacking := reader.entries_without_url:
        problem = f"{lacking:,} of its entries {'has' if lacking == 1 else 'have'} no <loc>"
    return Sitemap(text.encode(), reader.urls, reader.root == "sitemapindex", problem)


def _unzipped(body: bytes) -> bytes:
    try:
        return GzipFile(fileobj=BytesIO(body)).read(MAX_SITEMAP_BYTES + 1)
    except (BadGzipFile, EOFError, zlib.error):
        raise SitemapError("Its gzip data is truncated or damaged") from None


def _listed_urls(text: str) -> list[str]:
    lines = [line.strip() for line in text.split("\n")]
    for number, line in enumerate(lines, 1):
        if line and not line.lower().startswith(("http://", "https://")):
            raise SitemapError(f"It is not XML, and line {number} is not a full URL")
    return list(filter(None, lines))


class _XmlReader:
    def __init__(self) -> None:
        self.root = ""
        self.urls: list[str] = []
        self.entries_without_url = 0
        self._urls_before_entry = 0
        self._path: list[str] = []
        self._text: list[str] = []
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._open
        self.parser.EndElementHandler = self._close
        self.parser.CharacterDataHandler = self._text.append
        self.parser.EntityDeclHandler = self._refuse_entities

    def _open(self, name: str, attributes: dict[str, str]) -> None:
        self._path.append(name.rpartition(":")[2])
        self.root = self._path[0]
        if self.root not in _URL_PATHS:
            raise SitemapError(f"It starts with <{name}>, not <urlset> or <sitemapindex>")
        self._text.clear()
        if self.root == "feed" and attributes.get("rel", "alternate") == "alternate":
            self._text.append(attributes.get("href", ""))

    def _close(self, _name: str) -> None:
        if self._path == _URL_PATHS[self.root] and (url := "".join(self._text).strip()):
            self.urls.append(url)
        if len(self._path) == 2 and self._path[1] in ("url", "sitemap"):
            self.entries_without_url += len(self.urls) == self._urls_before_entry
            self._urls_before_entry = len(self.urls)
        self._path.pop()

    def _refuse_entities(self, *_: object) -> None:
        raise SitemapError("It declares entities, which a sitemap has no use for")
