"""Compares two values of a metric, and tells a change from noise."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from sitegauge.model.change import Difference
from sitegauge.model.shapes import Fact, Listing, Palette, Shape, Unit, format_amount
from sitegauge.model.text import shortened

Value = TypeVar("Value")

_MAX_NAMED = 3
_MAX_KEPT = 20
_MAX_QUOTED = 80

_MONTHS = "january february march april may june july august september sept october november december".split()
_MONTH = f"(?:{'|'.join(f'{month}|{month[:3]}' for month in _MONTHS)})[.]?"
_FLEETING = re.compile(
    rf"""\b \d{{4}}-\d\d-\d\d (?:T[\d:.]+Z?)? | \b \d\d?[./]\d\d?[./](?:19|20)\d\d \b         # a date in figures
       | \b (?: \d\d?(?:st|nd|rd|th|[.])? \s {_MONTH} | {_MONTH} \s \d\d?(?:st|nd|rd|th)? ) (?!\w) (?:,?\s\d{{4}})?
       | \b (?:mon|tues|wednes|thurs|fri|satur|sun)day \b
       | \b \d\d?:\d\d (?::\d\d)? (?:\s?[ap]m\b)?                                            # a time
       | \b [\da-f]{{8}} (?:-[\da-f]{{4}}){{3}} -[\da-f]{{12}} \b | \b \d{{10,}} \b                  # an id
       | (?<![\da-z]) (?=\d{{0,63}}[a-f]) (?=[a-f]{{0,63}}\d) [\da-f]{{6,64}} (?![\da-z])         # a hash
    """,
    re.I | re.X,
)


class Tolerance(NamedTuple):
    """A figure has moved when it differs by both of these."""

    share: float
    """A share of the smaller of the two figures."""
    amount: float

    def is_exceeded(self, one: float, other: float) -> bool:
        return one != other and abs(one - other) >= max(self.amount, self.share * min(abs(one), abs(other)))


TOLERANCES: Mapping[Unit, Tolerance] = {
    "": Tolerance(0.2, 0),
    "bytes": Tolerance(0.1, 10_000),
    "ms": Tolerance(1.0, 1000),
    "share": Tolerance(0, 0.1),
}


@dataclass(frozen=True, slots=True)
class Comparison(Generic[Value]):
    before: Value
    after: Value
    summary: Mapping[str, Any]
    """The summary of `after`."""
    recent: Sequence[Mapping[str, Any]]
    """The summaries of `before` and of the few days that led up to it, newest first."""

    def figure(self, key: str, label: str, unit: Unit = "", tolerance: Tolerance | None = None) -> Iterator[Difference]:
        """Reports an entry of the summary, if it has moved and is unlike that of every recent day.

        So a figure that swings from day to day is reported once, and the end of a spike not at all.
        """
        tolerance = tolerance or TOLERANCES[unit]
        before, after = self.recent[0].get(key), self.summary.get(key)
        if before is None or after is None:
            return
        usual = [summary[key] for summary in self.recent if summary.get(key) is not None]
        if all(tolerance.is_exceeded(figure, after) for figure in usual) or _has_lasted(usual, tolerance):
            yield from moved(label, before, after, unit, tolerance)


def _has_lasted(usual: Sequence[float], tolerance: Tolerance) -> bool:
    """Tells whether a level held for three days. Leaving such a level is a change wherever the figure goes."""
    return len(usual) >= 3 and not tolerance.is_exceeded(min(usual[:3]), max(usual[:3]))


def moved(
    label: str, before: float, after: float, unit: Unit = "", tolerance: Tolerance | None = None
) -> Iterator[Difference]:
    if (tolerance or TOLERANCES[unit]).is_exceeded(before, after):
        way = "up" if after > before else "down"
        sentence = f"{label} {way} from {format_amount(before, unit)} to {format_amount(after, unit)}"
        yield Difference(sentence, before, after, label)


def replaced(label: str, before: str | None, after: str | None) -> Iterator[Difference]:
    if before and after and steady(before) != steady(after):
        yield Difference(f"{label} changed from {_quoted(before)} to {_quoted(after)}", before, after, label)
    elif after and not before:
        yield Difference(f"{label} added: {_quoted(after)}", None, after, label)
    elif before and not after:
        yield Difference(f"{label} removed", before, None, label)


def exchanged(label: str, gone: Sequence[str], new: Sequence[str]) -> Iterator[Difference]:
    """Reports changed members of a set. The change's `before` holds those that went, and `after` those that came."""
    if parts := [f"{listed(names)} {verb}" for names, verb in ((new, "added"), (gone, "removed")) if names]:
        sentence = f"{label} changed: {'; '.join(parts)}"
        yield Difference(sentence, list(gone[:_MAX_KEPT]), list(new[:_MAX_KEPT]), label)


def gone_and_new(before: Iterable[str], after: Iterable[str]) -> tuple[list[str], list[str]]:
    earlier, later = dict.fromkeys(before), dict.fromkeys(after)
    return [name for name in earlier if name not in later], [name for name in later if name not in earlier]


def steady(text: str) -> str:
    """Puts a mark in place of each date, time, id and hash, so that they do not count as changes."""
    return _FLEETING.sub("…", text)


def listed(names: Sequence[str]) -> str:
    shown = [shortened(name, _MAX_QUOTED) for name in names[:_MAX_NAMED]]
    if len(names) > _MAX_NAMED:
        shown.append(f"{len(names) - _MAX_NAMED:,} more")
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def _quoted(text: str) -> str:
    return f"“{shortened(text, _MAX_QUOTED)}”"


def compare_shapes(before: Sequence[Shape], after: Sequence[Shape]) -> Iterator[Difference]:
    """Compares facts and the members of listings and palettes, for a metric that has no `compare` of its own."""
    earlier = {shape.label: shape for shape in before}
    for shape in after:
        match earlier.get(shape.label), shape:
            case Fact(value=int() | float() as old), Fact(value=int() | float() as new, unit=unit):
                yield from moved(shape.label, old, new, unit)
            case Fact(value=str() | None as old_text), Fact(value=str() | None as new_text):
                yield from replaced(shape.label, old_text, new_text)
            case Listing(rows=old_rows), Listing(rows=rows):
                yield from exchanged(shape.label, *gone_and_new((row[0] for row in old_rows), (row[0] for row in rows)))
            case Palette(amounts=old_colors), Palette(amounts=colors):
                yield from exchanged(shape.label, *gone_and_new(old_colors, colors))
