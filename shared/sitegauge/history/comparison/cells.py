"""Follows the cells of a whole, such as the screen. Its noise is the cells that vary, and the others are watched."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from sitegauge.history.comparison.level import Level, Line, Today
from sitegauge.model.watched import Cells, Move

_DAYS_TO_SETTLE = 10

_Differ = Callable[[Any, Any], bool]


@dataclass(kw_only=True)
class CellsLevel(Level):
    looks: dict[str, Any]
    earlier: dict[str, Any] = field(default_factory=dict)
    """How the cells of the last line looked before it."""
    noise: dict[str, dict[str, Any]] = field(default_factory=dict)
    """For each cell that varies: its `last` look, its `calm` days, and the two looks of its `turns`, if it has any."""

    @classmethod
    def first(cls, thing: Cells, date: str) -> Self:
        return cls(since=date, detail=thing.detail, looks=dict(thing.cells))

    def adopt(self, thing: Cells, date: str) -> None:
        """Takes the looks as its level without a line. The same cells go on varying."""
        self.since, self.detail, self.looks, self.earlier = date, thing.detail, dict(thing.cells), {}
        self.noise = {name: _varying(thing.cells[name]) for name in self.noise if name in thing.cells}

    def see(self, thing: Cells, first_load: Cells | None, today: Today) -> Iterator[Line]:
        if thing.cells.keys() != self.looks.keys() or today.mends_gap:
            self.adopt(thing, today.date)
            return
        differ = thing.differ or operator.ne
        self._update_noise(thing, first_load, differ)
        changed = [name for name, look in thing.cells.items() if self._has_changed(name, look, differ)]
        is_enough = bool(changed) and len(changed) >= thing.least * len(thing.cells)
        if self._holds_back(may_be_gap=is_enough and today.has_new_gap):
            return
        if not is_enough:
            # Small edits add up against the level. The day to show beside today's is the last before most of them.
            if 2 * len(changed) < thing.least * len(thing.cells):
                self.since = today.date
            return
        again = [name for name in changed if name in self.earlier] if self._was_just_told(today) else []
        varies = 2 * len(again) >= len(changed)
        move = Move(thing.subject, list(self.noise), changed, self.detail, thing.detail)
        if line := self._tell(thing, move, today, varies=varies):
            for name in {*changed, *self.earlier} if varies else ():
                self.noise[name] = self._noise_of(name, thing.cells[name], differ)
            self.noise = dict(sorted(self.noise.items()))
            self.earlier, self.looks = {name: self.looks[name] for name in changed}, dict(thing.cells)
            yield line

    def rests_on(self, thing: Cells) -> bool:
        if self.noise or thing.cells.keys() != self.looks.keys():
            return False
        changed = sum(self._has_changed(name, look, thing.differ or operator.ne) for name, look in thing.cells.items())
        return not changed or changed < thing.least * len(thing.cells)

    def varying(self, subject: str) -> Iterator[tuple[str, str]]:
        if self.noise:
            yield subject, f"in {max(0.01, len(self.noise) / len(self.looks)):.0%} of its area"

    def _update_noise(self, thing: Cells, first_load: Cells | None, differ: _Differ) -> None:
        for name, noise in list(self.noise.items()):
            look = thing.cells[name]
            noise["calm"], noise["last"] = 0 if differ(noise["last"], look) else noise["calm"] + 1, look
            if noise["calm"] >= _DAYS_TO_SETTLE:
                del self.noise[name]
        if first_load and first_load.cells.keys() == thing.cells.keys():
            torn = (name for name, look in thing.cells.items() if differ(first_load.cells[name], look))
            self.noise |= {name: _varying(thing.cells[name]) for name in torn}

    def _has_changed(self, name: str, look: Any, differ: _Differ) -> bool:
        if name not in self.noise:
            return differ(self.looks[name], look)
        turns = self.noise[name]["turns"]
        return bool(turns) and all(differ(each, look) for each in (*turns, self.looks[name]))

    def _noise_of(self, name: str, look: Any, differ: _Differ) -> dict[str, Any]:
        """A cell that only went back to how it was is still watched for a third look, as after a change is undone."""
        is_back = name in self.earlier and name not in self.noise and not differ(self.earlier[name], look)
        return _varying(look, [look, self.looks[name]] if is_back else None)


def _varying(look: Any, turns: list[Any] | None = None) -> dict[str, Any]:
    return {"last": look, "calm": 0, "turns": turns}
