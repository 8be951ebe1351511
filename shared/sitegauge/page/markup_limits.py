"""Refuses the two shapes of markup that would cost far more than their size: runaway nesting and runaway copies."""

from collections.abc import Iterator
from itertools import accumulate, islice

import turbohtml

from sitegauge.model.failure import ErrorCode, Failure

MAX_DEPTH = 512
"""The parser, like a browser's, puts elements that would be deeper than this side by side."""
MAX_ELEMENTS_AT_MAX_DEPTH = 10_000
MAX_GROWTH = 32
"""Formatting elements may take this many times the page's size, and `_FREE_GROWTH` bytes more."""

_FREE_GROWTH = 10_000_000
_BYTES_PER_ELEMENT = 80
_SAMPLE_STEP = MAX_GROWTH - 1  # With a larger step, one long attribute in the sample could refuse a sound page.
_CHUNK = 65_536
_FORMATTING_TAGS = "a b big code em font i nobr s small strike strong tt u".split()


def refuse_costly_markup(markup: bytes) -> None:
    """Tries out the start of a large or suspicious page, and raises a `Failure` before the whole of it is parsed."""
    for size in _trial_sizes(markup):
        tree = turbohtml.parse(markup[:size], positions=False, allow_declarative_shadow_roots=False)
        refuse_runaway_copies(tree, size)
        # Past the greatest depth, the parser walks through all open elements for each further tag.
        if tree.xpath(f"count({'/*' * MAX_DEPTH}) > {MAX_ELEMENTS_AT_MAX_DEPTH}"):
            message = f"The page nests more than {MAX_ELEMENTS_AT_MAX_DEPTH:,} elements {MAX_DEPTH} deep or deeper"
            raise Failure(ErrorCode.TOO_LARGE, message)


def refuse_runaway_copies(tree: turbohtml.Node, page_size: int) -> None:
    """Raises a `Failure` if unclosed tags such as `<font>`, which each new paragraph opens again, dwarf the page."""
    sample = islice(tree.iter_elements(_FORMATTING_TAGS), _SAMPLE_STEP, None, _SAMPLE_STEP)
    sizes = (_BYTES_PER_ELEMENT + sum(len(name) + len(each.attr(name) or "") for name in each.attrs) for each in sample)
    if any(total * _SAMPLE_STEP > MAX_GROWTH * page_size + _FREE_GROWTH for total in accumulate(sizes)):
        message = f"Formatting tags that are never closed make the page more than {MAX_GROWTH} times as large"
        raise Failure(ErrorCode.TOO_LARGE, message)


def _trial_sizes(markup: bytes) -> Iterator[int]:
    """Yields a size each time that the surplus of start tags has doubled, and one early in any page of over 1 MB."""
    unclosed, threshold = 0, MAX_ELEMENTS_AT_MAX_DEPTH
    for end in range(_CHUNK, len(markup), _CHUNK) if len(markup) > 2 * _CHUNK else ():
        unclosed += markup.count(b"<", end - _CHUNK, end) - 2 * markup.count(b"</", end - _CHUNK, end)
        if unclosed > threshold or (end == 2 * _CHUNK and len(markup) > 16 * _CHUNK):
            threshold = max(threshold, 2 * unclosed)
            yield end
