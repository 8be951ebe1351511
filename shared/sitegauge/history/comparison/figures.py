"""Follows a figure. Its noise is a band of amounts, and it has changed when it leaves its level or that band."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import log2
from typing import Self

from sitegauge.history.comparison.level import Level, Line, Today
from sitegauge.model.shapes import Unit, format_amount
from sitegauge.model.watched import TOLERANCES, Figure, Move, Tolerance

_RECENT_DAYS = 10
_DAYS_TO_WARM_UP = 3
_MOST_FOR_SIZE = 19
_JUMPS_IN_A_RUN = 3


@dataclass(kw_only=True)
class FigureLevel(Level):
    amount: float | None
    unit: Unit = ""
    earlier: float | None = None
    """The level before the last line."""
    recent: list[float] = field(default_factory=list)
    band: list[float] = field(default_factory=list)
    """The lowest and the highest amount that were noise, if there is any."""
    margin: float = 0
    """How far the noise may reach beyond the band. It is 0 for a figure that takes turns between fixed amounts."""
    days_away: int = 0
    """On how many days in a row it has been above its level. Below it, the count is negative."""
    run: list[float] = field(default_factory=list)
    """The levels from which it has jumped, with less than a week between one jump and the next."""
    last_parts: dict[str, float] = field(default_factory=dict)

    @classmethod
    def first(cls, thing: Figure, date: str) -> Self:
        recent = [] if thing.amount is None else [thing.amount]
        return cls(since=date, detail=thing.detail, amount=thing.amount, unit=thing.unit, recent=recent)

    def adopt(self, thing: Figure, date: str) -> None:
        """Takes the figure as its level without a line, unless it is the one last seen."""
        if [thing.amount] != self.recent[-1:]:
            self.since, self.detail, self.amount, self.days_away = date, thing.detail, thing.amount, 0
            self.recent = [] if thing.amount is None else [thing.amount]

    def see(self, thing: Figure, first_load: Figure | None, today: Today) -> Iterator[Line]:
        if (amount := thing.amount) is None:
            return
        if thing.has_parts:
            self._follow_parts(thing.detail)
        if self.amount is None or (today.mends_gap and amount > self.amount):
            self.adopt(thing, today.date)
            return
        level, tolerance = self.amount, thing.tolerance or TOLERANCES[thing.unit]
        if self._holds_back(may_be_gap=today.has_new_gap and self._side(amount, level, tolerance) < 0):
            return
        other = amount if first_load is None or first_load.amount is None else first_load.amount
        last = self.recent[-1]
        self.recent = [*self.recent, amount][-_RECENT_DAYS:]
        is_calm = not (tolerance.is_exceeded(last, amount) or tolerance.is_exceeded(other, amount))
        if self._has_settled(is_calm=is_calm, is_varying=bool(self.band)):
            self.band, self.margin = [], 0
        side = self._side_of_both(thing, (other, amount), level, tolerance) or self._drift(level, tolerance)
        self.days_away = side + self.days_away if side * self.days_away > 0 else side
        if abs(self.days_away) >= thing.days:
            line = self._tell_move(thing, level, last, tolerance, today)
        elif self.is_stated and self.band and not side and tolerance.is_exceeded(level, amount):
            line = self._tell_amount(thing, level, today, varies=True)
        else:
            line = None
            if abs(amount - level) <= _step(tolerance, level) / 10:
                self.since = today.date
        if line:
            steps = abs(amount - level) / (_step(tolerance, min(level, amount)) or 1)
            for_size = 0 if callable(thing.importance) else min(_MOST_FOR_SIZE, round(4 * log2(max(1, steps))))
            yield line._replace(importance=line.importance + for_size)

    def rests_on(self, thing: Figure) -> bool:
        if thing.amount is None or self.amount is None or self.band:
            return thing.amount is None and not self.band
        if thing.has_parts and thing.detail.keys() != self.detail.keys():
            return False
        return not (thing.tolerance or TOLERANCES[thing.unit]).is_exceeded(self.amount, thing.amount)

    def varying(self, subject: str) -> Iterator[tuple[str, str]]:
        if self.band:
            low, high = (format_amount(amount, self.unit) for amount in self.band)
            yield subject, f"between {low} and {high}"

    def _follow_parts(self, parts: dict[str, float]) -> None:
        """Puts parts that have replaced others into the level, once they have stayed for a second day."""
        old, last, self.last_parts = self.detail, self.last_parts, parts
        if self.amount is not None and parts.keys() == last.keys() and old.keys() - parts and parts.keys() - old:
            self.detail = {name: old.get(name, amount) for name, amount in last.items()}
            self.amount, self.earlier = sum(self.detail.values()), None

    def _side(self, amount: float, level: float, tolerance: Tolerance) -> int:
        """Returns 1 for an amount above what is usual, -1 for one below it, and otherwise 0."""
        low, high = self.band or (level, level)
        nearest = min(max(amount, low), high)
        if abs(amount - nearest) <= self.margin or not tolerance.is_exceeded(nearest, amount):
            return 0
        return 1 if amount > nearest else -1

    def _side_of_both(self, thing: Figure, loads: Sequence[float], level: float, tolerance: Tolerance) -> int:
        """Returns the side on which both loads agree, and learns from them if they differ."""
        one, other = (self._side(amount, level, tolerance) for amount in loads)
        spread, nearest = max(loads) - min(loads), min(abs(amount - level) for amount in loads)
        # One slow load says little about the next, and a band up to it would hide a server that is slow for good.
        if thing.unit == "ms" or not spread or spread < _step(tolerance, min(loads)) / 2:
            return one if one == other else 0
        if one == other != 0 and (self.band or nearest > 3 * spread):
            return one
        self._widen([level, *loads], takes_turns=nearest <= spread / 50)
        return 0

    def _drift(self, level: float, tolerance: Tolerance) -> int:
        """Returns the side to which a noisy figure has moved as a whole, which no single day could show."""
        low, high = min(self.recent), max(self.recent)
        if not self.band or len(self.recent) < _RECENT_DAYS or not tolerance.is_exceeded(low, high):
            return 0
        middle = sum(self.band) / 2
        if low > max(middle, level) and tolerance.is_exceeded(level, low):
            return 1
        return -1 if high < min(middle, level) and tolerance.is_exceeded(level, high) else 0

    def _widen(self, amounts: Sequence[float], *, takes_turns: bool) -> None:
        low, high = min(*amounts, *self.band), max(*amounts, *self.band)
        self.band, self.calm_days = [low, high], 0
        self.margin = self.margin if takes_turns else high - low

    def _tell_move(self, thing: Figure, level: float, last: float, tolerance: Tolerance, today: Today) -> Line | None:
        amount, earlier = self.recent[-1], self.earlier
        is_young = self.told_on is None and len(self.recent) - thing.days < _DAYS_TO_WARM_UP
        if thing.unit == "ms" and amount < level and is_young:  # the first loads met cold caches
            self.since, self.detail, self.amount, self.days_away = today.date, thing.detail, amount, 0
            return None
        is_gradual = thing.days == 1 and not tolerance.is_exceeded(last, amount) and self.since < today.previous
        if thing.days == 1 and not is_gradual:
            self.since = today.previous
        undone = 0 if earlier is None else (level - amount) / (level - earlier)
        is_restless = undone > 0 or (thing.is_content and earlier is not None and not is_gradual and bool(self.run))
        swings = (undone >= 0.5 and self._was_just_told(today)) or (is_restless and self._was_just_told(today, days=2))
        run = self.run if self._was_just_told(today) else []
        if (line := self._tell_amount(thing, level, today, varies=swings)) is None:
            return None
        self.run = [] if is_gradual else [*run, level][-_JUMPS_IN_A_RUN:]
        if swings and earlier is not None:
            # A figure that goes back to the very amount it had says nothing about the amounts before that.
            takes_turns = abs(amount - earlier) <= abs(level - earlier) / 50
            self._widen([earlier, level, amount, *(() if takes_turns else run)], takes_turns=takes_turns)
        elif self.margin:  # the noise goes on around the new level
            reach = (self.band[1] - self.band[0]) / 2
            self.band, self.is_stated = [max(0, amount - reach), amount + reach], False
        else:
            self.band = []
        self.recent = [amount]
        return line._replace(summary=f"{line.summary}, since {line.since}") if is_gradual and not swings else line

    def _tell_amount(self, thing: Figure, level: float, today: Today, *, varies: bool) -> Line | None:
        move = Move(thing.subject, level, thing.amount, self.detail, thing.detail)
        if line := self._tell(thing, move, today, varies=varies):
            self.earlier, self.amount, self.days_away = level, thing.amount, 0
        return line


def _step(tolerance: Tolerance, amount: float) -> float:
    """Returns the smallest move from this amount that counts."""
    return max(tolerance.amount, tolerance.share * abs(amount))
