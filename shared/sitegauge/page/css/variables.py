"""Works out what a `var()` can stand for.

A sheet does not say which elements a rule meets. So a value is worked out once with the page-wide definitions, and
once more for each rule that changes something it reads. That keeps a theme's hue with the same theme's lightness,
where trying every combination would make up colours, and take exponential time.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import compress, repeat
from operator import contains

from sitegauge.page.css.declarations import Declaration
from sitegauge.page.css.definitions import Home, VariableSet
from sitegauge.page.css.sheet import Sheet
from sitegauge.page.css.syntax import SPACE, Memo, after_closing, unescaped

MAX_DEPTH = 100
MAX_LENGTH = 10_000
MAX_BRACKETS = 120
"""The most brackets in one expansion, which can nest deeper than any written value and is read by recursion."""
MAX_VARIANTS = 256
"""The most variants that one value may have through the rules that change its custom properties."""

# Work is counted in characters written and in names and rules looked at. Real sheets need under a tenth of this.
_WORK_FOR_ANY_PAGE = 3_000_000
_WORK_FOR_EACH_BYTE = 8

VAR = re.compile(r"\((?<=[vV][aA][rR]\()(?<![\w-]...\()\s*+(--[^,()]*+)([,)])", re.A)
"""Finds `var(` by its bracket, which is quick. It gives the name, and what follows the name."""

_VAR_ALONE = re.compile(r"var\((--[\w-]*+)\)")
_SEPARATORS = SPACE + "),/*"

Place = tuple[Declaration, list[str], int, Home | None]
"""A declaration, its expressions, how often it stands in this place, and its home there."""
_VariableSets = tuple[VariableSet, ...]
"""The variable sets in force, strongest first. The page-wide definitions lie under them all."""
_Expansion = tuple[str | None, set[str]]
"""The text, and the names that were read for it. No text if it is undefined, in a cycle, or past a limit."""
_Template = tuple[list[tuple[str, str, str | None]], str | None]
"""For each `var()` the text before it, its name and its fallback; then the rest, or None for a lone `var(--name)`."""


class Variables:
    """The custom properties of a sheet, by which a value with `var()` is expanded."""

    def __init__(self, sheet: Sheet, *, all_rules_applied: bool = False) -> None:
        """If every rule is known to have applied, any of them may override the definitions of another."""
        self._all_rules_applied = all_rules_applied
        self._sheet = sheet
        self._page_wide, self._changed_by = sheet.definitions.page_wide, sheet.definitions.changed_by
        self._selector_text: Memo[VariableSet, str] = Memo(
            lambda variable_set: ",".join(variable_set.selectors)[:MAX_LENGTH]
        )
        self._variants_at = Memo(self._variants_through)
        self._templates = Memo(_template)
        self._values: defaultdict[_VariableSets, dict[str, _Expansion]] = defaultdict(dict)
        self._unfinished: list[str] = []
        self._in_cycle: set[str] = set()
        self._work_left = _WORK_FOR_ANY_PAGE + _WORK_FOR_EACH_BYTE * sheet.size
        self._usual = Memo(self._substitute)

    def places(self, expressions: Mapping[Declaration, list[str]]) -> Iterator[Place]:
        """Says how often each of these declarations stands where, given the expressions in it that matter.

        It has a home only in the rules that themselves set something that those expressions read.
        """
        at_home: dict[Declaration, int] = {}
        for declarations, count, home in self._sheet.definitions.homes:
            own_names = home[0].definitions.keys()
            for declaration in filter(expressions.__contains__, declarations):
                for expression in expressions[declaration]:
                    if "--" in expression and not own_names.isdisjoint(self._usual[expression][1]):
                        at_home[declaration] = at_home.get(declaration, 0) + count
                        yield declaration, expressions[declaration], count, home
                        break
        counts = self._sheet.declarations
        for declaration, its_expressions in expressions.items():
            if elsewhere := counts[declaration] - at_home.get(declaration, 0):
                yield declaration, its_expressions, elsewhere, None

    def expand(self, value: str, home: Home | None, most: int = MAX_VARIANTS) -> tuple[list[str], bool]:
        """Returns the texts that `value` can become, and whether that is all. Past `most`, only the usual one."""
        text, reads = self._substitute(value, home[:1]) if home else self._usual[value]
        found = {text: None}
        variants = self._variants(reads, home, most)
        for variable_sets in variants or ():
            found[self._substitute(value, variable_sets)[0]] = None
        texts = [text for text in found if text is not None and text.count("(") <= MAX_BRACKETS]
        return texts, variants is not None and self._work_left > 0

    def _variants(self, reads: set[str], home: Home | None, most: int) -> dict[_VariableSets, None] | None:
        found: dict[_VariableSets, None] = {}
        for name in sorted(reads):
            if not (changers := self._changed_by.get(name)):
                continue
            is_own = home is not None and name in home[0].definitions
            if self._work_left <= 0 or (len(changers) > most and not is_own):
                return None
            if len(changers) <= MAX_VARIANTS:
                found |= self._variants_at[changers, home, is_own]
            self._work_left -= len(found)
        return found if len(found) <= most else None

    def _variants_through(self, key: tuple[_VariableSets, Home | None, bool]) -> dict[_VariableSets, None]:
        """Finds the variants that the sets which change a name give. Many names are changed by the same themes.

        In a rule that sets the name itself, that definition stands unless a selector extends it, as `a:hover` does.
        """
        changers, home, is_own = key
        if home is None:
            return dict.fromkeys(zip(changers))
        own, selector = home
        self._work_left -= len(changers)
        extends = map(contains, map(self._selector_text.__getitem__, changers), repeat(selector))
        extending = [
            (variable_set, own)
            for variable_set in (changers if self._all_rules_applied else compress(changers, extends))
            if variable_set is not own
        ]
        beneath = [] if is_own else [(own, variable_set) for variable_set in changers]
        return dict.fromkeys(extending + beneath)

    def _substitute(self, value: str, variable_sets: _VariableSets = (), depth: int = 0) -> _Expansion:
        if depth > MAX_DEPTH or self._work_left <= 0:
            return None, set()
        references, rest = self._templates[value]
        known = self._values[variable_sets]
        if rest is None:
            name = references[0][1]
            text, reads = known.get(name) or self._work_out(name, variable_sets, depth + 1)
            self._work_left -= len(reads) + len(text or "")
            return text if text is None or len(text) <= MAX_LENGTH else None, reads
        result, reads = "", set()
        for before, name, fallback in references:
            if fallback is None or name in self._page_wide or _set_any(variable_sets, {name}):
                text, also_read = known.get(name) or self._work_out(name, variable_sets, depth + 1)
            else:
                text, also_read = None, {name}
            reads |= also_read
            if text is None and fallback is not None:
                text, also_read = self._substitute(fallback, variable_sets, depth + 1)
                reads |= also_read
            self._work_left -= len(reads)
            if text is None or len(result) + len(text) > MAX_LENGTH:
                return None, reads
            result = f"{result}{before}{text}"
        self._work_left -= len(result) + len(rest)
        return (result + rest).strip(SPACE), reads

    def _work_out(self, name: str, variable_sets: _VariableSets, depth: int) -> _Expansion:
        for variable_set in variable_sets:
            if (definition := variable_set.definitions.get(name)) is not None:
                break
        else:
            usual = self._values[()].get(name) if variable_sets else None
            if usual and usual[0] is not None and not _set_any(variable_sets, usual[1]):
                return usual
            definition = self._page_wide.get(name)
        if definition is None and name in self._changed_by:  # an ancestor has presumably set it
            definition = self._changed_by[name][0].definitions[name]

        if definition is None or "--" not in definition:
            text, reads = None if definition == "initial" else definition, {name}
        elif name in self._unfinished:
            self._in_cycle.update(self._unfinished[self._unfinished.index(name) :])
            return None, {name}
        else:
            self._unfinished.append(name)
            text, reads = self._substitute(definition, variable_sets, depth)
            reads = reads | {self._unfinished.pop()}
            if name in self._in_cycle:  # then not even its fallbacks count
                self._in_cycle.remove(name)
                text = None
        self._values[variable_sets][name] = text, reads
        return text, reads


def _set_any(variable_sets: _VariableSets, names: set[str]) -> bool:
    for variable_set in variable_sets:  # noqa: SIM110  # A generator takes three times as long.
        if not variable_set.definitions.keys().isdisjoint(names):
            return True
    return False


def _template(value: str) -> _Template:
    if alone := _VAR_ALONE.fullmatch(value):
        return [("", alone[1], None)], None
    references = []
    position = 0
    while match := VAR.search(value, position):
        before = _set_apart(value[position : match.start() - len("var")], after_var=position > 0, before_var=True)
        position, fallback = match.end(), None
        if match[2] == ",":
            position = after_closing(value, position)
            fallback = value[match.end() : position - 1].strip(SPACE)
        references.append((before, unescaped(match[1].rstrip(SPACE)), fallback))
    rest = value[position:]
    return references, rest and _set_apart(rest, after_var=position > 0, before_var=False)


def _set_apart(text: str, *, after_var: bool, before_var: bool) -> str:
    """Adds a space where the text would join a `var()` beside it. To a browser, `var(--ten)px` is two tokens."""
    if after_var and (not text or text[0] not in _SEPARATORS):
        text = " " + text
    return text + " " if before_var and text and text[-1] not in _SEPARATORS + "(" else text
