"""Counts a tree's elements by kind: a tag with the names of its attributes. A page has few kinds and many elements."""

from collections import Counter
from dataclasses import dataclass, field
from typing import cast

from sitegauge.page.document import Document, Element, Node, is_shadow_root

Kind = tuple[str, ...]


@dataclass(slots=True)
class Census:
    kinds: Counter[Kind] = field(default_factory=Counter)
    depth: int = 0


def take_census(document: Document) -> Census:
    """Counts level by level. A template's content counts as its children; a shadow root adds no element or level."""
    census, contents = Census(), document.template_contents
    roots: list[tuple[Node, int]] = [(document.tree, 0)]
    for root, depth in roots:
        level = [child for child in root if isinstance(child, Element)]
        while level:
            if templates := contents and contents.keys() & level:
                roots += [(contents[each], depth if is_shadow_root(each) else depth + 1) for each in templates]
                level = [element for element in level if not (element in templates and is_shadow_root(element))]
            depth += bool(level)
            census.kinds.update((element.tag, *element.attrs) for element in level)
            level = cast("list[Element]", root.xpath("$level/*", level=level))
        census.depth = max(census.depth, depth)
    return census
