"""Works out where a sheet sets each of its custom properties."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sitegauge.page.css.declarations import Declaration

_PAGE_WIDE = re.compile(r",\s*+(?::where\(|:is\()?(?::root|:host|html|body|\*)\s*+\)?\s*+,", re.I)
_INHERITING = frozenset({"inherit", "unset", "revert", "revert-layer"})


@dataclass(slots=True)
class VariableRule:
    """The rules that have one same body, in which a custom property is set."""

    selectors: list[str]
    """A nested rule's selector begins with that of the outermost rule around it."""
    definitions: dict[str, str]
    is_page_wide: bool
    may_read: list[Declaration]
    """The declarations, unless none of them can have a `var()`."""


def variable_rule(
    selectors: list[str], body: str, declarations: list[Declaration], is_conditional: bool
) -> VariableRule:
    definitions = {name: value for name, value, _ in declarations if name[:2] == "--" and value not in _INHERITING}
    is_one_class = len(selectors) == 1 and selectors[0][:1] == "." and "," not in selectors[0]
    is_page_wide = not (is_conditional or is_one_class) and bool(_PAGE_WIDE.search(f",{','.join(selectors)},"))
    return VariableRule(selectors, definitions, is_page_wide, declarations if "(" in body else [])


@dataclass(eq=False, slots=True)
class VariableSet:
    """Custom properties that are set together, and the selectors of all the rules that set just these."""

    definitions: dict[str, str]
    selectors: list[str]


Home = tuple[VariableSet, str]
"""The variable set and selector of the rule in which a value is written, if that rule sets custom properties."""


class Definitions:
    """The definitions of a sheet's custom properties. They never change, so colours and fonts can share them."""

    def __init__(self, rules: Iterable[VariableRule], initial_values: Mapping[str, str]) -> None:
        self.page_wide = page_wide = dict(initial_values)
        self.homes: list[tuple[list[Declaration], int, Home]] = []
        """The bodies that set custom properties but not for the whole page, each with the number of its rules."""
        variable_sets: dict[tuple[str, ...], VariableSet] = {}
        for rule in rules:
            own, selectors = rule.definitions, rule.selectors
            key = (*own, *own.values())
            if variable_set := variable_sets.get(key):
                variable_set.selectors += selectors
            else:
                variable_set = variable_sets[key] = VariableSet(own, selectors.copy())
            if rule.is_page_wide:
                page_wide.update(own)
            elif rule.may_read:
                self.homes.append((rule.may_read, len(selectors), (variable_set, selectors[0])))

        changed_by: defaultdict[str, list[VariableSet]] = defaultdict(list)
        for variable_set in variable_sets.values():
            for name, value in variable_set.definitions.items():
                if page_wide.get(name) != value:
                    changed_by[name].append(variable_set)
        self.changed_by = {name: tuple(changers) for name, changers in changed_by.items()}
        """For each name, the variable sets that give it another value than its page-wide one."""
