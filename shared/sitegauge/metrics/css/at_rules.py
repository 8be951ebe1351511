"""Works out the statistics of at-rules."""

import re
from collections import Counter, defaultdict

from typing_extensions import TypedDict

from sitegauge.metrics.css.figures import Names, Spread, names, regrouped, spread
from sitegauge.page.css.sheet import Sheet
from sitegauge.page.css.syntax import NAME, split_list, unprefixed
from sitegauge.page.css.tallies import TOP_ENTRIES, Tally, readable, tally
from sitegauge.page.css.values import Values
from sitegauge.page.css.words import words_of

# A name that stands first or last in its brackets, or between two comparisons.
_MEDIA_FEATURE = re.compile(r"\((?:[^()<>=:]*+[<>=]++)??\s*+(-?[a-z][a-z\d-]*+)\s*+(?=[:<>=)])")
_MEDIA_HACK = re.compile(
    r"""\\[09] | -moz-images-in-menus | min--moz-device-pixel-ratio | -ms-high-contrast | min-resolution:0?\.001dpcm
      | -webkit-min-device-pixel-ratio:(?:0|10000)(?=\))""",
    re.X,
)
_SUPPORTS_HACK = re.compile(r"-webkit-appearance:none|-moz-appearance:meterbar")
_CONTAINER_NAME = re.compile(rf"(?!not\s)({NAME})(?:\s|\Z)")
_IMPORT_LAYER = re.compile(r"\blayer\(\s*+([^()\s]++)\s*+\)")
_MOST_DESCRIPTORS = 16


class FontFaces(TypedDict):
    total: int
    faces: list[dict[str, str]]


class MediaQueries(Tally):
    features: Tally
    hacks: Tally


class SupportsQueries(Tally):
    hacks: Tally


class Keyframes(Tally):
    prefixed: Tally
    names: Names


class NamedAtRules(Tally):
    names: Names


class CssAtRules(Tally):
    font_faces: FontFaces
    imports: Tally
    charsets: Tally
    media: MediaQueries
    supports: SupportsQueries
    keyframes: Keyframes
    containers: NamedAtRules
    layers: NamedAtRules
    properties: Tally
    functions: Tally
    scopes: Tally
    complexity: Spread
    nesting: Spread


def at_rule_statistics(sheet: Sheet, values: Values) -> CssAtRules:
    preludes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    prefixed_keyframes: Counter[str] = Counter()
    for (name, prelude), count in sheet.at_rules.items():
        preludes[unprefixed(name)][prelude] += count
        if name.endswith("-keyframes"):
            prefixed_keyframes[f"@{name} {prelude}"] += count
    kinds = {kind: counts.total() for kind, counts in preludes.items()}

    media_hacks = regrouped(preludes["media"], lambda query: _MEDIA_HACK.findall(_squeezed(query))[:1])
    supports_hacks = regrouped(preludes["supports"], lambda query: _SUPPORTS_HACK.findall(_squeezed(query))[:1])
    imported_layers = regrouped(preludes["import"], _IMPORT_LAYER.findall)
    layers = regrouped(preludes["layer"], lambda prelude: split_list(prelude or "<anonymous>")) + imported_layers
    queries = [query for prelude in preludes["container"] for query in split_list(prelude)]
    containers_used = {match[1] for query in queries if (match := _CONTAINER_NAME.match(query))}
    unusual = media_hacks.total() + supports_hacks.total() + prefixed_keyframes.total() + preludes["layer"][""]
    return {
        **tally(kinds),
        "font_faces": {"total": len(sheet.font_faces), "faces": list(map(_face, sheet.font_faces[:TOP_ENTRIES]))},
        "imports": tally(preludes["import"]),
        "charsets": tally(regrouped(preludes["charset"], lambda name: [name.strip("\"'").lower()])),
        "media": {
            **tally(preludes["media"]),
            "features": tally(regrouped(preludes["media"], lambda query: _MEDIA_FEATURE.findall(query.lower()))),
            "hacks": tally(media_hacks),
        },
        "supports": {**tally(preludes["supports"]), "hacks": tally(supports_hacks)},
        "keyframes": {
            **tally(preludes["keyframes"]),
            "prefixed": tally(prefixed_keyframes),
            "names": _keyframe_names({name.strip("\"'") for name in preludes["keyframes"]}, sheet, values),
        },
        "containers": {
            **tally(preludes["container"]),
            "names": names(values.container_names, containers_used),
        },
        "layers": {
            **tally(layers),
            "names": _layer_names(sheet.layers_ordered, {*sheet.layers_filled, *imported_layers}),
        },
        "properties": tally(preludes["property"]),
        "functions": tally(regrouped(preludes["function"], lambda prelude: [prelude.partition("(")[0]])),
        "scopes": tally(preludes["scope"]),
        "complexity": spread({1: sheet.at_rules.total() - unusual, 2: unusual}),
        "nesting": spread(sheet.at_rule_depths),
    }


def _keyframe_names(defined: set[str], sheet: Sheet, values: Values) -> Names:
    """Finds unused and undefined keyframes. One that a custom property names counts as used."""
    used = set(values.animation_names)
    if unused := defined - used:
        custom_values = {value for name, value, _ in sheet.declarations if name in values.custom}
        used |= unused.intersection(words_of(" ".join(custom_values)))
    return names(defined, used)


def _layer_names(ordered: set[str], filled: set[str]) -> Names:
    """Finds unused and undefined layers. Filling a layer defines it too, and fills the layers around it."""
    used = {".".join(name.split(".")[:depth]) for name in filled for depth in range(1, min(name.count("."), 32) + 2)}
    return names(ordered | used, used)


def _face(descriptors: dict[str, str]) -> dict[str, str]:
    return {readable(name): readable(value) for name, value in list(descriptors.items())[:_MOST_DESCRIPTORS]}


def _squeezed(query: str) -> str:
    return "".join(query.lower().split())
