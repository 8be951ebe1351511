"""Picks the words of a page that are worth watching: its description, its main heading and its blocks of text."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from textwrap import wrap
from typing import NamedTuple

from turbohtml import Text

from sitegauge.metrics.content.value import quote
from sitegauge.page.document import Document, Element, Node, attribute
from sitegauge.page.page import Page
from sitegauge.page.visible_text import joined, lines_of

_MAX_BLOCKS = 200
_MAX_BLOCK_LENGTH = 200
_MAX_CHARACTERS = 16_000
_MAX_LINES_READ = 5_000
_MAX_LEVELS_UP = 6
_MIN_ENTRIES_OF_A_FEED = 3

_NOT_WORDING = """nav, time, relative-time, marquee, blockquote, select, textarea, dialog, [role~=navigation],
    [role~=feed], [role~=timer], [role~=marquee], [role~=log], [role~=dialog], [role~=alertdialog]"""
# An entry of a feed has a date, or a heading that leads to its own page.
_SIGNS_OF_AN_ENTRY = """time, .date, [class*="-date"], [class*="_date"],
    :is(h1, h2, h3, h4) a[href], a[href] :is(h1, h2, h3, h4)"""
_AFTER_A_SENTENCE = re.compile(r"(?<=[.!?]) |(?<=[。\uff01\uff1f])")
_WORD = re.compile(r"[^\W_]")


class Wording(NamedTuple):
    description: str
    heading: str
    blocks: list[str]
    has_all_blocks: bool


def wording_of(page: Page) -> Wording:
    document = page.document
    meta = document.tree.select_one('meta[name="description" i]')
    description = quote(attribute(meta, "content")) if meta else ""
    lines = lines_of(document, frozenset([*document.select(_NOT_WORDING), *_feed_entries(document)]))
    main_heading: Element | None = None
    heading: list[str] = []
    blocks: dict[str, None] = {}
    room = _MAX_CHARACTERS
    for line in islice(lines, _MAX_LINES_READ):
        if not _WORD.search(text := joined(line)):
            continue
        worded = [node for node in line if node.text.strip()]
        if (h1 := _enclosing(worded[0].parent, "h1")) is not None and main_heading in (None, h1):
            main_heading = h1
            heading.append(text)
        elif not _is_mostly_links(worded):  # such a line is a menu or a headline
            for piece in map(quote, _pieces(text[: _MAX_CHARACTERS + _MAX_BLOCK_LENGTH])):
                if len(blocks) == _MAX_BLOCKS or len(piece) > room:
                    return Wording(description, quote(" ".join(heading)), list(blocks), has_all_blocks=False)
                if piece not in blocks:
                    blocks[piece] = None
                    room -= len(piece)
    return Wording(description, quote(" ".join(heading)), list(blocks), next(lines, None) is None)


def _feed_entries(document: Document) -> list[Element]:
    """Returns the entries of lists of posts, headlines or products: like siblings, each with a sign of an entry."""
    candidates: set[Element] = set()
    for sign in document.select(_SIGNS_OF_AN_ENTRY):
        if not attribute(sign, "href").startswith("#"):  # a manual's headings link to themselves
            candidates.update(islice(_ancestors(sign), _MAX_LEVELS_UP))
    entries = [each for each in candidates if each.tag in ("article", "li", "tr") or attribute(each, "class")]
    alike = Counter((each.parent, _name(each)) for each in entries)
    return [each for each in entries if alike[each.parent, _name(each)] >= _MIN_ENTRIES_OF_A_FEED]


def _pieces(text: str) -> Iterator[str]:
    """Cuts a long text at every sentence, so that an edit of one sentence leaves the other pieces as they were."""
    for sentence in _AFTER_A_SENTENCE.split(text) if len(text) > _MAX_BLOCK_LENGTH else [text]:
        if len(sentence) > _MAX_BLOCK_LENGTH:
            yield from wrap(
                sentence, _MAX_BLOCK_LENGTH, break_long_words=not sentence.isascii(), break_on_hyphens=False
            )
        elif sentence:
            yield sentence


def _name(element: Element) -> str:
    """Returns the tag with its first class. One with a digit names a post or a build, and is left out."""
    names = attribute(element, "class").split()
    return f"{element.tag}.{next((name for name in names if not re.search(r'[0-9]', name)), '')}"


def _is_mostly_links(line: list[Text]) -> bool:
    linked = sum(len(node.text.strip()) for node in line if _leads_to_a_page(node.parent))
    return linked > sum(len(node.text.strip()) for node in line) / 2


def _leads_to_a_page(node: Node | None) -> bool:
    link = _enclosing(node, "a")
    return link is not None and "href" in link.attrs and not attribute(link, "href").startswith(("tel:", "mailto:"))


def _enclosing(node: Node | None, tag: str) -> Element | None:
    return next((each for each in islice(_ancestors(node), _MAX_LEVELS_UP) if each.tag == tag), None)


def _ancestors(node: Node | None) -> Iterator[Element]:
    """Yields the element itself, and then those around it."""
    while isinstance(node, Element):
        yield node
        node = node.parent
