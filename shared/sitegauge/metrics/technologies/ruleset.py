"""Joins our own rules with those of the installed packs, ready to run."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import tomli

from sitegauge.metrics.technologies.categories import NAMES
from sitegauge.metrics.technologies.definitions import Rule, read_patterns, read_rule
from sitegauge.metrics.technologies.patterns import Pattern, Signal
from sitegauge.metrics.technologies.search import PatternSet
from sitegauge.page.page import ReferenceData

OWN_PACK = "sitegauge"

# To a rule for a front-end library, a pack adds only these. Its other patterns for one match file names, words in the
# markup and globals that several libraries share, where ours read the library's code.
_TIGHT_SIGNALS = {"header", "cookie", "meta"}
_READ_BY_KEY = {*_TIGHT_SIGNALS, "global", "property", "dom"}
_PARTLY_LIBRARIES = ("Maps", "Video players")


class Pack(NamedTuple):
    """A set of rules. Its rows are `Rule` and `Pattern`, or the plain lists that JSON makes of them."""

    version: str | None
    rules: dict[str, Any]
    patterns: dict[Signal, list[Any]]
    problems: list[str]
    vetted: dict[str, int] | None = None
    """How many of its patterns and implications were tightened, demoted and dropped."""


@dataclass(frozen=True, eq=False)
class AddedPack:
    """A pack that the user installed. It compares by identity, so that it can be the key of a cache."""

    name: str
    pack: Pack


class _Rules(dict[str, Any]):
    """A page needs a few of the thousands of rules, so each stays a plain row until it is asked for."""

    def __init__(self, rows: dict[str, Any], spellings: dict[str, str]) -> None:
        super().__init__(rows)
        self.spellings = spellings
        """Our name for each technology that a pack has too."""

    def __getitem__(self, name: str) -> Rule:
        rule, ours = Rule(*super().__getitem__(name)), self.spellings
        if not (ours and (rule.implies or rule.excludes or rule.requires)):
            return rule
        return rule._replace(
            implies=[(ours.get(other, other), share, version) for other, share, version in rule.implies],
            excludes=[ours.get(other, other) for other in rule.excludes],
            requires=[ours.get(other, other) for other in rule.requires],
        )


class Ruleset:
    def __init__(self, packs: dict[str, Pack]) -> None:
        self.packs = packs
        self.rules = _Rules({}, {})
        self.patterns: dict[Signal, list[Pattern]] = defaultdict(list)
        self._sets: dict[tuple[Signal, ...], PatternSet] = {}
        self._keyed: dict[Signal, dict[str, list[Pattern]]] = {}
        self._words: dict[tuple[Signal, str], list[tuple[str, int]]] = {}
        own = packs.get(OWN_PACK) or Pack(None, {}, {}, [])
        for name, pack in packs.items():
            if name == OWN_PACK:
                for signal, patterns in pack.patterns.items():
                    self.patterns[signal] += patterns
                self.rules.update(pack.rules)
            else:
                self._add(pack, own)

    def _add(self, pack: Pack, own: Pack) -> None:
        """Adds a pack under our names, since Wappalyzer's releases differ in case, as in "webpack" and "Webpack"."""
        spellings = {name.lower(): name for name in own.rules}
        ours = {name: spelling for name in pack.rules if (spelling := spellings.get(name.lower()))}
        closed = {name for name, spelling in ours.items() if _decides_alone(spelling, Rule(*pack.rules[name]), own)}
        for signal, rows in pack.patterns.items():
            is_new = _test_of_new_evidence(signal, own)
            add = self.patterns[signal].append
            for row in rows:
                if row[0] not in ours:
                    add(Pattern(*row))
                elif signal in _TIGHT_SIGNALS or row[0] not in closed:
                    pattern = Pattern(ours[row[0]], *row[1:])
                    if is_new(pattern):
                        add(pattern._replace(is_beside_ours=True) if pattern.version else pattern)
        self.rules = _Rules(pack.rules | self.rules, self.rules.spellings | ours)
        for name in ours.keys() - own.rules.keys():
            del self.rules[name]

    @cached_property
    def digest(self) -> bytes:
        """Stands for all the rules in the inputs of a result that may be reused."""
        from hashlib import sha256

        return sha256(ascii(self.packs).encode()).digest()

    def searching(self, *signals: Signal) -> PatternSet:
        if signals not in self._sets:
            self._sets[signals] = PatternSet([pattern for signal in signals for pattern in self.patterns[signal]])
        return self._sets[signals]

    def reading(self, signal: Signal, key: str, value: str) -> Iterable[Pattern]:
        """Returns the patterns for a header or a meta tag that may match its value.

        Hundreds read `server` and `generator`, and compiling one costs far more than this look at their words.
        """
        patterns = self.by_key(signal).get(key)
        if not patterns:
            return ()
        if (signal, key) not in self._words:
            words = [(word, number) for number, each in enumerate(patterns) for word in each.literals or [""]]
            self._words[signal, key] = words
        lowered = value.lower()
        likely = dict.fromkeys(number for word, number in self._words[signal, key] if word in lowered)
        return [patterns[number] for number in likely]

    def by_key(self, signal: Signal) -> dict[str, list[Pattern]]:
        if signal not in self._keyed:
            keyed: dict[str, list[Pattern]] = {}
            for pattern in self.patterns[signal]:
                keyed.setdefault(pattern.key, []).append(pattern)
            self._keyed[signal] = keyed
        return self._keyed[signal]


def _test_of_new_evidence(signal: Signal, own: Pack) -> Callable[[Pattern], bool]:
    """Where we read a header, a global or an element ourselves, a second reading of it could only disagree."""
    keyed = own.patterns.get(signal, ()) if signal in _READ_BY_KEY else ()
    if signal != "global":
        read = {(each.technology, each.selector, each.key) for each in keyed}
        return lambda each: (each.technology, each.selector, each.key) not in read
    # A global belongs to one technology. Consent tools define the bare globals of services that a site may not use.
    taken = {each.key for each in keyed}
    services = _own_rules().services if own.rules else ()
    return lambda each: each.key not in taken and ("." in each.key or each.technology not in services)


def _decides_alone(name: str, in_pack: Rule, own: Pack) -> bool:
    """The vetting lets a rule with requirements be loose, so its patterns are not sound under a rule that has none."""
    rule = own.rules[name]
    loses_requirements = (in_pack.requires or in_pack.required_categories) and not (
        rule.requires or rule.required_categories
    )
    return bool(loses_requirements) or name in _own_rules().libraries


def ruleset_for(reference_data: ReferenceData) -> Ruleset:
    """Joins our own rules with the fingerprint packs that were handed in."""
    return _joined(reference_data.get("fingerprints", ()))


@lru_cache(maxsize=2)
def _joined(added: tuple[AddedPack, ...]) -> Ruleset:
    return Ruleset({OWN_PACK: own_pack()} | {each.name: each.pack for each in added})


class _OwnRules(NamedTuple):
    pack: Pack
    libraries: set[str]
    services: set[str]


def own_pack() -> Pack:
    return _own_rules().pack


@cache
def _own_rules() -> _OwnRules:
    own = _OwnRules(Pack(None, {}, defaultdict(list), []), set(), set())
    for folder, name, definition in _definitions_by_folder():
        own.pack.rules[name] = read_rule(definition, NAMES)
        for signal, pattern in read_patterns(name, definition):
            own.pack.patterns[signal].append(pattern)
        if folder == "front-end" or ("code" in definition and definition["cats"][0] in _PARTLY_LIBRARIES):
            own.libraries.add(name)
        elif folder == "services":
            own.services.add(name)
    return own


def own_definitions() -> Iterator[tuple[str, dict[str, Any]]]:
    return ((name, definition) for _, name, definition in _definitions_by_folder())


def _definitions_by_folder() -> Iterator[tuple[str, str, dict[str, Any]]]:
    for file in sorted(Path(__file__).with_name("rules").glob("*/*.toml"), key=lambda file: file.name):
        definitions = tomli.loads(file.read_bytes().decode())
        folder, category = file.parent.name, definitions.pop("category")
        for name, definition in definitions.items():
            definition["cats"] = [category, *definition.get("cats", ())]
            yield folder, name, definition
