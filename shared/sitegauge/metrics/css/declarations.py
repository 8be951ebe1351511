"""Works out the statistics of declarations and their properties."""

import re

from typing_extensions import TypedDict

from sitegauge.metrics.css.figures import Names, Spread, names, regrouped, spread
from sitegauge.page.css.sheet import Sheet
from sitegauge.page.css.syntax import unprefixed
from sitegauge.page.css.tallies import Tally, tally
from sitegauge.page.css.values import Values

_SHORTHANDS = frozenset(
    """all animation animation-range background background-position border border-block border-block-color
    border-block-end border-block-start border-block-style border-block-width border-bottom border-color border-image
    border-inline border-inline-color border-inline-end border-inline-start border-inline-style border-inline-width
    border-left border-radius border-right border-style border-top border-width caret column-rule columns
    contain-intrinsic-size container flex flex-flow font font-synthesis font-variant gap grid grid-area grid-column
    grid-gap grid-row grid-template inset inset-block inset-inline list-style margin margin-block margin-inline mask
    mask-border offset outline overflow overscroll-behavior padding padding-block padding-inline place-content
    place-items place-self position-try scroll-margin scroll-margin-block scroll-margin-inline scroll-padding
    scroll-padding-block scroll-padding-inline scroll-timeline text-box text-decoration text-emphasis text-stroke
    text-wrap transition view-timeline white-space""".split()
)
# `*zoom` or `_height`: only old versions of Internet Explorer read past the first character.
_HACKED_PROPERTY = re.compile(r"\A[*_+#$&/][a-zA-Z-]+(?=\s*:|\Z)")
_STYLE_QUERY = re.compile(r"style\(\s*+(--[\w-]++)")


class CssDeclarations(TypedDict):
    total: int
    unique: int
    important: int
    important_in_keyframes: int
    invalid: Tally
    complexity: Spread
    nesting: Spread


class CssProperties(Tally):
    custom: Tally
    custom_important: Tally
    custom_names: Names
    anchor_names: Names
    prefixed: Tally
    shorthands: Tally
    hacks: Tally
    complexity: Spread


def declaration_statistics(sheet: Sheet, values: Values) -> CssDeclarations:
    total, important = sheet.declarations.total(), values.important
    in_keyframes = sheet.important_in_keyframes
    return {
        "total": total,
        "unique": len(sheet.declarations),
        "important": important,
        "important_in_keyframes": in_keyframes,
        "invalid": tally(sheet.invalid_declarations),
        "complexity": spread({1: total - important, 2: important - in_keyframes, 3: in_keyframes}),
        "nesting": spread(sheet.declaration_depths),
    }


def property_statistics(sheet: Sheet, values: Values) -> CssProperties:
    custom, custom_important, others = values.custom, values.custom_important, values.properties
    standard: dict[str, int] = {}
    prefixed: dict[str, int] = {}
    shorthands: dict[str, int] = {}
    for name, count in others.items():
        bare = unprefixed(name)
        standard[bare] = standard.get(bare, 0) + count
        if bare != name:
            prefixed[name] = count
        if bare in _SHORTHANDS:
            shorthands[name] = count
    # Of the characters that begin a hack, only `_` can begin a name.
    suspects = {name: count for name, count in others.items() if name[0] == "_"} | sheet.invalid_declarations

    registered = {prelude for name, prelude in sheet.at_rules if name == "property"}
    queried = {
        found for name, prelude in sheet.at_rules if name == "container" for found in _STYLE_QUERY.findall(prelude)
    }
    plain = others.total() - sum(prefixed.values())
    unusual = custom.total() + sum(prefixed.values())
    return {
        **tally(standard | custom),
        "custom": tally(custom),
        "custom_important": tally(custom_important),
        "custom_names": names(custom.keys() | registered, values.variables_used | queried),
        "anchor_names": names(values.anchor_names, values.anchors_used),
        "prefixed": tally(prefixed),
        "shorthands": tally(shorthands),
        "hacks": tally(regrouped(suspects, _HACKED_PROPERTY.findall)),
        "complexity": spread({1: plain, 2: unusual - custom_important.total(), 3: custom_important.total()}),
    }
