"""Holds a pack's rules to our standard of evidence, by tightening, demoting or dropping what matches loosely."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import tomli

from sitegauge.metrics.technologies.definitions import Rule
from sitegauge.metrics.technologies.patterns import HINT_CONFIDENCE, Pattern, Signal
from sitegauge.metrics.technologies.ruleset import Pack, own_pack
from sitegauge.scanning.pack_vetting.implications import is_guess
from sitegauge.scanning.pack_vetting.rarity import squashed
from sitegauge.scanning.pack_vetting.tightening import alternatives_of, tightened
from sitegauge.scanning.pack_vetting.weakness import weakness

DECISIONS = Path(__file__).with_name("decisions.toml")
"""The patterns that look sound, but matched real files of other software. They are named by `label_of`."""

Decisions = dict[str, dict[str, str]]


class Verdict(NamedTuple):
    """What the vetting did to one pattern or implication."""

    action: Literal["tightened", "demoted", "dropped"]
    technology: str
    subject: str
    reason: str


def vet(pack: Pack, exempt: Collection[str] = (), decisions: Decisions | None = None) -> tuple[Pack, list[Verdict]]:
    """Returns the pack as it is to be used, and what was changed. The rules named in `exempt` stay as they are."""
    if decisions is None:
        decisions = tomli.loads(DECISIONS.read_text(encoding="utf-8"))
    vetting = _Vetting(pack, exempt, decisions)
    patterns = {signal: list(vetting.patterns(signal)) for signal in pack.patterns}
    rules = {name: vetting.rule(name) for name in pack.rules}
    counts = Counter(verdict.action for verdict in vetting.verdicts)
    changed = {action: counts[action] for action in ("tightened", "demoted", "dropped")}
    return pack._replace(rules=rules, patterns=patterns, vetted=changed), vetting.verdicts


def label_of(signal: Signal, pattern: Pattern) -> str:
    """Names a tightened pattern without quoting it."""
    return f"{signal} {zlib.crc32(ascii(_identity(pattern)).encode()):08x}"


def _identity(pattern: Pattern) -> tuple[str, str, str]:
    return pattern.selector, pattern.key, pattern.regex


class _Vetting:
    def __init__(self, pack: Pack, exempt: Collection[str], decisions: Decisions) -> None:
        self.verdicts: list[Verdict] = []
        self._pack = pack
        self._exempt = exempt
        self._known: dict[str, Rule] = own_pack().rules | pack.rules
        self._names = {squashed(name): name for name in self._known}
        self._decisions = decisions

    def rule(self, name: str) -> Rule:
        rule, kept = self._known[name], []
        for implied in rule.implies:
            target = self._known.get(implied[0])
            if name not in self._exempt and target and is_guess(rule.categories, target.categories):
                self.verdicts.append(Verdict("dropped", name, f"implies {implied[0]}", "it may be used without that"))
            else:
                kept.append(implied)
        return rule._replace(implies=kept)

    def patterns(self, signal: Signal) -> Iterator[Pattern]:
        owners = defaultdict(set)
        for pattern in self._pack.patterns[signal]:
            owners[_identity(pattern)].add(pattern.technology)
        for written in self._pack.patterns[signal]:
            if written.technology in self._exempt or written.is_exact:
                yield written
                continue
            rivals = owners[_identity(written)] - {written.technology}
            for pattern in alternatives_of(written) if signal == "dom" else [written]:
                yield from self._judged(signal, pattern, rivals)

    def _judged(self, signal: Signal, written: Pattern, rivals: set[str]) -> Iterator[Pattern]:
        name, pattern = written.technology, tightened(signal, written)
        subject = " ".join(filter(None, (signal, *_identity(written))))
        if other := self._other_product(signal, pattern):
            self.verdicts.append(Verdict("dropped", name, subject, f"it names {other}"))
        elif pattern.confidence > HINT_CONFIDENCE and (reason := self._weakness(signal, pattern, rivals)):
            self.verdicts.append(Verdict("demoted", name, subject, reason))
            yield pattern._replace(confidence=HINT_CONFIDENCE, is_hint=True)
        else:
            if pattern != written:
                self.verdicts.append(Verdict("tightened", name, subject, "it matched inside other words"))
            yield pattern

    def _weakness(self, signal: Signal, pattern: Pattern, rivals: set[str]) -> str | None:
        name = pattern.technology
        # A pattern that several rules share belongs to the one that the others imply, or whose name it spells.
        unrelated = sorted(each for each in rivals if all(name != implied[0] for implied in self._known[each].implies))
        rule = self._known[name]
        if unrelated and not (rule.requires or rule.required_categories or _spells_name(pattern, whole=True)):
            return f"{unrelated[0]} has the same pattern"
        decided = self._decisions.get(name, {}).get(label_of(signal, pattern))
        return decided or weakness(signal, pattern, rule)

    def _other_product(self, signal: Signal, pattern: Pattern) -> str | None:
        """Returns the product that a header or a generator names, if it is not the pattern's own."""
        if signal not in ("header", "meta") or len(pattern.literals) != 1 or _spells_name(pattern, whole=False):
            return None
        other = self._names.get(squashed(pattern.literals[0]))
        is_implied_by_it = other and any(implied[0] == pattern.technology for implied in self._known[other].implies)
        return None if is_implied_by_it else other


def _spells_name(pattern: Pattern, *, whole: bool) -> bool:
    text = squashed("".join(_identity(pattern)) + ".")
    words = [pattern.technology] if whole else pattern.technology.split()
    return any(squashed(word) in text for word in words)
