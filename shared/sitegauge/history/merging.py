"""Reads several stored lists as one. An item has the same place in every list, so they merge in order."""

from collections.abc import Iterable, Iterator
from heapq import merge
from operator import itemgetter
from typing import TypeVar

Item = TypeVar("Item")

FEW_SITES = 50
"""For a group of up to this size, merging its sites' own lists is quicker than searching the list of all sites."""


def by_places(lists: Iterable[Iterator[tuple[str, Item]]]) -> Iterator[tuple[str, Item]]:
    return iter(merge(*lists, key=itemgetter(0)))
