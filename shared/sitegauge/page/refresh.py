"""Reads `<meta http-equiv="refresh">` and the Refresh header."""

import re
from dataclasses import dataclass

from sitegauge.model.response import Headers
from sitegauge.page.document import Document, attribute
from sitegauge.page.urls import is_web_url, without_fragment

MAX_INTERSTITIAL_SECONDS = 2
"""A page that moves on within this time is a step on the way, and not the site."""

_REFRESH = re.compile(r"\s*+(?=[\d.])(\d*+)[\d.]*+(?:$|(?=[\s;,])\s*+[;,]?+\s*+(?:url\s*+=\s*+)?+(.*))", re.I | re.S)


@dataclass(frozen=True, slots=True)
class Refresh:
    seconds: float
    reference: str
    """Empty when the page reloads itself."""


def parse_refresh(content: str) -> Refresh | None:
    match = _REFRESH.match(content)
    if not match:
        return None
    reference = match[2] or ""
    if reference.startswith(("'", '"')):
        reference = reference[1:].partition(reference[0])[0]
    return Refresh(float(match[1] or 0), reference.strip())


def onward_url(document: Document, headers: Headers) -> str | None:
    """Returns the other page to which this one sends its visitors at once, if it does."""
    metas = document.tree.select('meta[http-equiv="refresh" i]')
    contents = (*headers.all("refresh"), *(attribute(meta, "content") for meta in metas))
    refresh = next(filter(None, map(parse_refresh, contents)), None)
    if not refresh or not refresh.reference or refresh.seconds > MAX_INTERSTITIAL_SECONDS:
        return None
    url = without_fragment(document.resolve(refresh.reference) or "")
    return url if is_web_url(url) and url != document.url else None
