"""Follows a set. Its noise is a pool of members that come and go, and the pool may keep bringing up new ones."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

from sitegauge.history.comparison.counts import Counts
from sitegauge.history.comparison.level import WEEK, Level, Line, Today
from sitegauge.model.text import shortened
from sitegauge.model.watched import Members, Move, listed

_MAX_MEMBERS = 300
_MAX_NAME_LENGTH = 400
_MAX_IN_A_LINE = 20
_MAX_SHOWN = 70
_DAYS_TO_BE_STEADY = 5
_DAYS_TO_LEAVE_THE_POOL = 2 * WEEK


@dataclass(kw_only=True)
class MembersLevel(Level):
    members: list[str]
    faint: list[str]
    streaks: dict[str, int]
    """For each member that was there on the last day, on how many days in a row it has been."""
    pool: list[str] = field(default_factory=list)
    most: int | None = None
    """If the pool keeps bringing up new names, this is the largest that the set has been."""
    last_told: list[str] = field(default_factory=list)
    was_swap: bool = False
    """Whether the last line told both of members that came and of members that went."""
    stated: list[str] = field(default_factory=list)
    """The names of which the feed's last word is that they came or went for good."""
    counts: dict[str, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def first(cls, thing: Members, date: str) -> Self:
        names = _names(thing.members)
        streaks = dict.fromkeys(names, 1)
        return cls(since=date, detail=thing.detail, members=names, faint=_faint(thing), streaks=streaks)

    def adopt(self, thing: Members, date: str) -> None:
        """Takes what differs from the set last seen into its level, without a line."""
        names = _names(thing.members)
        kept = [name for name in self.members if name in names or name not in self.streaks]
        self.members = _names([*kept, *(name for name in names if name not in self.streaks)])
        self.streaks = {name: self.streaks.get(name, 1) for name in names}
        self.since, self.detail, self.faint = date, thing.detail, _faint(thing)

    def see(self, thing: Members, first_load: Members | None, today: Today) -> Iterator[Line]:
        Counts(self.counts).see(_names(thing.members), self.members)
        thing, first_load = self._with_told_counts(thing), first_load and self._with_told_counts(first_load)
        names, faint = _names(thing.members), _faint(thing)
        there = {*names, *faint}
        if today.mends_gap:
            self.members = _names([*self.members, *names])
        missing = [name for name in self.members if name not in there]
        if self._holds_back(may_be_gap=today.has_new_gap and bool(missing)):
            missing, there = [], there | set(missing)
        is_torn = first_load is not None and self._learn_from_loads(first_load, thing)
        streaks, self.streaks = self.streaks, {name: self.streaks.get(name, 0) + 1 for name in names}
        if self._has_settled(is_calm=not is_torn and streaks.keys() == set(names), is_varying=bool(self.pool)):
            self.pool, self.most = [], None
        self.pool = [name for name in self.pool if self.streaks.get(name, 0) < _DAYS_TO_LEAVE_THE_POOL]
        known = {*self.members, *self.faint}
        extra = [name for name in names if name not in known]
        if self.most is not None:
            self._add_to_pool(name for name, days in streaks.items() if name not in there and days < _DAYS_TO_BE_STEADY)
        gone, came = self._beyond_noise(missing, extra, len(names))
        if self.most is not None:
            self.most = max(self.most, len(names))
        if not (gone or came):
            self.since = today.date
        elif line := self._tell_change(thing, gone, came, today):
            yield line
        # A faint name that has grown has not come, and one that is yet to be told is not known.
        self.members = _names([*self.members, *(name for name in names if name in known)])
        self.faint = faint

    def rests_on(self, thing: Members) -> bool:
        names, is_noisy = set(_names(thing.members)), self.pool or self.counts or self.most is not None
        return not is_noisy and names <= set(self.members) <= {*names, *_faint(thing)}

    def varying(self, subject: str) -> Iterator[tuple[str, str]]:
        if names := [*Counts(self.counts).varying(), *sorted(self.pool)]:
            shown = [f"“{shortened(name, _MAX_SHOWN)}”" if " " in name else name for name in names]
            yield subject, f"in {listed(shown)}"

    def _with_told_counts(self, thing: Members) -> Members:
        texts = [name[:_MAX_NAME_LENGTH] for name in thing.members]
        return replace(thing, members=Counts(self.counts).as_last_told(texts, self.members))

    def _learn_from_loads(self, one: Members, other: Members) -> bool:
        """Puts what only one of two loads had into the pool, and says whether there was any."""
        only_one, only_other = _only_in(one, other), _only_in(other, one)
        is_unheard_of = not {*only_one, *only_other} <= {*self.members, *self.pool}
        if is_unheard_of and (self.pool or (only_one and only_other)):
            self.most = self.most or min(len(one.members), len(other.members))
        self._add_to_pool([*only_one, *only_other])
        return bool(only_one or only_other)

    def _beyond_noise(self, missing: list[str], extra: list[str], size: int) -> tuple[list[str], list[str]]:
        """Returns those of the missing and the extra names that are to be told."""
        quiet = set(self.pool) - set(self.stated)
        gone, came = ([name for name in names if name not in quiet] for names in (missing, extra))
        if self.most is None or gone:
            return gone, came
        # Among names that are ever new, one stands out by making the set larger than ever, or else by staying.
        if size > self.most and len(came) <= size - self.most + 1:
            return gone, came
        return gone, [name for name in came if self.streaks[name] >= _DAYS_TO_BE_STEADY or name in self.stated]

    def _tell_change(self, thing: Members, gone: list[str], came: list[str], today: Today) -> Line | None:
        changed, is_recent, is_swap = [*gone, *came], self._was_just_told(today), bool(gone and came)
        noisy = {*self.pool, *(self.last_told if is_recent else ())}
        rotates = is_recent and is_swap and (self.was_swap or not noisy.isdisjoint(gone))
        varies = rotates or noisy.issuperset(changed)
        move = Move(thing.subject, gone[:_MAX_IN_A_LINE], came[:_MAX_IN_A_LINE], self.detail, thing.detail)
        if (line := self._tell(thing, move, today, varies=varies)) is None:
            return None
        if rotates and not noisy.issuperset(changed):
            self.most = max(self.most or 0, len(self.members), len(thing.members))
        if varies:
            self._add_to_pool([*changed, *(self.last_told if rotates else ())])
            self.stated, self.calm_days = [], 0
        else:
            self.stated = _names([*changed, *self.stated])
        self.members = _names([*came, *(name for name in self.members if name not in gone)])
        self.last_told, self.was_swap = changed, is_swap
        return line

    def _add_to_pool(self, names: Iterable[str]) -> None:
        self.pool = _names([*names, *self.pool])


def _names(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name[:_MAX_NAME_LENGTH] for name in names))[:_MAX_MEMBERS]


def _faint(thing: Members) -> list[str]:
    """Returns the faint names, among which are those that a long list has no room for."""
    return _names([*thing.members[_MAX_MEMBERS:], *sorted(thing.faint)])


def _only_in(one: Members, other: Members) -> list[str]:
    there = {*_names(other.members), *_faint(other)}
    return [name for name in _names(one.members) if name not in there]
