"""Tells on which line a page, a style sheet or a sitemap has something. It is asked only where there is a finding."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from sitegauge.checking.extraction.references import Reference, is_skipped
from sitegauge.page.document import Document, Element, attribute

_BEFORE_A_URL, _AFTER_A_URL = b"\"'=([> \t\n", b"\"')]<> \t\n"
_LONGEST_CSS_COMMENT = 2048
_FIRST_PART, _GROWTH = 4096, 4
_MAX_SEARCHES = 16  # Each reads the whole page. For more references than this, parsing it once is cheaper.
_PLAIN_VALUE = re.compile(r"[\w/.:#?=@%~,+-]+", re.A)  # Nobody writes these characters as entities.


class Locations:
    """Finds lines in one source. A tree that knows its lines is costly, so a page is parsed only as far as needed."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self._parsed_bytes = 0
        self._searches_left = _MAX_SEARCHES
        self._elements_by_value: dict[tuple[str, str], dict[str | None, list[Element]]] = {}
        # A search of the text goes on from the last match, so that asking in the file's order takes linear time.
        self._position, self._line = 0, 1

    def line_of_element(self, tag: str, name: str = "", word: str = "") -> int | None:
        """Returns the line of the first such element, or of the first whose attribute `name` has the word."""
        for document in self._growing_documents(_FIRST_PART):
            for element in document.select(tag):
                if not is_skipped(element) and (not name or word in attribute(element, name).lower().split()):
                    return element.source_line
        return None

    def line_of_reference(self, reference: Reference) -> int | None:
        """Returns the first line on which the reference is written."""
        if not reference.attribute:
            return self._line_in_text(reference.written, in_xml=reference.kind in ("sitemap entry", "file"))
        if line := self._line_of_only_mention(reference):
            return line
        likely_start = 0 if self._parsed_bytes else self._source.find(reference.value.encode())
        for document in self._growing_documents(likely_start + _FIRST_PART):
            for element in self._elements_with(document, reference.tag, reference.attribute).get(reference.value, ()):
                if not is_skipped(element) and (location := element.source_location):
                    span = location.attrs.get(reference.attribute, location.start_tag)
                    lines_after = reference.value.count("\n", max(0, reference.value.find(reference.written)))
                    return max(span.start_line, span.end_line - lines_after)
        return None

    def _line_of_only_mention(self, reference: Reference) -> int | None:
        """Spares the parser in the usual case: the page has the attribute just once, spelled plainly on one line."""
        if self._parsed_bytes or not self._searches_left or not _PLAIN_VALUE.fullmatch(reference.value):
            return None
        self._searches_left -= 1
        mentions = list(islice(self._occurrences(reference.value.encode()), 2))
        if len(mentions) != 1 or not self._text.endswith(f'{reference.attribute}="'.encode(), 0, mentions[0]):
            return None
        return 1 + self._text.count(b"\n", 0, mentions[0])

    def _growing_documents(self, first_size: int) -> Iterator[Document]:
        """Yields the start of the page as far as it has been parsed, then ever more of it, and at last all."""
        if self._parsed_bytes:
            yield self._document
        while self._parsed_bytes < len(self._source):
            self._parsed_bytes = self._parsed_bytes * _GROWTH or first_size
            self._elements_by_value.clear()
            self._document: Document = Document(self._source[: self._parsed_bytes], "", scripting=False, again=True)
            yield self._document

    def _elements_with(self, document: Document, tag: str, name: str) -> dict[str | None, list[Element]]:
        if (tag, name) not in self._elements_by_value:
            by_value = self._elements_by_value[tag, name] = {}
            for element in document.select(tag if name != "style" else "[style]"):
                if name != "style" or element.tag == tag:  # Any tag can have a style, and not every tag is a selector.
                    by_value.setdefault(element.attr(name), []).append(element)
        return self._elements_by_value[tag, name]

    @cached_property
    def _text(self) -> bytes:
        source = self._source
        return source.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in source else source

    def _line_in_text(self, url: str, *, in_xml: bool) -> int | None:
        """Finds a URL of CSS, of a sitemap or of robots.txt, for which the HTML parser has no element."""
        text = self._text
        for spelling in dict.fromkeys((url.replace("&", "&amp;") if in_xml else url, url)):
            for position in self._occurrences(spelling.encode()):
                nearby = max(0, position - _LONGEST_CSS_COMMENT)
                in_comment = text.rfind(b"/* ", nearby, position) > text.rfind(b"*/", nearby, position)
                if not in_comment and not text.endswith((b'href="', b'src="'), 0, position):
                    if position < self._position:
                        self._position, self._line = 0, 1
                    self._line += text.count(b"\n", self._position, position)
                    self._position = position
                    return self._line
        return None

    def _occurrences(self, url: bytes) -> Iterator[int]:
        """Yields the positions at which the URL stands by itself, and not as a part of a longer one."""
        text = self._text
        for start, end in ((self._position, len(text)), (0, self._position + len(url))):
            position = text.find(url, start, end)
            while position >= 0:
                after = position + len(url)
                if text[position - 1 : position] in _BEFORE_A_URL and text[after : after + 1] in _AFTER_A_URL:
                    yield position
                position = text.find(url, position + 1, end)
