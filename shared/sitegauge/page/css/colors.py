"""Finds every colour that a sheet's declarations give."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from typing import get_args

from sitegauge.page.color.color import InvalidColorError, UnknowableColorError, standard_hex
from sitegauge.page.color.notation import HEX_DIGITS, read_color
from sitegauge.page.css.color_places import TAKE_NAMES, ColorPlaces, Takes, what_it_takes
from sitegauge.page.css.declarations import Declaration
from sitegauge.page.css.definitions import Home
from sitegauge.page.css.sheet import Sheet
from sitegauge.page.css.syntax import Memo
from sitegauge.page.css.variables import MAX_LENGTH, MAX_VARIANTS, VAR, Place, Variables

MAX_MEANINGS = 12
"""A bare `var()` with more meanings than this names no colour, so its colours count where they are written."""

_CHANNELS_BY_NAME = re.compile(r"(?:rgb|hsl|hwb|(?:ok)?(?:lab|lch))a?\(\s*+var\(\s*+(--[\w-]+)\s*+\)\s*+\)")


class _Fault(Enum):
    INVALID = auto()
    UNRESOLVED = auto()


_Meaning = str | _Fault
"""A hex colour, a keyword, or why it is neither."""
_Meanings = dict[_Meaning, bool]
"""Meanings, each with whether it is the whole expression and not a part, as in a shadow."""


Use = tuple[int, str, str, str | None]
"""How often, in what spelling and in which property; and the custom property whose whole value it is, if any."""


@dataclass(slots=True)
class Colors:
    uses: defaultdict[str, list[Use]] = field(default_factory=lambda: defaultdict(list))
    """The uses of each hex colour."""
    outside_srgb: set[str] = field(default_factory=set)
    keywords: Counter[str] = field(default_factory=Counter)
    unresolved: Counter[str] = field(default_factory=Counter)
    invalid: Counter[str] = field(default_factory=Counter)


def find_colors(sheet: Sheet) -> Colors:
    return _Finder(sheet, Variables(sheet), MAX_MEANINGS).find()


def find_colors_in_use(applied: Sheet) -> set[str]:
    """Returns the hex colours that the rules which applied give to real properties, directly or through `var()`.

    A custom property that holds a colour does not use it: something has to read it.
    """
    found = _Finder(applied, Variables(applied, all_rules_applied=True), MAX_VARIANTS).find()
    return {color for color, uses in found.uses.items() if any(name[:2] != "--" for _, _, name, _ in uses)}


class _Finder:
    """Resolves the colour expressions of one sheet, and counts their uses."""

    def __init__(self, sheet: Sheet, variables: Variables, most_meanings: int) -> None:
        self._sheet = sheet
        self._colors = Colors()
        self._variables = variables
        self._most_meanings = most_meanings
        places = ColorPlaces()
        self._expressions = {takes: Memo(partial(places.expressions, takes)) for takes in get_args(Takes)}
        self._literals = Memo(self._read_literal)
        self._meanings: dict[tuple[str, Takes, Home | None], _Meanings] = {}

    def find(self) -> Colors:
        names = {name for name, _, _ in self._sheet.declarations}
        taken = {name: takes for name in names if (takes := what_it_takes(name))}
        hold_names = self._variables_that_hold_names({name for name in names if name.startswith(TAKE_NAMES)})
        expressions: dict[Declaration, list[str]] = {}
        for declaration in self._sheet.declarations:
            name, value, _ = declaration
            if name not in taken or (name in hold_names and value.isalpha()):
                continue
            if found := self._expressions[taken[name]][value]:
                expressions[declaration] = found
        self._count(self._variables.places(expressions), taken)
        for name, value in self._sheet.initial_values.items():
            takes = what_it_takes(name) or "anything"
            self._count([((name, value, False), self._expressions[takes][value], 1, None)], {name: takes})
        return self._colors

    def _variables_that_hold_names(self, take_names: set[str]) -> set[str]:
        """Finds the custom properties that hold names: `--effect: tomato` is no colour if `animation-name` reads it."""
        values = [value for name, value, _ in self._sheet.declarations if name in take_names]
        return {name for name, _ in VAR.findall(";".join(values))}

    def _count(self, places: Iterable[Place], taken: Mapping[str, Takes]) -> None:
        colors = self._colors
        for (name, value, _), expressions, count, home in places:
            takes = taken[name]
            for expression in expressions:
                named_by = name if takes == "anything" and expression == value else None
                if "--" in expression:
                    key = expression, takes, home
                    if (meanings := self._meanings.get(key)) is None:
                        meanings = self._meanings[key] = self._resolve(*key)
                    if channels := not named_by and _CHANNELS_BY_NAME.fullmatch(expression):  # `hsl(var(--primary))`
                        named_by = channels[1]
                else:
                    meanings = self._literals[expression]
                for meaning, is_whole in meanings.items():
                    if isinstance(meaning, _Fault):
                        (colors.invalid if meaning is _Fault.INVALID else colors.unresolved)[expression] += count
                    elif meaning[0] == "#":
                        colors.uses[meaning].append((count, expression, name, named_by if is_whole else None))
                    else:
                        colors.keywords[meaning] += count

    def _resolve(self, expression: str, takes: Takes, home: Home | None) -> _Meanings:
        meanings: _Meanings = {}
        if expression[:4].lower() == "var(":
            texts, _ = self._variables.expand(expression, home, self._most_meanings)
            for text in texts:
                for inner in self._expressions[takes][text]:
                    for meaning in self._literals[inner]:
                        meanings[meaning] = inner == text or meanings.get(meaning, False)
            is_resolved = bool(texts) or takes in ("anything", "images")  # there it is seldom meant as a colour
        elif VAR.search(expression):
            texts, is_complete = self._variables.expand(expression, home)
            for text in texts:
                meanings |= self._literals[text]
            is_resolved = bool(texts) and is_complete
        else:
            return self._literals[expression]
        if not is_resolved:
            meanings[_Fault.UNRESOLVED] = True
        if len(meanings) > 1:  # a pairing of rules that gives nonsense is one that no element has
            meanings.pop(_Fault.INVALID, None)
        return meanings

    def _read_literal(self, text: str) -> _Meanings:
        if text[0] == "#" and HEX_DIGITS.fullmatch(text, 1):
            return {standard_hex(text[1:]): True}
        if len(text) > MAX_LENGTH:
            return {_Fault.UNRESOLVED: True}
        meanings: _Meanings = {}
        outside_srgb = []
        for dark in (False, True) if "light-dark" in text.lower() else (False,):
            try:
                color = read_color(text, dark=dark)
            except UnknowableColorError:
                meanings[_Fault.UNRESOLVED] = True
                continue
            except InvalidColorError:
                return {_Fault.INVALID: True}
            meaning, is_outside = (color, False) if isinstance(color, str) else color.swatch()
            meanings[meaning] = True
            if is_outside:
                outside_srgb.append(meaning)
        self._colors.outside_srgb.update(outside_srgb)
        return meanings
