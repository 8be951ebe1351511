"""Defines the things that a metric can watch for changes.

A metric's `watch` is a pure function of one value, and lists such things. It never looks at another day. The comparison
in `history.comparison` remembers what was last told about each thing, learns what varies, and asks for a sentence.

Declare a thing on every day on which the value can tell, even if it is zero, empty or absent. A thing that is left out
keeps its level, and one that is declared for the first time is learned without a line.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

from sitegauge.model.shapes import Fact, Listing, Palette, Shape, Unit, format_amount
from sitegauge.model.text import shortened

MINOR, NOTABLE, MAJOR, CRITICAL = 20, 40, 60, 80
"""Landmarks on the scale of importance, which runs from 0 to 99. A day's lines are ordered by it."""

_MAX_NAMED = 3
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
_SIGN_OF_FLEETING = re.compile(r"\d|[Dd][Aa][Yy]")  # each of those has one, which is far quicker to look for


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


class Move(NamedTuple):
    """How a thing went from the level that was last told to today's. Its sentence is made from this."""

    subject: str
    before: Any
    after: Any
    """Two figures, or two texts of which None is "not there". For `Members`, those that went and those that came.
    For `Cells`, the names of the cells that were left out because they vary, and of those that differ."""
    detail_before: Any = None
    detail_after: Any = None
    """The `detail` that was declared with each of the two."""


@dataclass(frozen=True)
class Watched:
    """What all watched things have in common."""

    subject: str
    """Names the thing in the feed. It is the same on every day, and unique within the metric."""
    _: KW_ONLY
    importance: int | Callable[[Move], int] = NOTABLE
    """A `Figure` with a plain number here gains up to 19 more, by how many tolerances it moved."""
    tell: Callable[[Move], str | None] | None = None
    """Words the line in place of `sentence`. None means that the move is not worth a line, and the level stays.
    The comparison adds the day that slow growth is measured from, and that a thing varies."""
    detail: Any = None
    """Small JSON data that `tell` needs, such as the bytes of each host. It is stored with the level every day."""
    explained_by: Collection[str] = ()
    """Subjects, of any metric and in any letter case. If one has a line that day, this one's is the same fact."""
    is_wording: bool = False
    """Whether these are words that a visitor reads. The same edit in several such things is one line."""

    def sentence(self, move: Move) -> str:
        """Words the line, unless there is a `tell`. This wording suits a text."""
        if move.before is None:
            return f"{move.subject} added: {quoted(move.after)}" if move.after else f"{move.subject} added"
        if move.after is None:
            return f"{move.subject} removed"
        return f"{move.subject} changed from {quoted(move.before)} to {quoted(move.after)}"


@dataclass(frozen=True)
class Figure(Watched):
    """A number. It has changed when it is a tolerance away from the level last told, however slowly it got there."""

    amount: float | None
    """None means that this load cannot tell."""
    unit: Unit = ""
    tolerance: Tolerance | None = None
    """The default is the unit's, from `TOLERANCES`."""
    days: int = 1
    """On how many days in a row it must have moved. A figure that depends on how busy our machine is needs several."""
    is_content: bool = False
    """Whether it follows what the page shows that day. Then a second jump in a row means that it varies, either way."""
    has_parts: bool = False
    """Whether `detail` gives the amount of each of its parts by name. When one part has taken the place of another,
    which a `Members` has to tell, the level goes on with the new part."""

    def sentence(self, move: Move) -> str:
        before, after = (format_amount(amount, self.unit) for amount in (move.before, move.after))
        return f"{move.subject} {'up' if move.after > move.before else 'down'} from {before} to {after}"


@dataclass(frozen=True)
class Text(Watched):
    """A text of up to 500 characters. Once it varies, the words that its variants share are still watched."""

    text: str | None
    """None means that the site has none."""
    meaning: str | None = None
    """What is compared, if that is not the text without its dates, times, ids and hashes."""
    is_version: bool = False
    """Then only the versions that took turns count as noise, and every other one is told."""
    is_same: Callable[[Move], bool] | None = None
    """Says that two texts, both there and of different meaning, are no change, as with a version seen more exactly."""
    is_in_page: bool = False
    """Whether the page's own headers or markup show it, so that a resource that failed to load cannot hide it."""


@dataclass(frozen=True)
class Texts(Watched):
    """Texts that come and go, such as headers or technologies. Each has lines of its own, under its own subject.

    One that is no longer among them was removed. That line takes `tell` and `importance` from here, and so does every
    line of a text that has no `tell`. Up to 200 are watched.
    """

    texts: Sequence[Text]


@dataclass(frozen=True)
class Members(Watched):
    """A set of up to 300 names, the most important first. One line tells of all that came and went."""

    members: Sequence[str]
    faint: Collection[str] = ()
    """Names that are there, but too slight to count. They have neither come nor gone."""

    def sentence(self, move: Move) -> str:
        parts = [
            f"{listed(names)} {verb}" for names, verb in ((move.after, "added"), (move.before, "removed")) if names
        ]
        return f"{move.subject} changed: {'; '.join(parts)}"


@dataclass(frozen=True)
class Cells(Watched):
    """The parts of one whole, such as a grid over the screen. Each can be learned to vary, and is then left out."""

    cells: Mapping[str, Any]
    """Gives each cell's name and a few bytes of JSON data that say how it looks."""
    least: float = 0.05
    """The share of all cells that must differ."""
    differ: Callable[[Any, Any], bool] | None = None
    """Says whether two looks of one cell differ. By default, they do unless they are equal."""

    def sentence(self, move: Move) -> str:
        return f"{len(move.after) / len(self.cells):.0%} of {move.subject} looks different"


def watch_shapes(shapes: Sequence[Shape]) -> Iterator[Watched]:
    """Watches facts and the members of listings and palettes, for a metric that has no `watch` of its own."""
    for shape in shapes:
        match shape:
            case Fact(value=int() | float() as amount, unit=unit):
                yield Figure(shape.label, amount, unit)
            case Fact(value=str() | None as text):
                yield Text(shape.label, text or None)
            case Listing(rows=rows):
                yield Members(shape.label, [row[0] for row in rows])
            case Palette(amounts=colors):
                yield Members(shape.label, list(colors))


def steady(text: str) -> str:
    """Puts a mark in place of each date, time, id and hash, so that they do not count as changes."""
    return _FLEETING.sub("…", text) if _SIGN_OF_FLEETING.search(text) else text


def listed(names: Sequence[str]) -> str:
    shown = [shortened(name, _MAX_QUOTED) for name in names[:_MAX_NAMED]]
    if len(names) > _MAX_NAMED:
        shown.append(f"{len(names) - _MAX_NAMED:,} more")
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def quoted(text: str) -> str:
    return f"“{shortened(text, _MAX_QUOTED)}”"
