"""Reads rules in the Wappalyzer format, ours and a pack's alike, into patterns."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sitegauge.metrics.technologies.patterns import (
    Pattern,
    Signal,
    address_pattern,
    code_pattern,
    confidence_of,
    regex_pattern,
    split_tags,
)
from sitegauge.metrics.technologies.regexes import BrokenRuleError
from sitegauge.metrics.technologies.selectors import selector_literals

TEXT_CONTENT = "#text"
"""The key of a DOM pattern that reads an element's text."""

_KEYED: dict[str, Signal] = {
    "headers": "header",
    "cookies": "cookie",
    "meta": "meta",
    "js": "global",
    "properties": "property",
}
_LISTED: dict[str, Signal] = {
    "scripts": "script",
    "code": "script",
    "html": "html",
    "css": "css",
    "loads": "load",
    "scriptSrc": "script-url",
    "xhr": "request",
    "url": "url",
}
_RELATIONS = ("implies", "excludes", "requires", "requiresCategory")
_EXISTS = {"exists": ""}
_NOTATIONS = {"code": code_pattern, "loads": address_pattern}
_SUBSCRIPT = re.compile(r"""\[["']?([^\]"']*)["']?\]""")


class Rule(NamedTuple):
    """What is known of a technology besides its patterns."""

    categories: Sequence[str]
    implies: Sequence[tuple[str, int, str]] = ()
    """Names, each with a confidence and a version."""
    excludes: Sequence[str] = ()
    requires: Sequence[str] = ()
    required_categories: Sequence[str] = ()
    """If there are requirements, the site must meet one of them."""


def read_rule(definition: Mapping[str, Any], category_names: Mapping[int, str]) -> Rule:
    categories = _categories(definition, "cats", category_names)
    if definition.keys().isdisjoint(_RELATIONS):
        return Rule(categories)
    return Rule(
        categories,
        [(name, confidence_of(tags), tags.get("version", "")) for name, tags in _names(definition, "implies")],
        [name for name, _ in _names(definition, "excludes")],
        [name for name, _ in _names(definition, "requires")],
        _categories(definition, "requiresCategory", category_names),
    )


def _categories(definition: Mapping[str, Any], field: str, names: Mapping[int, str]) -> list[str]:
    listed = _strings(definition.get(field), field)
    return [names.get(int(name), f"Category {name}") if name.isdecimal() else name for name in listed]


def _names(definition: Mapping[str, Any], field: str) -> Iterable[tuple[str, dict[str, str]]]:
    return map(split_tags, _strings(definition[field], field)) if field in definition else ()


def read_patterns(name: str, definition: Mapping[str, Any]) -> Iterator[tuple[Signal, Pattern]]:
    for field, value in definition.items():
        if field in _LISTED:
            notation = _NOTATIONS.get(field, regex_pattern)
            for written in filter(None, _strings(value, field)):
                yield _LISTED[field], notation(name, written)
        elif field in _KEYED:
            for pattern in _keyed_patterns(name, field, value):
                yield _KEYED[field], pattern
        elif field == "dom":
            yield from _dom_patterns(name, value)


def _keyed_patterns(name: str, field: str, table: object) -> Iterator[Pattern]:
    for key, value in _table(table, field).items():
        is_chain = field in ("js", "properties")
        key = (_SUBSCRIPT.sub(r".\1", key) if "[" in key else key).strip(".") if is_chain else key.lower()
        for written in _strings(value, field):
            yield regex_pattern(name, written, key)


def _dom_patterns(name: str, value: object) -> Iterator[tuple[Signal, Pattern]]:
    tests = value if isinstance(value, dict) else dict.fromkeys(_strings(value, "dom"), _EXISTS)
    for written, test in tests.items():
        if test == _EXISTS and "\\;" not in written:  # Nearly all are, and the short cut speeds up every start.
            yield "dom", Pattern(name, literals=selector_literals(written, [""]), selector=written)
            continue
        selector, separator, tags = written.partition("\\;")
        test = _table(test, "dom")
        patterns = [
            *(regex_pattern(name, text + separator + tags) for text in _strings(test.get("exists"), "exists")),
            *(regex_pattern(name, text, TEXT_CONTENT) for text in _strings(test.get("text"), "text")),
            *_keyed_patterns(name, "attributes", test.get("attributes", {})),
        ]
        for pattern in patterns:
            in_element = pattern.literals or ([] if pattern.key == TEXT_CONTENT else [pattern.key])
            yield "dom", pattern._replace(selector=selector, literals=selector_literals(selector, in_element))
        for pattern in _keyed_patterns(name, "properties", test.get("properties", {})):
            yield "property", pattern._replace(selector=selector)


def _strings(value: object, field: str) -> list[str]:
    if value is None:
        return []
    if isinstance(value, str):
        return [value]
    values = value if isinstance(value, list) else [value]
    texts = [str(item) for item in values if isinstance(item, (str, int))]
    if len(texts) < len(values):
        raise BrokenRuleError(f"{field} must be a text, a number or a list of those")
    return texts


def _table(value: object, field: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BrokenRuleError(f"{field} must be an object")
    return value
