"""What is remembered of one metric of one site from day to day. Nothing here reads a store."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, Self

from sitegauge.history.comparison.cells import CellsLevel
from sitegauge.history.comparison.figures import FigureLevel
from sitegauge.history.comparison.level import Line, Today
from sitegauge.history.comparison.members import MembersLevel
from sitegauge.history.comparison.texts import TextLevel, TextLevels
from sitegauge.metrics.metric import Metric
from sitegauge.model.watched import Watched

_LEVELS: Mapping[str, Any] = {
    "Figure": FigureLevel,
    "Text": TextLevel,
    "Texts": TextLevels,
    "Members": MembersLevel,
    "Cells": CellsLevel,
}
_MAX_TRACKS = 4
# What varies between two reports of the same gap: the path of a file, a count, a time.
_PARTICULARS = re.compile(r"(?<=[^/:])/\S*|\d+")


@dataclass
class Track:
    """The levels of the days that can be compared with each other."""

    conditions: str
    """How those days were loaded, and which findings distorted them."""
    rules: str
    """The version of the metric and of its reference data."""
    first: str
    date: str
    """The track's first day, and its last."""
    number: int = 0
    gaps: list[str] = field(default_factory=list)
    lasting_gaps: list[str] = field(default_factory=list)
    """The gaps of its last day, and those that all its days had."""
    levels: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The fields of each thing's level, under its kind and its subject."""
    told_meanwhile: dict[str, Any] = field(default_factory=dict)
    """What each subject was said to have become since the track's last day, by days that are not on it."""

    @classmethod
    def starting(cls, conditions: str, rules: str, date: str, gaps: Iterable[str]) -> Self:
        kinds = _kinds_of(gaps)
        return cls(conditions, rules, date, date, gaps=kinds, lasting_gaps=kinds)

    def adopt(self, things: Iterable[Watched], *, anew: bool = False) -> None:
        """Takes these as the things of its last day, without a line. Unless `anew`, what varies stays known."""
        for thing in things:
            if anew or (key := _key(thing)) not in self.levels:
                self._begin(thing)
            else:
                (level := _level(key, self.levels[key])).adopt(thing, self.date)
                self.levels[key] = vars(level)

    def see(
        self,
        date: str,
        things: Iterable[Watched],
        first_load: Iterable[Watched] = (),
        gaps: Iterable[str] = (),
    ) -> list[Line]:
        """Goes on to a day, and returns what is to be told of it. `first_load` is for a day that was loaded twice."""
        kinds = _kinds_of(gaps)
        lasting = [kind for kind in self.lasting_gaps if kind in kinds]
        is_new, mends = not set(kinds) <= set(self.gaps), lasting != self.lasting_gaps
        today = Today(date, self.date, self.number + 1, is_new, mends)
        self.date, self.number, self.gaps, self.lasting_gaps = date, today.number, kinds, lasting
        at_first = {_key(thing): thing for thing in first_load}
        lines: list[Line] = []
        for key, thing in {_key(thing): thing for thing in things}.items():
            if key in self.levels:
                level = _level(key, self.levels[key])
                lines += level.see(thing, at_first.get(key), today)
                self.levels[key] = vars(level)
            else:
                self._begin(thing)
        told, self.told_meanwhile = self.told_meanwhile, {}
        return [line for line in lines if line.subject not in told or told[line.subject] != line.after]

    def rests_on(self, things: Iterable[Watched]) -> bool:
        """Says that nothing varies, and that further days with these things and the same gaps can bring no line.

        When in doubt, a level says no: that only costs time.
        """
        return all(_level(key := _key(thing), self.levels[key]).rests_on(thing) for thing in things)

    def branch(self, **changed: Any) -> Self:
        return replace(deepcopy(self), **changed)

    def _begin(self, thing: Watched) -> None:
        self.levels[_key(thing)] = vars(_LEVELS[type(thing).__name__].first(thing, self.date))


@dataclass
class Memory:
    """A metric's tracks, the one that was used last first. Nearly every site has only one."""

    tracks: list[Track] = field(default_factory=list)

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls([Track(**fields) for fields in json.loads(text)])

    def to_json(self) -> str:
        return json.dumps([vars(track) for track in self.tracks], separators=(",", ":"))

    def keep(self, track: Track) -> None:
        others = (each for each in self.tracks if (each.conditions, each.rules) != (track.conditions, track.rules))
        self.tracks = [track, *others][:_MAX_TRACKS]

    def note_told(self, date: str, told: Mapping[str, Any]) -> None:
        """Keeps the tracks that passed over this day from telling its changes again."""
        for track in self.tracks:
            if track.date < date:
                track.told_meanwhile |= told

    def varying(self) -> Iterator[tuple[str, str]]:
        """Yields each subject that was learned to vary, with words that say how."""
        for key, fields in self.tracks[0].levels.items() if self.tracks else ():
            yield from _level(key, fields).varying(key.partition(" ")[2])


def differences(metric: Metric[Any], before: Any, after: Any) -> list[Line]:
    """Returns what would be told of two values if they were all that is known of the site, most important first."""
    track = Track.starting("", "", "", ())
    track.adopt(metric.watched(before))
    lines = track.see("", metric.watched(after))
    subjects = {line.subject.casefold() for line in lines}
    return sorted((line for line in lines if not is_explained(line, subjects)), key=lambda line: -line.importance)


def is_explained(line: Line, subjects: Collection[str]) -> bool:
    """Says whether the line of another of the day's subjects, which are given in lower case, tells the same fact."""
    return any(name in subjects for name in {each.casefold() for each in line.explained_by} - {line.subject.casefold()})


def _key(thing: Watched) -> str:
    return f"{type(thing).__name__} {thing.subject}"


def _level(key: str, fields: Mapping[str, Any]) -> Any:
    return _LEVELS[key.partition(" ")[0]](**fields)


def _kinds_of(gaps: Iterable[str]) -> list[str]:
    return sorted({_PARTICULARS.sub("", gap) for gap in gaps})
