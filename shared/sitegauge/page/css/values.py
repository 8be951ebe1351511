"""Groups a sheet's values by property, and counts the words in them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

from sitegauge.page.css.sheet import Sheet
from sitegauge.page.css.shorthands import GLOBAL_KEYWORDS, animation_parts
from sitegauge.page.css.syntax import SPACE, Memo, after_closing, components, split_list, unescaped, unprefixed
from sitegauge.page.css.variables import VAR

KEYWORDS = GLOBAL_KEYWORDS | {"auto", "none"}

_BATCH = 50_000
_STRING_OR_URL = re.compile(r""""[^"]*+"|'[^']*+'|\((?<=[uU][rR][lL]\()[^()]*+\)""")
_BETWEEN_WORDS = str.maketrans("(),;/*:![]", " " * 10)
_DIMENSION = re.compile(r"[+-]?(?:\d++(?:\.\d++)?|\.\d++)(?:e[+-]?\d++)?+([a-z]++|%)(?:\\[\d/]+)?", re.A)
_GRADIENT = re.compile(r"\((?<=-gradient\()", re.I)
_FUNCTION_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz-"
_ANCHOR = re.compile(r"anchor(?:-size)?\(\s*+(?:[a-z-]++\s++)?(--[\w-]++)")
_PARTS_OF = (
    *("animation", "animation-duration", "animation-timing-function", "animation-name"),
    *("transition", "transition-duration", "transition-timing-function"),
)


class Values:
    """The values of a sheet. For speed, all that occur equally often are joined, and their words counted at once."""

    def __init__(self, sheet: Sheet) -> None:
        self.properties: dict[str, dict[str, int]] = {}
        """Each property as written, with its values."""
        for (name, value, _), count in sheet.declarations.items():
            values = self.properties.setdefault(name, {})
            values[value] = values.get(value, 0) + count

        self.by_standard_name: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """The same values by unprefixed property name, leaving out custom properties."""
        by_count: defaultdict[int, list[str]] = defaultdict(list)
        for name, values in self.properties.items():
            if not name.startswith("--"):
                self.by_standard_name[unprefixed(name)].update(values)
            if name != "unicode-range":  # `U+1E00` is no number
                for value, count in values.items():
                    by_count[count].append(value)
        self._texts = [
            (count, ";".join(values[start : start + _BATCH]))
            for count, values in by_count.items()
            for start in range(0, len(values), _BATCH)
        ]

    def units_and_keywords(self) -> tuple[Counter[str], Counter[str]]:
        units: Counter[str] = Counter()
        keywords: Counter[str] = Counter()
        unit_of = Memo(_unit_of)
        for count, text in self._texts:
            words = _STRING_OR_URL.sub(" ", text).lower().translate(_BETWEEN_WORDS).split()
            for word, times in Counter(words).items():
                if word in KEYWORDS:
                    keywords[word] += times * count
                elif word[0] in "0123456789.+-" and word[:2] != "--" and (unit := unit_of[word]):
                    units[unit] += times * count
        return units, keywords

    def words_of_custom_properties(self) -> set[str]:
        text = " ".join(value for name, values in self.properties.items() if name[:2] == "--" for value in values)
        return set(text.translate(_BETWEEN_WORDS).split())

    def containing(self, signs: tuple[str, ...]) -> Iterator[tuple[str, int]]:
        """Returns the values that hold any of these texts, with their counts."""
        for count, text in self._texts:
            if present := [sign for sign in signs if sign in text]:
                values = text.split(";")
                found = {index for sign in present for index, value in enumerate(values) if sign in value}
                yield from ((values[index], count) for index in sorted(found))

    def gradients(self) -> Counter[str]:
        gradients: Counter[str] = Counter()
        for count, text in self._texts:
            for match in _GRADIENT.finditer(text):
                before = text[max(0, match.start() - 40) : match.start()].lower()
                start = match.start() - len(before) + len(before.rstrip(_FUNCTION_NAME_CHARACTERS))
                gradients[text[start : after_closing(text, match.end())]] += count
        return gradients

    def variables_used(self) -> set[str]:
        written = {name for _, text in self._texts for name, _ in VAR.findall(text)}
        return {unescaped(name.rstrip(SPACE)) for name in written}

    def anchors_used(self) -> set[str]:
        named = {name for _, text in self._texts for name in _ANCHOR.findall(text)}
        return named | self.names_in("position-anchor")

    def names_in(self, *properties: str) -> set[str]:
        """Finds the author's own names among the values of these properties. What follows a `/` is a type."""
        values = [value for name in properties for value in self.by_standard_name[name]]
        words = {word for value in values for word in components(value.partition("/")[0]) if "(" not in word}
        return words - KEYWORDS - {"normal"}

    @cached_property
    def longhands(self) -> defaultdict[str, Counter[str]]:
        """Returns the parts of animations and transitions, whether written alone or in their shorthand."""
        parts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for name in _PARTS_OF:
            for value, count in self.by_standard_name[name].items():
                for part, text in _parts(name, value) if value.lower() not in GLOBAL_KEYWORDS else ():
                    parts[part][text] += count
        return parts


def _unit_of(word: str) -> str | None:
    dimension = _DIMENSION.fullmatch(word)
    return dimension[1] if dimension else None


def _parts(name: str, value: str) -> Iterator[tuple[str, str]]:
    kind, _, part = name.partition("-")
    for role, text in [(part, item) for item in split_list(value)] if part else animation_parts(value):
        if role != "name":
            yield role, text
        elif kind == "animation" and text != "none" and "(" not in text:
            yield role, text.strip("\"'")
