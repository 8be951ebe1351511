"""Counts a tree's elements by kind: a tag with the names of its attributes. A page has few kinds and many elements."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from sitegauge.page.document import Document, Element, Node, children_of, is_shadow_root

Kind = tuple[str, ...]


class Census(NamedTuple):
    kinds: dict[Kind, int]
    depth: int


def take_census(document: Document) -> Census:
    depths = [0]

    def kinds_by_level() -> Iterator[list[Kind | str]]:
        for depth, level in _levels(document):
            depths.append(depth)
            # Listing the names is the slowest step. Most elements have only a class, so the tag alone stands for those.
            yield [
                each.tag if len(names := each.attrs) == 1 and "class" in names else (each.tag, *names) for each in level
            ]

    counts = Counter(chain.from_iterable(kinds_by_level()))
    kinds = {(kind, "class") if isinstance(kind, str) else kind: count for kind, count in counts.items()}
    return Census(kinds, max(depths))


def _levels(document: Document) -> Iterator[tuple[int, list[Element]]]:
    """Yields the elements level by level, with their depth.

    A template's content counts as its children. A shadow root adds no element and no level.
    """
    contents = document.template_contents
    roots: list[tuple[Node, int]] = [(document.tree, 0)]
    for root, depth in roots:
        level = [child for child in root if isinstance(child, Element)]
        while level:
            if templates := contents and contents.keys() & level:
                roots += [(contents[each], depth if is_shadow_root(each) else depth + 1) for each in templates]
                level = [element for element in level if not (element in templates and is_shadow_root(element))]
            depth += bool(level)
            yield depth, level
            level = children_of(level, root)
