"""Works out a selector's specificity and parts, by Selectors 4 and CSS Nesting.

Only syntax is checked. A pseudo-class that one browser lacks is another's, so unknown names are kept.
"""

import re
from typing import NamedTuple

from sitegauge.page.css.syntax import NAME, Memo, after_closing, split_list, unprefixed

Specificity = tuple[int, int, int]
Feature = tuple[str, str]
"""A kind, such as `pseudo_classes`, and a name, such as `hover`."""

_NOTHING: Specificity = (0, 0, 0)
_ID: Specificity = (1, 0, 0)
_CLASS: Specificity = (0, 1, 0)
_TYPE: Specificity = (0, 0, 1)

_CLASS_NAME = re.compile(rf"\.{NAME}")
_ID_NAME = re.compile(rf"#{NAME}")
# In a shape, `.` and `#` are followed by `_`, which is what is left of a valid name.
_PART = re.compile(
    rf"""(?P<class>\._) | (?P<id>\#_) | (?P<parent>&)
       | (?P<combinator> \s*+[>+~]\s*+ | \s++ )
       | (?P<pseudo> ::?{NAME} ) \(?
       | \[ (?P<attribute> [^\]]*+ ) \]
       | (?: [\w*-]*+\| )? (?P<type> \* | {NAME} )""",
    re.X | re.A,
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
    return _ID_NAME.sub("#_", _CLASS_NAME.sub("._", "}".join(selector_lists))).split("}")


class SelectorReader:
    """Reads the shapes of the rules that have the same parent."""

    def __init__(self, parent: Specificity | None) -> None:
        """`parent` is the specificity of `&`, or None outside any style rule or `@scope`."""
        self._parent = parent
        self._complex = Memo(self._read_complex)
        self._pseudos = Memo(self._read_pseudo)
        self._parts = Memo(self._read_part)
        self.lists = Memo(self._read_list)
        """The selectors of a rule, by its shape. Empty if any is invalid, which drops the whole rule."""

    def _read_list(self, shape: str) -> list[Selector]:
        selectors = []
        for text in split_list(shape):
            selector = self._complex[text]
            is_relative = text.startswith((">", "+", "~"))
            if selector is None or (is_relative and self._parent is None):
                return []
            if self._parent and (is_relative or not selector.names_parent):
                selector = selector._replace(specificity=_sum(selector.specificity, self._parent))
            selectors.append(selector)
        return selectors

    def _read_complex(self, text: str) -> Selector | None:
        ids = classes = types = complexity = position = 0
        features: list[Feature] = []
        names_parent = False
        previous = None
        while match := _PART.match(text, position):
            kind, position = match.lastgroup, match.end()
            if kind == "class":  # by far the most common part
                classes, complexity, previous = classes + 1, complexity + 1, kind
                continue
            if kind == "pseudo":
                if text[position - 1] == "(":
                    position = after_closing(text, position)
                part = self._pseudos[text[match.start() : position]]
            else:
                part = self._parts[kind, match[kind or 0]]
            misplaced = previous not in (None, "combinator") if kind == "type" else kind == previous == "combinator"
            if part is None or misplaced:
                return None
            a, b, c = part.specificity
            ids, classes, types = ids + a, classes + b, types + c
            complexity += part.complexity
            features += part.features
            names_parent |= part.names_parent
            previous = kind
        if position < len(text) or previous in (None, "combinator"):
            return None
        return Selector((ids, classes, types), complexity, tuple(features), names_parent)

    def _read_part(self, part: tuple[str | None, str]) -> Selector | None:
        match part:
            case "id", _:
                return Selector(_ID, 1)
            case "parent", _:
                return Selector(self._parent or _NOTHING, 1, names_parent=True)
            case "combinator", text:
                return Selector(_NOTHING, 1, (("combinators", text.strip() or "descendant"),))
            case "attribute", text:
                return _read_attribute(text)
        name = part[1].lower()
        if name.startswith("--"):  # a custom property that has strayed from its rule
            return None
        return Selector(_NOTHING if name == "*" else _TYPE, 1, (("custom_elements", name),) if "-" in name else ())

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
            self._complex[text] if name == ":has" or not text.startswith((">", "+", "~")) else None
            for text in split_list(argument)
        ]
        valid = [selector for selector in read if selector]
        return valid if len(valid) == len(read) or name in _FORGIVING else None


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
