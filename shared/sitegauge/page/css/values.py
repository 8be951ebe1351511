"""Counts the properties and values of a sheet's declarations, so that the counts of sheets add up to a page's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from sitegauge.page.css.adding import add_counts
from sitegauge.page.css.declarations import Declaration
from sitegauge.page.css.fonts import FONT_PROPERTIES
from sitegauge.page.css.sheet import Sheet
from sitegauge.page.css.shorthands import GLOBAL_KEYWORDS, animation_parts
from sitegauge.page.css.syntax import components, split_list, unprefixed
from sitegauge.page.css.words import KEYWORDS, Words, count_words

_RADIUS = re.compile(r"border(?:-\w+-\w+)?-radius")
_SPACING = re.compile(r"(?:margin|padding)(?:-.+)?")
_ALL_ZERO = re.compile(r"(?:[+-]?+(?:0++(?:\.0++)?|\.0++)(?:[a-z]++|%)?\s*+)++", re.I)
_TIMED = (
    *("animation", "animation-duration", "animation-timing-function", "animation-name"),
    *("transition", "transition-duration", "transition-timing-function"),
)

_ByProperty = Mapping[str, Mapping[str, int]]
"""For each property, how often it has each value."""


@dataclass(slots=True)
class Values(Words):
    """What the declarations of one sheet hold, or of several. Like a `Sheet`, it is not changed once it is counted."""

    properties: Counter[str] = field(default_factory=Counter)
    """Counts the properties as they are written, apart from custom ones."""
    custom: Counter[str] = field(default_factory=Counter)
    custom_important: Counter[str] = field(default_factory=Counter)
    important: int = 0
    fonts: Counter[Declaration] = field(default_factory=Counter)
    """The declarations of fonts, still unresolved, since another sheet may set what they read."""

    z_indexes: Counter[str] = field(default_factory=Counter)
    text_shadows: Counter[str] = field(default_factory=Counter)
    box_shadows: Counter[str] = field(default_factory=Counter)
    border_radii: Counter[str] = field(default_factory=Counter)
    displays: Counter[str] = field(default_factory=Counter)
    resets: Counter[str] = field(default_factory=Counter)
    """Counts the margins and paddings that are zero, by property."""
    durations: Counter[str] = field(default_factory=Counter)
    timing_functions: Counter[str] = field(default_factory=Counter)
    animation_names: Counter[str] = field(default_factory=Counter)
    container_names: set[str] = field(default_factory=set)
    anchor_names: set[str] = field(default_factory=set)


def count_values(sheet: Sheet) -> Values:
    values = Values()
    written: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for declaration, count in sheet.declarations.items():
        name, value, is_important = declaration
        counts = written[name]
        counts[value] = counts.get(value, 0) + count
        if name in FONT_PROPERTIES:
            values.fonts[declaration] = count
        if is_important:
            values.important += count
            if name[:2] == "--":
                values.custom_important[name] += count

    by_count: defaultdict[int, list[str]] = defaultdict(list)
    standard: dict[str, dict[str, int]] = {}
    for name, counts in written.items():
        total = 0
        for value, count in counts.items():
            total += count
            if name != "unicode-range":  # `U+1E00` is no number
                by_count[count].append(value)
        if name[:2] == "--":
            values.custom[name] = total
            continue
        values.properties[name] = total
        if (without_prefix := standard.setdefault(unprefixed(name), counts)) is not counts:
            add_counts(without_prefix, counts)
    count_words(by_count, values)
    _count_design_choices(standard, values)
    _count_timings(standard, values)
    values.container_names = _names_in(standard, "container") | _names_in(standard, "container-name")
    values.anchor_names = _names_in(standard, "anchor-name")
    values.anchors_used |= _names_in(standard, "position-anchor")
    return values


def _count_design_choices(standard: _ByProperty, values: Values) -> None:
    values.z_indexes.update(standard.get("z-index"))
    values.text_shadows.update(standard.get("text-shadow"))
    values.box_shadows.update(standard.get("box-shadow"))
    values.displays.update(standard.get("display"))
    for name, counts in standard.items():
        if name.endswith("radius") and _RADIUS.fullmatch(name):
            add_counts(values.border_radii, counts)
        elif name.startswith(("margin", "padding")) and _SPACING.fullmatch(name):
            values.resets[name] = sum([counts[value] for value in filter(_ALL_ZERO.fullmatch, counts)])


def _count_timings(standard: _ByProperty, values: Values) -> None:
    """Counts the parts of animations and transitions, whether written alone or in their shorthand."""
    by_role = {"duration": values.durations, "timing-function": values.timing_functions, "name": values.animation_names}
    for name in _TIMED:
        for value, count in standard.get(name, {}).items():
            for role, text in _timing_parts(name, value) if value.lower() not in GLOBAL_KEYWORDS else ():
                by_role[role][text] += count


def _timing_parts(name: str, value: str) -> Iterator[tuple[str, str]]:
    kind, _, part = name.partition("-")
    for role, text in [(part, item) for item in split_list(value)] if part else animation_parts(value):
        if role != "name":
            yield role, text
        elif kind == "animation" and text != "none" and "(" not in text:
            yield role, text.strip("\"'")


def _names_in(standard: _ByProperty, name: str) -> set[str]:
    """Finds the author's own names among the values of a property. What follows a `/` is a type."""
    words = {word for value in standard.get(name, ()) for word in components(value.partition("/")[0])}
    return {word for word in words if "(" not in word} - KEYWORDS - {"normal"}
