"""Runs thousands of patterns over a text in linear time: one pass finds their words, and RE2 confirms near those."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import Any, NamedTuple

import re2
from ahocorasick_rs import BytesAhoCorasick

from sitegauge.metrics.technologies.patterns import CONSTANT_GROUP, Pattern

REACH = 1024
"""How far, in bytes, a match may stretch to either side of its required word."""
MAX_TRIES = 50
"""How many matches of one pattern in one text are looked at before it is given up."""

_CHUNK = 1 << 18  # bounds the list of occurrences on a page that holds nothing but our words
_CHOICE = re.compile(r"\\(\d\d)\?([^:]*):(.*)")
_REFERENCE = re.compile(r"\\(\d\d)")
_REST_OF_WORD = re.compile(rb"[A-Za-z]{1,100}")
_UNMISTAKABLE = 12  # so many letters begin no other word by chance

Span = list[int]


class Match(NamedTuple):
    start: int
    end: int
    text: str
    version: str
    constant: str
    """The variable that holds the version, when the code names one in its place."""


class PatternSet:
    """Patterns that are searched for together, in one pass over a text."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self.patterns = patterns
        self._unfiltered = [number for number, pattern in enumerate(patterns) if not pattern.literals]
        # Nearly every word belongs to one pattern, and a list for each of thousands would slow every start.
        self._first_owner: dict[str, int] = {}
        self._other_owners: dict[str, list[int]] = {}
        for number, pattern in enumerate(patterns):
            for literal in pattern.literals:
                if self._first_owner.setdefault(literal, number) != number:
                    self._other_owners.setdefault(literal, []).append(number)
        self._literals = list(self._first_owner)
        self._longest = max(map(len, self._literals), default=0)

    @cached_property
    def automaton(self) -> BytesAhoCorasick:
        return BytesAhoCorasick([literal.encode() for literal in self._literals])

    def candidates(self, text: bytes) -> Iterator[tuple[Pattern, list[Span]]]:
        """Finds the patterns that may match, in their own order, each with the parts of the text to search."""
        spans = {number: [[0, len(text)]] for number in self._unfiltered}
        for literal, found in self._occurrences(text).items():
            word = self._literals[literal]
            for number in self._first_owner[word], *self._other_owners.get(word, ()):
                spans[number] = spans[number] + found if number in spans else found
        return ((self.patterns[number], spans[number]) for number in sorted(spans))

    def _occurrences(self, text: bytes) -> dict[int, list[Span]]:
        """Finds the surroundings of each word, joining those that touch, so that no byte is searched twice for it."""
        found: dict[int, list[Span]] = defaultdict(list)
        for offset in range(0, len(text) if self._literals else 0, _CHUNK):
            chunk = text[offset : offset + _CHUNK + self._longest].lower()
            for literal, start, end in self.automaton.find_matches_as_indexes(chunk, overlapping=True):
                spans = found[literal]
                if spans and offset + start - REACH <= spans[-1][1]:
                    spans[-1][1] = offset + end + REACH
                else:
                    spans.append([max(offset + start - REACH, 0), offset + end + REACH])
        return found


def matches(pattern: Pattern, text: bytes, spans: Sequence[Span] | None = None) -> Iterator[Match]:
    if not pattern.regex:
        yield Match(0, 0, "", _fill(pattern.version, ()), "")
        return
    regex = compiled(pattern.regex)
    every = (match for start, end in spans or [[0, len(text)]] for match in regex.finditer(text, start, end))
    for tries, match in enumerate(islice(every, MAX_TRIES)):
        if not tries and pattern.beside.encode() not in text:
            return
        if pattern.whole_words and not (match := _as_whole_words(regex, text, match)):
            continue
        if all(_holds(text, match.start(group), *condition) for group, *condition in pattern.look_arounds):
            groups = [(group or b"").decode(errors="replace") for group in (match[0], *match.groups())]
            constant = groups[-1] if CONSTANT_GROUP in pattern.regex and regex.groupindex else ""
            yield Match(match.start(), match.end(), groups[0], _fill(pattern.version, groups), constant)


@cache
def compiled(regex: str) -> Any:
    options = re2.Options()
    # Bytes, not characters: the automata are far smaller, and positions need no converting.
    options.encoding = re2.Options.Encoding.LATIN1
    options.case_sensitive = False
    options.log_errors = False
    return re2.compile(regex.encode(), options)


def _as_whole_words(regex: Any, text: bytes, match: Any) -> Any:
    """Returns the match if it cuts no word in two, or else a longer one that takes the rest of its last word."""
    start, end = match.span()
    if start == end or end - start >= REACH:  # then it ends where the search does
        return match
    if start and text[start - 1 : start + 1].isalpha():
        return None
    if not (rest := _REST_OF_WORD.match(text, end)) or not text[end - 1 : end].isalpha():
        return match
    is_long_enough = end - start >= _UNMISTAKABLE and text[end - _UNMISTAKABLE : end].isalpha()
    return match if is_long_enough else regex.fullmatch(text, start, rest.end())


def _holds(text: bytes, position: int, regex: Any, behind: Any, wanted: Any) -> bool:
    if position < 0:  # in a branch that the match did not take
        return True
    if behind:
        return bool(compiled(f"{regex}$").search(text[max(position - REACH, 0) : position])) is wanted
    return bool(compiled(regex).match(text, position, position + REACH)) is wanted


def _fill(template: str, groups: Sequence[str]) -> str:
    """Puts the groups into a version such as `\\01` or `\\01?Enterprise:Community`."""

    def group(reference: re.Match[str]) -> str:
        return groups[int(reference[1])] if int(reference[1]) < len(groups) else ""

    return _REFERENCE.sub(group, _CHOICE.sub(lambda choice: choice[2 if group(choice) else 3], template)).strip()
