"""Compares two values of a metric, and tells a change from noise."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sitegauge.model.change import Difference
from sitegauge.model.shapes import Unit, format_amount
from sitegauge.model.watched import TOLERANCES, Cells, Figure, Members, Move, Text, Texts, Watched, quoted
from sitegauge.model.watched import Tolerance as Tolerance
from sitegauge.model.watched import listed as listed
from sitegauge.model.watched import steady as steady

Value = TypeVar("Value")

_MAX_KEPT = 20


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
        yield Difference(f"{label} changed from {quoted(before)} to {quoted(after)}", before, after, label)
    elif after and not before:
        yield Difference(f"{label} added: {quoted(after)}", None, after, label)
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


def compare_watched(before: Iterable[Watched], after: Iterable[Watched]) -> Iterator[Difference]:
    earlier = {thing.subject: thing for thing in before}
    for thing in after:
        for teller, move in _moves(earlier.get(thing.subject), thing):
            if sentence := (teller.tell or thing.tell or teller.sentence)(move):
                yield Difference(sentence, move.before, move.after, move.subject)


def _moves(old: Watched | None, new: Watched) -> Iterator[tuple[Watched, Move]]:  # noqa: C901
    def move(before: Any, after: Any) -> Move:
        return Move(new.subject, before, after, old and old.detail, new.detail)

    if isinstance(old, Figure) and isinstance(new, Figure) and old.amount is not None and new.amount is not None:
        if (new.tolerance or TOLERANCES[new.unit]).is_exceeded(old.amount, new.amount):
            yield new, move(old.amount, new.amount)
    elif isinstance(old, Text) and isinstance(new, Text):
        one, other = (each.text and (each.meaning or steady(each.text)) for each in (old, new))
        if one != other and (None in (one, other) or not (new.is_same and new.is_same(move(old.text, new.text)))):
            yield new, move(old.text, new.text)
    elif isinstance(old, Texts) and isinstance(new, Texts):
        olds, news = ({text.subject: text for text in each.texts} for each in (old, new))
        for name in sorted(olds | news):
            yield from _moves(olds.get(name, Text(name, None)), news.get(name, Text(name, None)))
    elif isinstance(old, Members) and isinstance(new, Members):
        gone, came = gone_and_new(old.members, new.members)
        gone, came = [name for name in gone if name not in new.faint], [name for name in came if name not in old.faint]
        if gone or came:
            yield new, move(gone[:_MAX_KEPT], came[:_MAX_KEPT])
    elif isinstance(old, Cells) and isinstance(new, Cells):
        differ = new.differ or (lambda one, other: one != other)
        names = [name for name, look in new.cells.items() if name in old.cells and differ(old.cells[name], look)]
        if names and len(names) >= new.least * len(new.cells):
            yield new, move([], names)
