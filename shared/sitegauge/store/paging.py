"""Cuts one page out of a long list."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

Item = TypeVar("Item")


class Paged(NamedTuple, Generic[Item]):
    items: list[Item]
    next: str | None
    """This is the `after` with which to ask for the next page, or None on the last page."""


def page_of(items: Iterable[Item], limit: int, cursor: Callable[[Item], str]) -> Paged[Item]:
    """Returns the first `limit` items. If more follow, `cursor` makes the page's `next` from its last item."""
    page = list(islice(items, limit + 1))
    return Paged(page[:limit], cursor(page[limit - 1]) if len(page) > limit else None)
