"""What the comparison remembers of every watched thing, whatever its kind, and the line in which it tells of one."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from sitegauge.model.watched import Move, Watched

WEEK = 7
"""A thing that changes again within this many stored days may be varying. One that holds still so long has stopped."""
MAX_TEXT_LENGTH = 500
VARIES = " (varies)"

_LONGEST_PATIENCE = 8 * WEEK


class Today(NamedTuple):
    """The day that is being compared."""

    date: str
    previous: str = ""
    """The last day before it that was loaded in the same way."""
    number: int = 0
    """Counts those days, so that a pause in collecting makes nothing be forgotten."""
    has_new_gap: bool = False
    """Whether something of the site's own failed to load that did not fail on the previous day."""
    mends_gap: bool = False
    """Whether something loaded that had failed on every day so far. What it brings to light is not new."""


class Line(NamedTuple):
    """One change, as yet without its site, day and metric."""

    subject: str
    summary: str
    before: Any
    after: Any
    since: str
    importance: int
    varies: bool
    explained_by: Collection[str]
    is_wording: bool = False


@dataclass(kw_only=True)
class Level:
    """The part of the memory that all kinds share. Every field is JSON data, since it is stored."""

    since: str
    """The last day on which the thing was seen at its level."""
    detail: Any = None
    told_on: int | None = None
    """The number of the day of its last line."""
    is_stated: bool = False
    """Whether the feed's last word gives it as fixed. If it then turns out to vary, the feed has to say so."""
    calm_days: int = 0
    patience: int = WEEK
    """After this many calm days, what was learned to vary is forgotten."""
    was_held: bool = False

    def _was_just_told(self, today: Today, days: int = WEEK) -> bool:
        return self.told_on is not None and today.number - self.told_on <= days

    def _has_settled(self, *, is_calm: bool, is_varying: bool) -> bool:
        """Counts a day, and says whether noise has stopped. Should it come back, it gets twice as long next time."""
        self.calm_days = self.calm_days + 1 if is_calm and is_varying else 0
        if self.calm_days < self.patience:
            return False
        self.patience = min(2 * self.patience, _LONGEST_PATIENCE)
        return True

    def _holds_back(self, *, may_be_gap: bool) -> bool:
        """Says whether a loss waits because a gap could explain it. It never waits two days in a row."""
        self.was_held = may_be_gap and not self.was_held
        return self.was_held

    def _tell(self, thing: Watched, move: Move, today: Today, *, varies: bool = False) -> Line | None:
        """Words a move and notes that it was told. Returns None if the metric finds it not worth a line."""
        if not (sentence := (thing.tell or thing.sentence)(move)):
            return None
        importance = thing.importance(move) if callable(thing.importance) else thing.importance
        line = Line(
            move.subject,
            sentence[: MAX_TEXT_LENGTH - len(VARIES)] + (VARIES if varies else ""),
            move.before,
            move.after,
            self.since,
            importance,
            varies,
            thing.explained_by,
            thing.is_wording,
        )
        self.since, self.detail, self.told_on, self.is_stated = today.date, thing.detail, today.number, not varies
        return line
