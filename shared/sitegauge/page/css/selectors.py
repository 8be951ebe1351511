"""Works out a selector's specificity and parts, by Selectors 4 and CSS Nesting.

Only syntax is checked. A pseudo-class that one browser lacks is another's, so unknown names are kept.
"""

import re
from typing import Literal, NamedTuple

from sitegauge.page.css.syntax import MOST_REMEMBERED, NAME, Memo, after_closing, split_list, unprefixed

Specificity = tuple[int, int, int]
Feature = tuple[str, str]
"""A kind, such as `pseudo_classes`, and a name, such as `hover`."""

_Kind = Literal["type", "combinator", "other"]
"""What decides where a part may stand. A type comes first in its compound, and no combinator follows another."""

_COMBINATOR_STARTS = ">+~ \t\n\r\f\v"
_NOTHING: Specificity = (0, 0, 0)
_ID: Specificity = (1, 0, 0)
_CLASS: Specificity = (0, 1, 0)
_TYPE: Specificity = (0, 0, 1)

_CLASS_NAME = re.compile(rf"\.{NAME}")
_ID_NAME = re.compile(rf"#{NAME}")
# In a shape, `.` and `#` are followed by `_`, which is what is left of a valid name.
_NAMESPACE = re.compile(r"\A(?:\*|[\w-]*+)\|", re.A)
_PART = re.compile(
    rf"""( (?: \._ )++ | \s*+[>+~]\s*+ | \s++ | ::?{NAME} \(? | \[ [^\]]*+ \] | \#_ | &
         | (?: (?:\*|[\w-]*+) \| )? (?: \* | {NAME} ) )
       | .+  # What is no part ends the search.""",
    re.X | re.A | re.S,
)
_ATTRIBUTE = re.compile(
    rf"""\s*+ (?:[\w*-]*+\|(?!=))? ({NAME}) \s*+
         (?: ([~|^$*]?=) \s*+ ("[^"]*+"|'[^']*+'|{NAME}) \s*+ [isIS]? \s*+ )?""",
    re.X | re.A,
)
_NTH_OF = re.compile(r"(?<=\s)of\b\s*+", re.I | re.A)

_FORGIVING = {":is", ":where"}
_WEIGH_AS_ARGUMENT = {":is", ":not", ":has", ":matches", ":-moz-any"}
_ADD_ARGUMENT = {":host", ":host-context", "::slotted", ":nth-child", ":nth-last-child"}
_TAKE_SELECTORS = _FORGIVING | _WEIGH_AS_ARGUMENT | _ADD_ARGUMENT | {":-webkit-any", "::cue"}
_ONE_COLON_ELEMENTS = {":before", ":after", ":first-line", ":first-letter"}


class Selector(NamedTuple):
    specificity: Specificity
    complexity: int
    """One for each simple selector, combinator, attribute value and vendor prefix."""
    features: tuple[Feature, ...] = ()
    names_parent: bool = False


def shapes(selector_lists: list[str]) -> list[str]:
    """Erases class and id names from selectors. Tailwind's 39,000 then have fewer than a hundred shapes to read."""
    text = _CLASS_NAME.sub("._", "}".join(selector_lists))
    return (_ID_NAME.sub("#_", text) if "#" in text else text).split("}")


class SelectorReader:
    """Reads the shapes of the rules that have the same parent."""

    def __init__(self, shared: dict[str, Selector], parent: Specificity | None) -> None:
        """`parent` is the specificity of `&`, or None outside any style rule or `@scope`.

        Selectors without `&` read alike under any parent, so the readers of a sheet keep those in `shared`.
        """
        self._parent = parent
        self._shared = shared
        self._with_parent: dict[str, Selector] = {}
        self._parts = Memo(self._read_part)

    def read_list(self, shape: str) -> list[Selector]:
        """Returns the selectors of a rule, or none if any is invalid, which drops the whole rule."""
        selectors = []
        for text in split_list(shape):
            selector = self._read_complex(text)
            if selector is None:
                return []
            is_relative = text[0] in ">+~"
            if self._parent and (is_relative or not selector.names_parent):
                selector = Selector(_sum(selector.specificity, self._parent), *selector[1:])
            elif is_relative:
                return []
            selectors.append(selector)
        return selectors

    def _read_complex(self, text: str) -> Selector | None:
        known = self._with_parent if "&" in text else self._shared
        if text in known:
            return known[text]
        ids = classes = types = complexity = 0
        features: list[Feature] = []
        names_parent = False
        previous = "start"
        for written in _split_into_parts(text):
            kind, part = self._parts[written]
            if part is None or (kind != "other" and (kind == previous or (kind, previous) == ("type", "other"))):
                return None
            (a, b, c), its_complexity, its_features, is_parent = part
            ids, classes, types = ids + a, classes + b, types + c
            complexity += its_complexity
            features += its_features
            names_parent |= is_parent
            previous = kind
        if previous in ("start", "combinator"):
            return None
        if len(known) >= MOST_REMEMBERED:
            known.clear()
        selector = known[text] = Selector((ids, classes, types), complexity, tuple(features), names_parent)
        return selector

    def _read_part(self, text: str) -> tuple[_Kind, Selector | None]:
        match text[0]:
            case ".":
                classes = text.count(".")
                return "other", Selector((0, classes, 0), classes)
            case "#":
                return "other", Selector(_ID, 1)
            case "&":
                return "other", Selector(self._parent or _NOTHING, 1, names_parent=True)
            case ":":
                return "other", self._read_pseudo(text)
            case "[":
                return "other", _read_attribute(text[1:-1])
            case first if first in _COMBINATOR_STARTS:
                return "combinator", Selector(_NOTHING, 1, (("combinators", text.strip() or "descendant"),))
        name = _NAMESPACE.sub("", text).lower()
        if name.startswith("--"):  # a custom property that has strayed from its rule
            return "type", None
        features = (("custom_elements", name),) if "-" in name else ()
        return "type", Selector(_NOTHING if name == "*" else _TYPE, 1, features)

    def _read_pseudo(self, text: str) -> Selector | None:
        name, has_argument, argument = text.removesuffix(")").partition("(")
        name = name.lower()
        inner = self._read_argument(name, argument) if has_argument else []
        if inner is None:
            return None
        bare = name.lstrip(":")
        is_element = name.startswith("::") or name in _ONE_COLON_ELEMENTS
        features = [("pseudo_elements" if is_element else "pseudo_classes", bare)]
        if unprefixed(bare) != bare:
            features.append(("prefixed", name))

        specificity = _TYPE if is_element else _CLASS
        heaviest = max((selector.specificity for selector in inner), default=_NOTHING)
        if name == ":where" or (name.startswith("::view-transition-") and argument.strip() == "*"):
            specificity = _NOTHING
        elif name in _WEIGH_AS_ARGUMENT:
            specificity = heaviest
        elif name in _ADD_ARGUMENT:
            specificity = _sum(specificity, heaviest)
        return Selector(
            specificity,
            len(features) + sum(selector.complexity for selector in inner),
            (*features, *(feature for selector in inner for feature in selector.features)),
            any(selector.names_parent for selector in inner),
        )

    def _read_argument(self, name: str, argument: str) -> list[Selector] | None:
        """Returns the selectors in a pseudo-class's brackets, or None if they make it invalid."""
        if name.startswith(":nth-"):
            of = _NTH_OF.search(argument)
            if not of:
                return []
            argument = argument[of.end() :]
        if name not in _TAKE_SELECTORS:
            return []
        read = [
            self._read_complex(text) if name == ":has" or not text.startswith((">", "+", "~")) else None
            for text in split_list(argument)
        ]
        valid = [selector for selector in read if selector]
        return valid if len(valid) == len(read) or name in _FORGIVING else None


def _split_into_parts(text: str) -> list[str]:
    """Returns the combinators and simple selectors, each with its brackets, or nothing if anything else is there."""
    if "(" not in text:
        parts = _PART.findall(text)
        return parts if all(parts) else []
    parts, position = [], 0
    while (match := _PART.match(text, position)) and match.lastindex:
        start, position = position, match.end()
        if text[position - 1] == "(":
            position = after_closing(text, position)
        parts.append(text[start:position])
    return parts if position == len(text) else []


def _read_attribute(text: str) -> Selector | None:
    match = _ATTRIBUTE.fullmatch(text)
    if not match:
        return None
    name, operator, value = match[1].lower(), match[2], match[3]
    features = [("attributes", name)]
    if name == "role" or name.startswith("aria-"):
        unquoted = value and value.strip("\"'")
        features.append(("accessibility", f'[{name}{operator}"{unquoted}"]' if operator else f"[{name}]"))
    return Selector(_CLASS, 2 if operator else 1, tuple(features))


def _sum(one: Specificity, other: Specificity) -> Specificity:
    return one[0] + other[0], one[1] + other[1], one[2] + other[2]
