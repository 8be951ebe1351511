"""Defines the kinds of figure that the CSS statistics are made of, besides the tally."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from collections.abc import Set as AbstractSet
from typing import TypeVar

from typing_extensions import TypedDict

from sitegauge.page.css.tallies import TOP_ENTRIES, are_readable, most_frequent, readable

Counted = TypeVar("Counted")
Group = TypeVar("Group", bound=Hashable)


class Spread(TypedDict):
    """How a number is spread over the rules, selectors or declarations. `top` says how many have each value."""

    min: int
    max: int
    mean: float
    mode: int
    sum: int
    top: dict[str, int]


class NameList(TypedDict):
    total: int
    names: list[str]


class Names(TypedDict):
    """Names that do not pair up: `unused` are defined but not used, and `undefined` are used but not defined."""

    defined: NameList
    used: NameList
    unused: NameList
    undefined: NameList


def spread(counts: Mapping[int, int]) -> Spread:
    present = {number: count for number, count in sorted(counts.items()) if count}
    total = sum(number * count for number, count in present.items())
    return {
        "min": min(present, default=0),
        "max": max(present, default=0),
        "mean": ratio(total, sum(present.values())),
        "mode": max(present, key=present.__getitem__, default=0),
        "sum": total,
        "top": most_frequent({str(number): count for number, count in present.items()}),
    }


def names(defined: AbstractSet[str], used: AbstractSet[str]) -> Names:
    return {
        "defined": _name_list(defined),
        "used": _name_list(used),
        "unused": _name_list(defined - used),
        "undefined": _name_list(used - defined),
    }


def _name_list(found: AbstractSet[str]) -> NameList:
    first = sorted(found)[:TOP_ENTRIES]
    return {"total": len(found), "names": first if are_readable(first) else list(map(readable, first))}


def ratio(part: float, whole: float) -> float:
    return round(part / whole, 4) if whole else 0.0


def regrouped(counts: Mapping[Counted, int], groups: Callable[[Counted], Iterable[Group]]) -> Counter[Group]:
    """Adds each count to every group that its key is in, which may be none."""
    result: dict[Group, int] = {}
    for key, count in counts.items():
        for group in groups(key):
            result[group] = result.get(group, 0) + count
    return Counter(result)
