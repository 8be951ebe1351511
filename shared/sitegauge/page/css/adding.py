"""Adds up what was counted in each sheet of a page."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Counts = TypeVar("Counts", bound="DataclassInstance")
Key = TypeVar("Key")


def added_up(kind: type[Counts], parts: Sequence[Counts]) -> Counts:
    """Adds up dataclasses of numbers, counters, lists, sets and dictionaries, field by field, and changes none."""
    if len(parts) == 1:
        return parts[0]
    whole = kind()
    for name in (each.name for each in fields(kind)):
        total = getattr(whole, name)
        for addition in filter(None, [getattr(part, name) for part in parts]):
            if isinstance(total, Counter):
                add_counts(total, addition)
            elif isinstance(total, int | list):
                total += addition
            else:
                total.update(addition)
        setattr(whole, name, total)
    return whole


def add_counts(total: dict[Key, int], addition: Mapping[Key, int]) -> None:
    """Does what `Counter.update` does, but loops in Python only over the keys that both have."""
    sums = {key: total[key] + addition[key] for key in total.keys() & addition.keys()}
    dict.update(total, addition)
    dict.update(total, sums)
