"""Joins our own rules with those of the installed packs, ready to run."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import tomli

from sitegauge.metrics.technologies.categories import NAMES
from sitegauge.metrics.technologies.definitions import Rule, read_patterns, read_rule
from sitegauge.metrics.technologies.patterns import Pattern, Signal
from sitegauge.metrics.technologies.search import PatternSet
from sitegauge.page.page import ReferenceData

OWN_PACK = "sitegauge"

# Where we have a rule for a technology, a pack adds only these to it. Its other patterns are loose: they match
# file names, words anywhere in the markup, and globals that several libraries share.
_TIGHT_SIGNALS = {"header", "cookie", "meta"}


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

    def __getitem__(self, name: str) -> Rule:
        return Rule(*super().__getitem__(name))


class Ruleset:
    def __init__(self, packs: dict[str, Pack]) -> None:
        self.packs = packs
        self.rules: dict[str, Rule] = _Rules()
        self.patterns: dict[Signal, list[Pattern]] = defaultdict(list)
        self._sets: dict[tuple[Signal, ...], PatternSet] = {}
        self._keyed: dict[Signal, dict[str, list[Pattern]]] = {}
        self._words: dict[tuple[Signal, str], list[tuple[str, int]]] = {}
        own = packs[OWN_PACK].rules if OWN_PACK in packs else {}
        for name, pack in packs.items():
            if name != OWN_PACK:
                pack = _in_our_spelling(pack, own)
            for signal, rows in pack.patterns.items():
                self.patterns[signal] += rows if name == OWN_PACK else self._new_patterns(signal, rows, own)
            self.rules = _Rules(pack.rules | self.rules)

    def _new_patterns(self, signal: Signal, rows: list[Any], own: dict[str, Any]) -> list[Pattern]:
        if signal not in _TIGHT_SIGNALS:
            return [Pattern(*row) for row in rows if row[0] not in own]
        # Where we read a header or a meta tag ourselves, a second reading of it could only disagree.
        read = {(each.technology, each.key) for each in self.packs[OWN_PACK].patterns.get(signal, ())} if own else ()
        return [each for row in rows if ((each := Pattern(*row)).technology, each.key) not in read]

    @cached_property
    def digest(self) -> bytes:
        """Stands for all the rules in the inputs of a result that may be reused."""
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


def _in_our_spelling(pack: Pack, own: dict[str, Any]) -> Pack:
    """Gives a pack's rules our names, since Wappalyzer's releases differ in case, as in "webpack" and "Webpack"."""
    spellings = {name.lower(): name for name in own}
    ours = {name: spellings[name.lower()] for name in pack.rules if name not in own and name.lower() in spellings}
    if not ours:
        return pack

    def respelled(row: Any) -> Any:
        if not any(row[1:4]):  # Most rules name no other, and copying thousands would slow every start.
            return row
        rule = Rule(*row)
        return rule._replace(
            implies=[(ours.get(name, name), share, version) for name, share, version in rule.implies],
            excludes=[ours.get(name, name) for name in rule.excludes],
            requires=[ours.get(name, name) for name in rule.requires],
        )

    return pack._replace(
        rules={ours.get(name, name): respelled(row) for name, row in pack.rules.items()},
        patterns={
            signal: [[ours[row[0]], *row[1:]] if row[0] in ours else row for row in rows]
            for signal, rows in pack.patterns.items()
        },
    )


def ruleset_for(reference_data: ReferenceData) -> Ruleset:
    """Joins our own rules with the fingerprint packs that were handed in."""
    return _joined(reference_data.get("fingerprints", ()))


@lru_cache(maxsize=2)
def _joined(added: tuple[AddedPack, ...]) -> Ruleset:
    return Ruleset({OWN_PACK: own_pack()} | {each.name: each.pack for each in added})


@cache
def own_pack() -> Pack:
    pack = Pack(None, {}, defaultdict(list), [])
    for name, definition in own_definitions():
        pack.rules[name] = read_rule(definition, NAMES)
        for signal, pattern in read_patterns(name, definition):
            pack.patterns[signal].append(pattern)
    return pack


def own_definitions() -> Iterator[tuple[str, dict[str, Any]]]:
    for file in sorted(Path(__file__).with_name("rules").glob("*/*.toml"), key=lambda file: file.name):
        definitions = tomli.loads(file.read_text(encoding="utf-8"))
        category = definitions.pop("category")
        for name, definition in definitions.items():
            yield name, definition | {"cats": [category, *definition.get("cats", ())]}
