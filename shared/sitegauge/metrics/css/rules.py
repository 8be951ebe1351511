"""Works out the statistics of style rules and their selectors."""

from collections import Counter, defaultdict

from typing_extensions import TypedDict

from sitegauge.metrics.css.figures import Spread, ratio, regrouped, spread
from sitegauge.page.css.selectors import Specificity
from sitegauge.page.css.sheet import Sheet
from sitegauge.page.css.tallies import Tally, most_frequent, tally


class CssRules(TypedDict):
    total: int
    empty: int
    invalid: Tally
    size: Spread
    selectors: Spread
    declarations: Spread
    nesting: Spread


class Specificities(TypedDict):
    """The specificity of the selectors. Each figure is three numbers: ids, classes and types."""

    min: list[int]
    max: list[int]
    mean: list[float]
    mode: list[int]
    sum: list[int]
    unique: int
    top: dict[str, int]


class CssSelectors(TypedDict):
    total: int
    unique: int
    specificity: Specificities
    complexity: Spread
    nesting: Spread
    ids: Tally
    pseudo_classes: Tally
    pseudo_elements: Tally
    attributes: Tally
    accessibility: Tally
    custom_elements: Tally
    combinators: Tally
    prefixed: Tally
    keyframes: Tally


def rule_statistics(sheet: Sheet) -> CssRules:
    return {
        "total": sheet.rules.total(),
        "empty": sheet.empty_rules,
        "invalid": tally(sheet.invalid_rules),
        "size": spread(regrouped(sheet.rules, lambda counts: [sum(counts)])),
        "selectors": spread(regrouped(sheet.rules, lambda counts: counts[:1])),
        "declarations": spread(regrouped(sheet.rules, lambda counts: counts[1:])),
        "nesting": spread(sheet.rule_depths),
    }


def selector_statistics(sheet: Sheet) -> CssSelectors:
    features: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for (kind, name), count in regrouped(sheet.selectors, lambda selector: selector.features).items():
        features[kind][name] = count
    return {
        "total": sheet.selectors.total(),
        "unique": len(sheet.selector_texts),
        "specificity": _specificities(regrouped(sheet.selectors, lambda selector: [selector.specificity])),
        "complexity": spread(regrouped(sheet.selectors, lambda selector: [selector.complexity])),
        "nesting": spread(sheet.selector_depths),
        "ids": tally(sheet.id_selectors),
        "pseudo_classes": tally(features["pseudo_classes"]),
        "pseudo_elements": tally(features["pseudo_elements"]),
        "attributes": tally(features["attributes"]),
        "accessibility": tally(features["accessibility"]),
        "custom_elements": tally(features["custom_elements"]),
        "combinators": tally(features["combinators"]),
        "prefixed": tally(features["prefixed"]),
        "keyframes": tally(sheet.keyframe_selectors),
    }


def _specificities(counts: Counter[Specificity]) -> Specificities:
    ordered = sorted(counts) or [(0, 0, 0)]
    sums = [sum(specificity[place] * count for specificity, count in counts.items()) for place in range(3)]
    return {
        "min": list(ordered[0]),
        "max": list(ordered[-1]),
        "mean": [ratio(total, counts.total()) for total in sums],
        "mode": list(max(ordered, key=counts.__getitem__)),
        "sum": sums,
        "unique": len(counts),
        "top": most_frequent({"{},{},{}".format(*each): count for each, count in sorted(counts.items())}),
    }
