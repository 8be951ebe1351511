"""Reads canonical URLs, languages and robots directives from a page's markup and its headers."""

import re

from sitegauge.checking.extraction.references import PageReferences
from sitegauge.checking.resource import Signals
from sitegauge.model.response import Headers
from sitegauge.page.document import Document
from sitegauge.page.urls import resolve

_SILENT = Signals()
_LINK = re.compile(r"<([^<>]*+)>([^<]*+)")
_PARAMETER = re.compile(r""";\s*+([\w-]++)\s*+=\s*+(?:"([^"]*+)"|([^\s;,]*+))""")
# "googlebot: noindex" is for that crawler alone; these only look the same.
_FOR_ONE_CRAWLER = re.compile(r"(?:^|,)\s*+(?!max-|unavailable_after)[\w-]++\s*+:.*", re.I)
_VALUED = re.compile(r"\bmax-[\w-]++\s*+:\s*+[\w-]*+")


def read_signals(document: Document, referring: PageReferences, headers: Headers) -> Signals:
    canonicals = [document.resolve(found.written) for found in referring.references if found.kind == "canonical"]
    hreflang = [(language, document.resolve(href)) for language, href in referring.hreflang]
    robots = referring.robots
    for name, value in headers:
        if name == "x-robots-tag":
            robots = [*robots, _FOR_ONE_CRAWLER.sub("", value)]
        elif name == "link":
            for written, rest in _LINK.findall(value):
                parameters = {key.lower(): (quoted or bare).lower() for key, quoted, bare in _PARAMETER.findall(rest)}
                if parameters.get("rel") == "canonical":
                    canonicals.append(resolve(document.url, written))
                elif parameters.get("rel") == "alternate" and "hreflang" in parameters:
                    hreflang.append((parameters["hreflang"], resolve(document.url, written)))
    if not (canonicals or hreflang or robots):
        return _SILENT
    directives = set(_VALUED.sub("", ",".join(robots).lower()).replace(",", " ").replace(";", " ").split())
    return Signals(
        tuple(dict.fromkeys(filter(None, canonicals))),
        tuple(sorted({(language, url) for language, url in hreflang if url})),
        indexed=directives.isdisjoint(("noindex", "none")),
        followed=directives.isdisjoint(("nofollow", "none")),
    )
