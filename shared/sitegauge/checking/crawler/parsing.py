"""Where a fetched page becomes a document and then facts: here, or on a second core once the site proves large."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from sitegauge.checking.checker import Item
from sitegauge.checking.extraction.facts import PageFacts, read_facts
from sitegauge.checking.extraction.references import Reference
from sitegauge.model.response import Headers, Response
from sitegauge.page.document import Document

if TYPE_CHECKING:
    from sitegauge.checking.crawler.second_core import SecondCore

_WORTH_A_PROCESS = 1_000_000
"""Bytes of HTML, after which more are likely to follow."""

# Plain tuples cross between processes several times as fast as named ones.
_Parsed = tuple[PageFacts, list[tuple[str, ...]], bytes | None]
_as_reference = partial(tuple.__new__, Reference)


def served_document(response: Response) -> Document:
    """Without scripting, so that what is in `<noscript>` is checked too."""
    return Document.served(response, scripting=False)


class Parsing:
    runs_scripts = False

    def __init__(self, *, second_core: bool = False) -> None:
        """`second_core` is only for a check in which nothing looks at the tree."""
        self._may_fork = second_core
        self._bytes_seen = 0
        self._core: SecondCore[Item, _Parsed] | None = None

    def close(self) -> None:
        if self._core:
            self._core.close()

    @property
    def pending(self) -> int:
        return len(self._core.pending) if self._core else 0

    @property
    def is_full(self) -> bool:
        """No more pages should be fetched for now."""
        return False

    def document_of(self, response: Response) -> Document:
        """Every page that is checked goes through this. It may raise a `Failure`."""
        return served_document(response)

    def parse(self, item: Item) -> None:
        item.document = self.document_of(item.response)
        item.facts, item.source = read_facts(item.document, item.response.headers), item.document.source

    def hand_over(self, item: Item) -> bool:
        """If this is true, the item comes back from `finished`."""
        response = item.response
        self._bytes_seen += len(response.body)
        if self._may_fork and self._bytes_seen > _WORTH_A_PROCESS:
            self._fork()
        return self._core is not None and self._core.offer(item, response.url, tuple(response.headers), response.body)

    def finished(self, *, wait: bool) -> Item | None:
        """An item that still has no facts is left to `parse`."""
        if not self._core or not (ended := self._core.finished(wait_ms=int(wait))):
            return None
        item, parsed = ended
        if parsed:
            facts, references, source = parsed
            item.facts = facts._replace(references=list(map(_as_reference, references)))
            item.source = source or item.response.body
        return item

    def _fork(self) -> None:
        from sitegauge.checking.crawler.second_core import SecondCore, has_second_core

        self._may_fork = False
        if has_second_core():
            with suppress(OSError):
                self._core = SecondCore(_parsed)


def _parsed(url: str, pairs: tuple[tuple[str, str], ...], body: bytes) -> _Parsed:
    """The source comes back only if decoding changed it."""
    response = Response(url, 200, Headers(pairs), body)
    document = served_document(response)
    facts = read_facts(document, response.headers)
    source = None if document.source is body else document.source
    return facts._replace(references=[]), list(map(tuple, facts.references)), source
