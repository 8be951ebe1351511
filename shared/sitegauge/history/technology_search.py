"""Reads a search for technologies, such as `jquery 1.x` or `cms >=5 <6.4`, and puts versions in order."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache

_Numbers = tuple[int, ...]

_COMPARISONS: dict[str, Callable[[_Numbers, _Numbers], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
}
_NUMBERS = r"\d{1,18}(?:\.\d{1,18})*"
_VERSION_TERM = re.compile(rf"([<>]=?|=)?v?({_NUMBERS})(?:\.[x*])*")
_RANGE = re.compile(r"(?<!\S)(\d[\d.x*]*) ?(?:-|–|to) ?(?=\d)")
_SPACE_AFTER_SIGN = re.compile(r"(?<=[<>=]) ")


class TechnologySearch:
    """Each word must be in the technology's name or category, and each version term must hold for its version."""

    def __init__(self, text: str) -> None:
        spelled_out = _RANGE.sub(r">=\1 <=", " ".join(text.casefold().replace(",", " ").split()))
        self._terms = [(word, _VERSION_TERM.fullmatch(word)) for word in _SPACE_AFTER_SIGN.sub("", spelled_out).split()]

    def matches(self, name: str, version: str | None, category: str | None) -> bool:
        if not self._terms:
            return True
        text = f"{name} {category or ''}".casefold()
        # A number may also be a word of the name, as in Microsoft 365.
        return all(
            word in text.split() or _holds(term, version) if term else word in text for word, term in self._terms
        )


def version_order(version: str | None) -> tuple[_Numbers, bool, str]:
    """A sort key that puts 1.9 before 1.12, a beta before its release, and an unknown version first."""
    return _numbers(version or ""), "-" not in (version or ""), version or ""


def _holds(term: re.Match[str], version: str | None) -> bool:
    """Compares only as many parts as the term has, so `1.12` covers 1.12.4, and `<=3` covers 3.7."""
    own, wanted = _numbers(version or ""), _numbers(term[2])
    return bool(own) and _COMPARISONS[term[1] or "="]((*own, *[0] * len(wanted))[: len(wanted)], wanted)


@lru_cache(4096)  # thousands of sites share a few versions
def _numbers(version: str) -> _Numbers:
    found = re.search(_NUMBERS, version)
    return tuple(map(int, found[0].split("."))) if found else ()
