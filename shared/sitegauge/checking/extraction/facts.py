"""Reads all that the built-in checkers need of a page as plain data, so that its tree can be dropped at once."""

from typing import NamedTuple

from sitegauge.checking.extraction.references import Fault, PageReferences, Reference
from sitegauge.model.response import Headers
from sitegauge.page.document import Document
from sitegauge.page.refresh import onward_url
from sitegauge.page.signals import Signals, read_signals


class PageFacts(NamedTuple):
    title: str | None
    anchors: str
    """The names that a fragment can lead to, joined with NUL."""
    signals: Signals
    onward: str | None
    links: list[str]
    """The page's links, except those that lead to one of its own anchors."""
    references: list[Reference]
    faults: list[tuple[Fault, list[int]]]
    """Each fault of the markup, with the lines that have it."""
    base_url: str
    encoding: str


def read_facts(document: Document, headers: Headers) -> PageFacts:
    """Reads what the built-in rules need from a page and from the headers that came with it."""
    referring = PageReferences(document)
    links, references = referring.links, referring.references
    onward = onward_url(document, headers) if referring.refreshes or headers.first("refresh") else None
    if onward and not referring.refreshes:
        references = [*references, Reference(onward, "refresh")]
    if document.base_url == document.url:
        anchors = set(referring.anchors)
        links = [link for link in links if link[0] != "#" or link[1:] not in anchors]
    return PageFacts(
        document.title,
        "\0".join(referring.anchors),
        read_signals(document, referring.signal_tags, headers),
        onward,
        links,
        references,
        [(fault, [line for line, _ in sorted(positions)]) for fault, positions in referring.faults.items()],
        document.base_url,
        document.encoding,
    )
