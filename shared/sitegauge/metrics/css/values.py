"""Works out the statistics of values: the sizes, shadows, timings and other choices that make up a design."""

from collections.abc import Mapping

from typing_extensions import TypedDict

from sitegauge.metrics.css.figures import Spread, spread
from sitegauge.page.css.fonts import find_fonts
from sitegauge.page.css.sheet import Sheet
from sitegauge.page.css.tallies import Tally, tally
from sitegauge.page.css.values import Values
from sitegauge.page.css.words import KEYWORDS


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
    fonts = find_fonts(values.fonts, sheet)
    plain = values.properties.total() + values.custom.total() - values.complexities.total()
    return {
        "gradients": tally(values.gradients),
        "font_families": _choices(fonts["font-family"]),
        "font_sizes": _choices(fonts["font-size"]),
        "line_heights": _choices(fonts["line-height"]),
        "z_indexes": _choices(values.z_indexes),
        "text_shadows": _choices(values.text_shadows),
        "box_shadows": _choices(values.box_shadows),
        "border_radii": _choices(values.border_radii),
        "displays": tally(values.displays),
        "animations": {
            "durations": _choices(values.durations),
            "timing_functions": _choices(values.timing_functions),
            "names": tally(values.animation_names),
        },
        "units": tally(values.units),
        "keywords": tally(values.keywords),
        "resets": tally(+values.resets),
        "prefixed": tally(values.prefixed),
        "hacks": tally(values.hacks),
        "complexity": spread({1: plain, **values.complexities}),
    }


def _choices(counts: Mapping[str, int]) -> Tally:
    """Tallies the values that are design choices, which `none` and `inherit` are not."""
    return tally({value: count for value, count in counts.items() if value.lower() not in KEYWORDS})
