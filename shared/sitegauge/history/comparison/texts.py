"""Follows a text. Its noise is the variants that take turns, or a pattern of which only the steady part is watched."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any, Self

from sitegauge.history.comparison.counts import Counts
from sitegauge.history.comparison.level import MAX_TEXT_LENGTH, Level, Line, Today
from sitegauge.model.watched import Move, Text, Texts, listed, quoted, steady

_MAX_VARIANTS = 8
_MAX_TEXTS = 200
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_WORD = re.compile(r"[^\W\d]+")


@dataclass(kw_only=True)
class TextLevel(Level):
    text: str | None
    meaning: str | None
    is_in_page: bool = False
    last: str | None = None
    """What it meant when it was last seen."""
    earlier: str | None = None
    """What it meant before the last line."""
    variants: list[str | None] = field(default_factory=list)
    numbered: str | None = None
    """The text without its numbers, if those are what varies."""
    steady_words: list[str] | None = None
    """The words with which all its variants begin and end, if the rest is ever new."""
    counts: dict[str, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def first(cls, thing: Text, date: str) -> Self:
        level = cls(since=date, text=None, meaning=None, last=_meaning(thing))
        level._take(thing, date)
        return level

    def adopt(self, thing: Text, date: str) -> None:
        """Takes the text as its level without a line, unless it is the one last seen."""
        if _meaning(thing) != self.last:
            self._take(thing, date)
            self.last = self.meaning

    def see(self, thing: Text, first_load: Text | None, today: Today) -> Iterator[Line]:
        if self.meaning and not thing.is_version:
            Counts(self.counts).see([_meaning(thing) or ""], [self.meaning])
            thing, first_load = self._with_told_counts(thing), first_load and self._with_told_counts(first_load)
        meaning = _meaning(thing)
        is_lost = meaning is None and self.meaning is not None and not self.is_in_page
        if self._holds_back(may_be_gap=is_lost and today.has_new_gap):
            return
        if today.mends_gap and self.meaning is None and not thing.is_in_page:
            self.adopt(thing, today.date)
        is_torn = first_load is not None and _differs(first_load.text, _meaning(first_load), first_load.detail, thing)
        if self._has_settled(is_calm=meaning == self.last and not is_torn, is_varying=bool(self.variants)):
            self.variants, self.numbered, self.steady_words = [], None, None
        self.last = meaning
        if first_load and is_torn:
            self._learn(thing, _meaning(first_load), is_ever_new=self._is_third(_meaning(first_load), meaning))
        if not _differs(self.text, self.meaning, self.detail, thing):
            self.since = today.date
            if len(thing.text or "") >= len(self.text or ""):  # of two views of one version, the more exact stays
                self._take(thing, today.date)
        elif line := self._tell_change(thing, today, is_torn=is_torn):
            yield line

    def rests_on(self, thing: Text) -> bool:
        return not (self.variants or self.counts) and _meaning(thing) == self.meaning

    def varying(self, subject: str) -> Iterator[tuple[str, str]]:
        if self.steady_words is not None:
            yield subject, f"apart from {quoted(' '.join(self.steady_words))}" if self.steady_words else "as a whole"
        elif self.numbered is not None or Counts(self.counts).varying():
            yield subject, "in its numbers"
        elif self.variants:
            names = ["absent" if each is None else quoted(each) if each else "present" for each in self.variants]
            yield subject, f"between {listed(names)}"

    def is_worth_keeping(self, today: Today) -> bool:
        return self.text is not None or bool(self.variants) or self._was_just_told(today)

    def _with_told_counts(self, thing: Text) -> Text:
        meaning = _meaning(thing) or ""
        is_kept = Counts(self.counts).as_last_told([meaning], [self.meaning or ""]) == [meaning]
        return thing if is_kept else replace(thing, text=self.text, meaning=self.meaning)

    def _tell_change(self, thing: Text, today: Today, *, is_torn: bool) -> Line | None:
        meaning, before = _meaning(thing), self.meaning
        # Two loads that differ from each other may still both differ from what the site was.
        is_noise = self._covers(meaning) and (self._covers(before) or not is_torn)
        if is_noise:
            self._narrow(meaning)
            if not self.is_stated:
                return None
        # What breaks a pattern, as a defacement does, is not made a part of it by happening again.
        is_back = self._was_just_told(today) and meaning == self.earlier and not self._has_pattern
        is_ever_new = not (is_noise or is_back) and self._changes_again(thing, today)
        move = Move(thing.subject, self.text, _cut(thing.text), self.detail, thing.detail)
        if line := self._tell(thing, move, today, varies=is_noise or is_back or is_ever_new):
            if is_back or is_ever_new:
                self._learn(thing, before, is_ever_new=is_ever_new)
            self.earlier = before
            self._take(thing, today.date)
        return line

    def _take(self, thing: Text, date: str) -> None:
        self.text, self.meaning, self.detail = _cut(thing.text), _meaning(thing), thing.detail
        self.since, self.is_in_page = date, thing.is_in_page

    @property
    def _has_pattern(self) -> bool:
        return self.numbered is not None or self.steady_words is not None

    def _is_third(self, one: str | None, other: str | None) -> bool:
        return len({one, other, self.meaning, *self.variants} - {None}) > 2

    def _changes_again(self, thing: Text, today: Today) -> bool:
        """Says whether a third text in a row looks like more of the same, and not like a second edit."""
        meaning = _meaning(thing)
        if thing.is_version or not (meaning and self.meaning and self.earlier and self._was_just_told(today)):
            return False
        is_akin = _without_numbers(meaning) == _without_numbers(self.meaning) or _shared_ends(meaning, self.meaning)
        # A pattern that two new texts in a row have broken was a likeness by chance.
        has_no_pattern = self.is_stated or not self._has_pattern
        return bool(is_akin) or (self._was_just_told(today, days=2) and has_no_pattern)

    def _learn(self, thing: Text, other: str | None, *, is_ever_new: bool) -> None:
        """Notes that the text and another are variants of each other."""
        meaning = _meaning(thing)
        self.variants, self.calm_days = list(dict.fromkeys([meaning, other, *self.variants]))[:_MAX_VARIANTS], 0
        if thing.is_version or not (meaning and other):
            return
        if _without_numbers(meaning) == _without_numbers(other):
            self.numbered = _without_numbers(meaning)
        elif is_ever_new and self.steady_words is None:
            self.steady_words = _shared_ends(meaning, other)
        elif is_ever_new and not self._has_steady_words(meaning):
            self.steady_words = [word for word in self.steady_words or () if word in _WORD.findall(meaning)]

    def _covers(self, meaning: str | None) -> bool:
        if meaning in self.variants:
            return True
        return meaning is not None and (_without_numbers(meaning) == self.numbered or self._has_steady_words(meaning))

    def _has_steady_words(self, meaning: str) -> bool:
        """Half of their letters will do, since two headlines may have begun alike by chance."""
        if self.steady_words is None:
            return False
        words = set(_WORD.findall(meaning))
        return 2 * sum(len(word) for word in self.steady_words if word in words) >= sum(map(len, self.steady_words))

    def _narrow(self, meaning: str | None) -> None:
        if meaning and self.steady_words and self._has_steady_words(meaning):
            words = set(_WORD.findall(meaning))
            self.steady_words = [word for word in self.steady_words if word in words]


@dataclass
class TextLevels:
    """Follows texts that come and go. It holds the fields of a `TextLevel` under the subject of each."""

    levels: dict[str, dict[str, Any]]

    @classmethod
    def first(cls, thing: Texts, date: str) -> Self:
        return cls({name: vars(TextLevel.first(text, date)) for name, text in _by_subject(thing).items()})

    def adopt(self, thing: Texts, date: str) -> None:
        for name, level, text in self._paired(thing, date):
            level.adopt(text, date)
            self.levels[name] = vars(level)

    def see(self, thing: Texts, first_load: Texts | None, today: Today) -> Iterator[Line]:
        at_first = _by_subject(first_load) if first_load else {}
        for name, level, text in self._paired(thing, today.previous, list(at_first)):
            yield from level.see(text, at_first.get(name, Text(name, None)) if first_load else None, today)
            self.levels.pop(name, None)
            if level.is_worth_keeping(today) and (text.text is not None or len(self.levels) < 2 * _MAX_TEXTS):
                self.levels[name] = vars(level)

    def rests_on(self, thing: Texts) -> bool:
        return all(level.rests_on(text) for _, level, text in self._paired(thing, ""))

    def varying(self, _: str) -> Iterator[tuple[str, str]]:
        for name, fields in sorted(self.levels.items()):
            yield from TextLevel(**fields).varying(name)

    def _paired(self, thing: Texts, date: str, further: Sequence[str] = ()) -> Iterator[tuple[str, TextLevel, Text]]:
        """Yields each subject with its level and its text, either of which may stand for "not there"."""
        texts = _by_subject(thing)
        for name in sorted({*texts, *self.levels, *further}):
            absent = Text(name, None, importance=thing.importance, explained_by=thing.explained_by)
            level = TextLevel(**self.levels[name]) if name in self.levels else TextLevel.first(absent, date)
            text = texts.get(name, absent)
            yield name, level, text if text.tell else replace(text, tell=thing.tell)


def _by_subject(thing: Texts) -> dict[str, Text]:
    return {text.subject[:MAX_TEXT_LENGTH]: text for text in thing.texts[:_MAX_TEXTS]}


def _cut(text: str | None) -> str | None:
    return text and text[:MAX_TEXT_LENGTH]


def _meaning(thing: Text) -> str | None:
    if thing.text is None:
        return None
    if thing.meaning is not None:
        return _cut(thing.meaning)
    return _cut(thing.text if thing.is_version else steady(thing.text))


def _differs(text: str | None, meaning: str | None, detail: Any, thing: Text) -> bool:
    if meaning == _meaning(thing):
        return False
    if text is None or thing.text is None or thing.is_same is None:
        return True
    return not thing.is_same(Move(thing.subject, text, thing.text, detail, thing.detail))


def _without_numbers(text: str) -> str:
    return _NUMBER.sub("0", text)


def _shared_ends(one: str, other: str) -> list[str]:
    """Returns the words with which both texts begin, and those with which both end."""

    def start(ones: Sequence[str], others: Sequence[str]) -> list[str]:
        return [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], zip(ones, others, strict=False))]

    ones, others = _WORD.findall(one), _WORD.findall(other)
    return list(dict.fromkeys([*start(ones, others), *start(ones[::-1], others[::-1])[::-1]]))
