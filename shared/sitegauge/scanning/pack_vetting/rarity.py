"""Judges whether a pattern asks for anything that a site without the technology would not have by chance."""

import re
from functools import cache
from pathlib import Path

from sitegauge.metrics.technologies.regexes import tokens_of

TELLING = 3
"""A pattern proves something from this rarity on. Three common words have it, and so has one rare word."""

NEVER = r"[^\s\S]"
"""An expression that matches nothing."""
COMMON_WORDS = Path(__file__).with_name("common_words.txt")

_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|\d{3,}|(?<=[A-Za-z])\d+|[^\W\x00-\x7f]+")
# These say what kind of thing a name is, and never whose it is.
_FILLERS = frozenset(
    """a api aria assets body cdn class config css data dist div form get hidden href html http https id iframe img init
    input is js lib link load min name php rel script set span src static style stylesheet title type url value version
    www""".split()
)
_PART_OF_A_VERSION = (r"[\d.]", r"[\d\.]", "[0-9.]")
_HOST = re.compile(r"[a-z0-9]\.(?!(?:js|min|css|s?html?|php|jsp|aspx?|cgi|scss)\b)[a-z]{2,}(?:/|\.?$)", re.I)


def words_in(text: str) -> list[str]:
    """Splits at punctuation and at capitals, so `baseURL` and `base_url` give the same words."""
    return [word.lower() for word in _WORD.findall(text)]


def squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower().removesuffix("js"))


def rarity(text: str, technology: str, *, is_address: bool = False) -> int:
    name = squashed(technology)
    if len(name) > 3 and name in squashed(text + ".") and name not in _common_words():
        return TELLING
    if technology.lower().endswith("js") and f"{name}js" in text.lower().replace("-", ""):
        return TELLING
    # A folder called `list.js` can only be a package of that name.
    if is_address and (_HOST.search(text) or f"{name}.js/" in text.lower()):
        return TELLING
    words = [word for word in words_in(text) if word not in _FILLERS]
    rarities = [_rarity_of_word(word, name) for word in words]
    # A common word says a little more as a prefix that is taken from the technology's name, as in `pure-u-1`.
    return sum(rarities) + (rarities[:1] == [1] and words[0] in words_in(technology))


def rarity_of_regex(regex: str, technology: str, *, is_address: bool = False) -> int:
    """Returns the rarity of the least that the expression requires."""
    # For each open group, the rarity of each of its branches so far.
    groups: list[list[int]] = [[0]]
    last = 0
    for kind, text in tokens_of(regex):
        if kind == "repeat":
            groups[-1][-1] -= last if text.startswith(("*", "?", "{0")) else 0
            last = 0
        elif kind == "group":
            groups.append([0])
        elif text == NEVER:
            groups[-1][-1] += (last := TELLING)
        elif is_address and text in _PART_OF_A_VERSION:
            groups[-1][-1] += (last := 1)
        elif text == "|":
            groups[-1].append(0)
        else:
            plain = text.replace("\\", "") if kind == "literal" else ""
            last = min(groups.pop()) if text == ")" else rarity(plain, technology, is_address=is_address)
            groups[-1][-1] += last
    return min(groups[0])


def _rarity_of_word(word: str, name: str) -> int:
    common = _common_words()
    if word in common or len(word) <= 2:
        return 1
    parts = ((word[:cut], word[cut:]) for cut in range(2, min(len(word), 30) - 1))
    is_compound = word not in name and any(all(part in common for part in pair) for pair in parts)
    return 2 if len(word) == 3 or is_compound else TELLING


@cache
def _common_words() -> frozenset[str]:
    lines = COMMON_WORDS.read_text(encoding="utf-8").splitlines()
    return _FILLERS - {"a"} | {word for line in lines if not line.startswith("#") for word in line.split()}
