"""Finds every colour that a sheet's declarations give."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import Enum, auto

from sitegauge.page.color.color import InvalidColorError, Swatch, UnknowableColorError
from sitegauge.page.color.notation import HEX_DIGITS, read_color
from sitegauge.page.css.color_places import TAKE_NAMES, ColorPlaces, Takes, what_it_takes
from sitegauge.page.css.declarations import Declaration
from sitegauge.page.css.definitions import Home
from sitegauge.page.css.sheet import Sheet
from sitegauge.page.css.syntax import Memo
from sitegauge.page.css.variables import MAX_LENGTH, MAX_VARIANTS, VAR, Variables

MAX_MEANINGS = 12
"""A bare `var()` with more meanings than this names no colour, so its colours count where they are written."""

_CHANNELS_BY_NAME = re.compile(r"(?:rgb|hsl|hwb|(?:ok)?(?:lab|lch))a?\(\s*+var\(\s*+(--[\w-]+)\s*+\)\s*+\)")


class _Fault(Enum):
    INVALID = auto()
    UNRESOLVED = auto()


_Meaning = Swatch | str | _Fault
"""A colour, a keyword, or why it is neither."""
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
        self._takes = Memo(what_it_takes)
        places = ColorPlaces()
        self._expressions: Memo[tuple[str, Takes], list[str]] = Memo(lambda key: places.expressions(*key))
        self._literals = Memo(_read_literal)
        self._meanings = Memo(self._resolve)

    def find(self) -> Colors:
        hold_names = self._variables_that_hold_names()
        expressions: dict[Declaration, list[str]] = {}
        for declaration in self._sheet.declarations:
            name, value, _ = declaration
            if not (takes := self._takes[name]) or (name in hold_names and value.isalpha()):
                continue
            if found := self._expressions[value, takes]:
                expressions[declaration] = found
        for (name, value, _), _, count, home in self._variables.places(expressions):
            self._count(name, value, count, home)
        for name, value in self._sheet.initial_values.items():
            self._count(name, value, 1, None)
        return self._colors

    def _variables_that_hold_names(self) -> set[str]:
        """Finds the custom properties that hold names: `--effect: tomato` is no colour if `animation-name` reads it."""
        values = [value for name, value, _ in self._sheet.declarations if name.startswith(TAKE_NAMES)]
        return {name for name, _ in VAR.findall(";".join(values))}

    def _count(self, name: str, value: str, count: int, home: Home | None) -> None:
        colors, takes = self._colors, self._takes[name] or "anything"
        for expression in self._expressions[value, takes]:
            named_by = name if takes == "anything" and expression == value else None
            if "--" in expression:
                meanings = self._meanings[expression, takes, home]
                if channels := not named_by and _CHANNELS_BY_NAME.fullmatch(expression):  # `hsl(var(--primary))`
                    named_by = channels[1]
            else:
                meanings = self._literals[expression]
            for meaning, is_whole in meanings.items():
                if isinstance(meaning, Swatch):
                    colors.uses[meaning.hex].append((count, expression, name, named_by if is_whole else None))
                    if meaning.outside_srgb:
                        colors.outside_srgb.add(meaning.hex)
                elif isinstance(meaning, str):
                    colors.keywords[meaning] += count
                else:
                    (colors.invalid if meaning is _Fault.INVALID else colors.unresolved)[expression] += count

    def _resolve(self, key: tuple[str, Takes, Home | None]) -> _Meanings:
        expression, takes, home = key
        meanings: _Meanings = {}
        if expression[:4].lower() == "var(":
            texts, _ = self._variables.expand(expression, home, self._most_meanings)
            for text in texts:
                for inner in self._expressions[text, takes]:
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


def _read_literal(text: str) -> _Meanings:
    if text[0] == "#" and HEX_DIGITS.fullmatch(text, 1):
        return {Swatch.from_hex(text[1:]): True}
    if len(text) > MAX_LENGTH:
        return {_Fault.UNRESOLVED: True}
    meanings: _Meanings = {}
    for dark in (False, True) if "light-dark" in text.lower() else (False,):
        try:
            color = read_color(text, dark=dark)
            meanings[color if isinstance(color, str) else color.swatch()] = True
        except UnknowableColorError:
            meanings[_Fault.UNRESOLVED] = True
        except InvalidColorError:
            return {_Fault.INVALID: True}
    return meanings
