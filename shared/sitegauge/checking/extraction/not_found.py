"""Recognises a site's "not found" page when it comes with status 200."""

import re
from urllib.parse import unquote

from sitegauge.page.document import Document, spaced_text
from sitegauge.page.urls import path_of

_PLAIN_TITLE = re.compile(r"(?:error )?(?:404\W*)?(?:(?:page|file) )?not found\W*(?:404\W*)?", re.I)
_ADMISSION = re.compile(r"\b404\b|not.?found|nicht gefunden|introuvable|no encontrad|non trovat", re.I)
_TITLE_SEPARATOR = re.compile(r"\s[-|·•\u2013\u2014]\s|:\s")
_WORD = re.compile(r"\b[^\W\d]++\b")  # a word with a digit may be a time or a request's id


def is_plainly_not_found(title: str) -> bool:
    return bool(_PLAIN_TITLE.fullmatch(title))


def says_not_found(document: Document) -> bool:
    """Whether a main heading, or the title without the site's name, says nothing but "not found"."""
    texts = [*_TITLE_SEPARATOR.split(document.title or ""), *(heading.text for heading in document.select("h1"))]
    return any(is_plainly_not_found(text.strip()) or text.strip() == "404" for text in texts)


def admits_not_found(document: Document) -> bool:
    headings = [heading.text for heading in document.select("h1")]
    return bool(_ADMISSION.search(" ".join([path_of(document.url), document.title or "", *headings])))


def wording(text: str, url: str) -> list[str]:
    """Returns the words of a text, without the address that it may quote."""
    path = path_of(url).partition("?")[0]
    for echo in (url, path_of(url), path, unquote(path)):
        text = text.replace(echo, " ") if len(echo) > 1 else text
    return _WORD.findall(text)


def page_wording(document: Document) -> list[str]:
    """Returns the words of a page's text. This takes the scripts and styles out of the document."""
    return wording(spaced_text(document.tree.remove("script, style")), document.url)
