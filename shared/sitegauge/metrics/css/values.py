"""Works out the statistics of values: the sizes, shadows, timings and other choices that make up a design."""

import re
from collections import Counter
from collections.abc import Mapping

from typing_extensions import TypedDict

from sitegauge.metrics.css.figures import Spread, spread
from sitegauge.page.css.fonts import find_fonts
from sitegauge.page.css.sheet import Sheet
from sitegauge.page.css.tallies import Tally, tally
from sitegauge.page.css.values import KEYWORDS, Values

_RADIUS = re.compile(r"border(?:-\w+-\w+)?-radius")
_SPACING = re.compile(r"(?:margin|padding)(?:-.+)?")
_ALL_ZERO = re.compile(r"(?:[+-]?+(?:0++(?:\.0++)?|\.0++)(?:[a-z]++|%)?\s*+)++", re.I)
_VENDORS = ("-webkit-", "-moz-", "-ms-", "-o-", "-apple-", "-khtml-")
_PREFIXED = re.compile(rf"(?<![^\s,(])(?:{'|'.join(_VENDORS)})[\w-]++")
_HACK = re.compile(r"\\[079]/?\Z|![a-z]++\Z|\Aprogid:|\Aalpha\((?=opacity)|\Aexpression\(")
_SIGNS_OF_ODDITY = (*_VENDORS, "\\", "!", "progid:", "alpha(", "expression(")


class CssAnimations(TypedDict):
    durations: Tally
    timing_functions: Tally
    names: Tally


class CssValues(TypedDict):
    gradients: Tally
    font_families: Tally
    font_sizes: Tally
    line_heights: Tally
    z_indexes: Tally
    text_shadows: Tally
    box_shadows: Tally
    border_radii: Tally
    displays: Tally
    animations: CssAnimations
    units: Tally
    keywords: Tally
    resets: Tally
    prefixed: Tally
    hacks: Tally
    complexity: Spread


def value_statistics(sheet: Sheet, values: Values) -> CssValues:
    standard, parts = values.by_standard_name, values.longhands
    units, keywords = values.units_and_keywords()
    fonts = find_fonts(sheet)
    radii: Counter[str] = Counter()
    resets: Counter[str] = Counter()
    for name, counts in standard.items():
        if _RADIUS.fullmatch(name):
            radii.update(counts)
        elif _SPACING.fullmatch(name):
            resets[name] = sum(count for value, count in counts.items() if _ALL_ZERO.fullmatch(value))
    prefixed, hacks, complexity = _oddities(values)
    return {
        "gradients": tally(values.gradients()),
        "font_families": _choices(fonts["font-family"]),
        "font_sizes": _choices(fonts["font-size"]),
        "line_heights": _choices(fonts["line-height"]),
        "z_indexes": _choices(standard["z-index"]),
        "text_shadows": _choices(standard["text-shadow"]),
        "box_shadows": _choices(standard["box-shadow"]),
        "border_radii": _choices(radii),
        "displays": tally(standard["display"]),
        "animations": {
            "durations": _choices(parts["duration"]),
            "timing_functions": _choices(parts["timing-function"]),
            "names": tally(parts["name"]),
        },
        "units": tally(units),
        "keywords": tally(keywords),
        "resets": tally(+resets),
        "prefixed": tally(prefixed),
        "hacks": tally(hacks),
        "complexity": spread({1: sheet.declarations.total() - complexity.total(), **complexity}),
    }


def _choices(counts: Mapping[str, int]) -> Tally:
    """Tallies the values that are design choices, which `none` and `inherit` are not."""
    return tally({value: count for value, count in counts.items() if value.lower() not in KEYWORDS})


def _oddities(values: Values) -> tuple[Counter[str], Counter[str], Counter[int]]:
    """Returns the prefixed words, the browser hacks, and the complexity of the values that have either."""
    prefixed: Counter[str] = Counter()
    hacks: Counter[str] = Counter()
    complexity: Counter[int] = Counter()
    for value, count in values.containing(_SIGNS_OF_ODDITY):
        its_prefixed, its_hacks = _PREFIXED.findall(value), _HACK.findall(value)
        prefixed.update(its_prefixed * count)
        hacks.update([hack.rstrip("(:") for hack in its_hacks] * count)
        if its_prefixed or its_hacks:
            complexity[1 + len(its_prefixed) + len(its_hacks)] += count
    return prefixed, hacks, complexity
