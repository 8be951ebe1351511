"""Makes tallies, as the CSS metrics report them: whole totals, and a bounded number of short entries."""

from collections.abc import Collection, Mapping
from operator import itemgetter

from typing_extensions import TypedDict

from sitegauge.model.text import shortened
from sitegauge.page.css.masking import unmasked

TOP_ENTRIES = 50
LONGEST_ENTRY = 200
_COUNT = itemgetter(1)


class Tally(TypedDict):
    total: int
    unique: int
    top: dict[str, int]


def tally(counts: Mapping[str, int]) -> Tally:
    return {"total": sum(counts.values()), "unique": len(counts), "top": most_frequent(counts)}


def most_frequent(counts: Mapping[str, int], limit: int = TOP_ENTRIES) -> dict[str, int]:
    """Returns the most frequent entries. Equal counts keep the order in which they were met."""
    if len(counts) < 2 or (len(counts) <= limit and len(set(counts.values())) == 1):
        top = dict(counts)
    else:
        top = dict(sorted(counts.items(), key=_COUNT, reverse=True)[:limit])
    if are_readable(top):
        return top
    entries = list(top.items())
    top.clear()
    for text, count in entries:
        entry = readable(text)
        top[entry] = top.get(entry, 0) + count
    return top


def are_readable(texts: Collection[str]) -> bool:
    """Tells at one glance that none of these masked texts is long or has anything masked in it, as is usual."""
    joined = "".join(texts)
    return joined.isprintable() and (len(joined) <= LONGEST_ENTRY or max(map(len, texts)) <= LONGEST_ENTRY)


def readable(masked: str) -> str:
    """Returns masked text as it was written, on one line, and cut short if it is long."""
    text = " ".join(unmasked(masked[: 4 * LONGEST_ENTRY]).encode(errors="replace").decode().split())
    return shortened(text, LONGEST_ENTRY)
