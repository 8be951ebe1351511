"""Reads the text that a page shows, as far as its markup tells. What only a style sheet hides counts as shown."""

import re
from collections.abc import Iterator

from turbohtml import Text

from sitegauge.page.document import Document, Element, Node, attribute, is_shadow_root
from sitegauge.page.page import Page

_NEVER_SHOWN = frozenset(
    "head title script style noscript noembed noframes iframe object video audio canvas datalist desc metadata".split()
)
_ON_A_LINE_OF_ITS_OWN = frozenset(
    "address article aside blockquote br button caption center dd details dialog div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol option p pre section summary table td "
    "text textarea th tr ul xmp".split()
)
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
_WITHOUT_WIDTH = re.compile("[\u00ad\u200b\u2060\ufeff]")


def visible_text(page: Page) -> str:
    """Returns the page's text with a line for each block, and single spaces. Share it with `page.view`."""
    return text_of(page.document)


def text_of(document: Document, leaving_out: frozenset[Element] = frozenset()) -> str:
    """Returns a document's visible text, with that of its shadow roots, and without that of the given elements."""
    return "\n".join(filter(None, map(joined, lines_of(document, leaving_out))))


def lines_of(document: Document, leaving_out: frozenset[Element] = frozenset()) -> Iterator[list[Text]]:
    """Yields the text nodes of each visible line. Some lines are only white space."""
    skipped = {*leaving_out, *_hidden_elements(document)}
    line: list[Text] = []
    waiting: list[Node | None] = [None, document.tree.root]  # None ends a line
    while waiting:
        node = waiting.pop()
        if isinstance(node, Text):
            line.append(node)
        elif node is None:
            if line:
                yield line
                line = []
        elif isinstance(node, Element) and (tag := node.tag) not in _NEVER_SHOWN and node not in skipped:
            is_shadow = tag == "template" and is_shadow_root(node)
            children = (document.template_contents.get(node, node) if is_shadow else node).children[::-1]
            waiting += [None, *children, None] if tag in _ON_A_LINE_OF_ITS_OWN else children


def joined(line: list[Text]) -> str:
    return " ".join(_WITHOUT_WIDTH.sub("", "".join([node.text for node in line])).split())


def _hidden_elements(document: Document) -> list[Element]:
    styled = [each for each in document.select("[style]") if _HIDING_STYLE.search(attribute(each, "style"))]
    return [*styled, *document.select('[hidden]:not([hidden="until-found" i]), dialog:not([open])')]
