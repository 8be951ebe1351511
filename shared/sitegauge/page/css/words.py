"""Counts what stands in values, whatever their property: units, keywords, gradients, prefixes, hacks and names."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from sitegauge.page.css.shorthands import GLOBAL_KEYWORDS
from sitegauge.page.css.syntax import SPACE, after_closing, unescaped
from sitegauge.page.css.variables import VAR

KEYWORDS = GLOBAL_KEYWORDS | {"auto", "none"}

_BATCH = 50_000
# Three searches for one character each are several times as fast as one search for any of the three.
_STRINGS_AND_URLS = [re.compile(each) for each in (r'"[^"]*+"', r"'[^']*+'", r"\((?<=[uU][rR][lL]\()[^()]*+\)")]
_BETWEEN_WORDS = str.maketrans("(),;/*:![]", " " * 10)
_DIMENSION = re.compile(r"[+-]?(?:\d++(?:\.\d++)?|\.\d++)(?:e[+-]?\d++)?+([a-z]++|%)(?:\\[\d/]+)?", re.A)
_GRADIENT = re.compile(r"\((?<=-gradient\()", re.I)
_FUNCTION_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz-"
_ANCHOR = re.compile(r"anchor(?:-size)?\(\s*+(?:[a-z-]++\s++)?(--[\w-]++)")
_VENDORS = ("-webkit-", "-moz-", "-ms-", "-o-", "-apple-", "-khtml-")
_PREFIXED = re.compile(rf"(?<![^\s,(])(?:{'|'.join(_VENDORS)})[\w-]++")
_HACK = re.compile(r"\\[079]/?\Z|![a-z]++\Z|\Aprogid:|\Aalpha\((?=opacity)|\Aexpression\(")
_SIGNS_OF_ODDITY = (*_VENDORS, "\\", "!", "progid:", "alpha(", "expression(")


@dataclass(slots=True)
class Words:
    units: Counter[str] = field(default_factory=Counter)
    keywords: Counter[str] = field(default_factory=Counter)
    gradients: Counter[str] = field(default_factory=Counter)
    prefixed: Counter[str] = field(default_factory=Counter)
    hacks: Counter[str] = field(default_factory=Counter)
    complexities: Counter[int] = field(default_factory=Counter)
    """Counts the values that have a prefix or a hack, by their complexity."""
    variables_used: set[str] = field(default_factory=set)
    anchors_used: set[str] = field(default_factory=set)


def count_words(by_count: Mapping[int, list[str]], words: Words) -> None:
    """Adds the values to `words`. For speed, all that occur equally often are joined and searched at once."""
    variables: set[str] = set()
    plain_words: dict[str, int] = {}
    for count, values in by_count.items():
        for start in range(0, len(values), _BATCH):
            text = ";".join(values[start : start + _BATCH])
            for gradient in _gradients(text):
                words.gradients[gradient] += count
            # The names of custom properties can be most of the text, so the other searches do without them.
            pieces = VAR.split(text)
            variables.update(pieces[1::3])
            if "anchor" in text:
                words.anchors_used.update(_ANCHOR.findall(text))
            text = " ".join(pieces[::3])
            _count_oddities(text, count, words)
            for word, times in Counter(words_of(_without_strings_and_urls(text).lower())).items():
                if word[0] != "#":
                    plain_words[word] = plain_words.get(word, 0) + times * count
    words.variables_used.update([unescaped(name.rstrip(SPACE)) for name in variables])
    for word, count in plain_words.items():
        if word in KEYWORDS:
            words.keywords[word] = count
        elif dimension := _DIMENSION.fullmatch(word):
            words.units[dimension[1]] += count


def words_of(text: str) -> Iterable[str]:
    return text.translate(_BETWEEN_WORDS).split()


def _without_strings_and_urls(text: str) -> str:
    for pattern in _STRINGS_AND_URLS:
        text = pattern.sub(" ", text)
    return text


def _gradients(text: str) -> Iterator[str]:
    for match in _GRADIENT.finditer(text):
        before = text[max(0, match.start() - 40) : match.start()].lower()
        start = match.start() - len(before) + len(before.rstrip(_FUNCTION_NAME_CHARACTERS))
        yield text[start : after_closing(text, match.end())]


def _count_oddities(text: str, count: int, words: Words) -> None:
    """Counts the prefixed words and the browser hacks in values that are joined by `;`."""
    spans = {span for sign in _SIGNS_OF_ODDITY if sign in text for span in _values_with(sign, text)}
    for start, end in sorted(spans):
        prefixed, hacks = _PREFIXED.findall(text[start:end]), _HACK.findall(text[start:end])
        for word in prefixed:
            words.prefixed[word] += count
        for hack in hacks:
            words.hacks[hack.rstrip("(:")] += count
        if prefixed or hacks:
            words.complexities[1 + len(prefixed) + len(hacks)] += count


def _values_with(sign: str, text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while (position := text.find(sign, end)) >= 0:
        end = text.find(";", position)
        if end < 0:
            end = len(text)
        yield text.rfind(";", 0, position) + 1, end
