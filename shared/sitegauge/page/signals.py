"""Reads canonical URLs, languages and robots directives from a page's markup and its headers."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sitegauge.model.response import Headers
from sitegauge.page.document import Document, Element, attribute
from sitegauge.page.urls import resolve

SEARCH_ENGINES = {"googlebot": "Google", "bingbot": "Bing"}
"""The major search engines, by the names of their crawlers. Many sites shut out the others on purpose."""
_ALL_CRAWLERS = "robots"
ROBOTS_META_NAMES = frozenset({_ALL_CRAWLERS, *SEARCH_ENGINES})

_LINK = re.compile(r"<([^<>]*+)>([^<]*+)")
_PARAMETER = re.compile(r""";\s*+([\w-]++)\s*+=\s*+(?:"([^"]*+)"|([^\s;,]*+))""")
# "googlebot: noindex" is for that crawler alone; these only look the same.
_CRAWLER_PREFIX = re.compile(r"(?:^|,)\s*+(?!max-|unavailable_after)([\w-]++)\s*+:")
_VALUED = re.compile(r"\bmax-[\w-]++\s*+:\s*+[\w-]*+")


class Signals(NamedTuple):
    """What a page tells search engines. The URLs are absolute."""

    canonicals: tuple[str, ...] = ()
    hreflang: tuple[tuple[str, str], ...] = ()
    """Lower-case languages with their URLs."""
    indexed: bool = True
    """It is false if the page says noindex to all crawlers."""
    followed: bool = True
    noindex_for: tuple[str, ...] = ()
    """The major search engines that are told noindex, whether by name or along with all others."""


_SILENT = Signals()


def read_signals(document: Document, tags: Iterable[Element], headers: Headers) -> Signals:
    """`tags` are the document's `<link>` and `<meta>` elements. Those that carry no signal may be left out."""
    links: list[tuple[str, str, str | None]] = []
    robots: list[tuple[str, str]] = []
    for tag in tags:
        if tag.tag == "meta":
            robots.append(((tag.attr("property") or attribute(tag, "name")).strip().lower(), attribute(tag, "content")))
        elif href := attribute(tag, "href").strip():
            links.append((attribute(tag, "rel"), attribute(tag, "hreflang"), document.resolve(href)))
    for name, value in headers:
        if name == "x-robots-tag":
            parts = [_ALL_CRAWLERS, *_CRAWLER_PREFIX.split(value.lower())]
            robots += zip(parts[::2], parts[1::2], strict=True)
        elif name == "link":
            links += _header_links(document.url, value)
    if not (links or robots):
        return _SILENT
    related = [(rel.lower().split(), language.strip().lower(), url) for rel, language, url in links if url]
    for_all = _directives(robots, _ALL_CRAWLERS)
    return Signals(
        tuple(dict.fromkeys(url for rel, _, url in related if "canonical" in rel)),
        tuple(sorted({(language, url) for rel, language, url in related if language and "alternate" in rel})),
        indexed=for_all.isdisjoint(("noindex", "none")),
        followed=for_all.isdisjoint(("nofollow", "none")),
        noindex_for=tuple(
            engine
            for crawler, engine in SEARCH_ENGINES.items()
            if (for_all | _directives(robots, crawler)) & {"noindex", "none"}
        ),
    )


def _header_links(base: str, value: str) -> Iterator[tuple[str, str, str | None]]:
    """Yields the relation, the language and the URL of each entry of a `Link` header."""
    for written, rest in _LINK.findall(value):
        parameters = {key.lower(): quoted or bare for key, quoted, bare in _PARAMETER.findall(rest)}
        yield parameters.get("rel", ""), parameters.get("hreflang", ""), resolve(base, written)


def _directives(robots: list[tuple[str, str]], crawler: str) -> set[str]:
    text = ",".join(content for name, content in robots if name == crawler).lower()
    return set(_VALUED.sub("", text).replace(",", " ").replace(";", " ").split()) if text else set()
