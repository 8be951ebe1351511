"""Reads a search for technologies, such as `jquery 1.x` or `cms >=5 <6.4`."""

import operator
import re
from collections.abc import Callable, Sequence

from sitegauge.history.state import TechnologyInUse
from sitegauge.model.versions import NUMBERS, Numbers, numbers_in

_COMPARISONS: dict[str, Callable[[Numbers, Numbers], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
}
_VERSION_TERM = re.compile(rf"([<>]=?|=)?v?({NUMBERS})(?:\.[x*])*")
_RANGE = re.compile(r"(?<!\S)(\d[\d.x*]*) ?(?:-|–|to) ?(?=\d)")
_SPACE_AFTER_SIGN = re.compile(r"(?<=[<>=]) ")


class TechnologySearch:
    """Each word must be in the technology's name or category, and each version term must hold for its version."""

    def __init__(self, text: str) -> None:
        spelled_out = _RANGE.sub(r">=\1 <=", " ".join(text.casefold().replace(",", " ").split()))
        self._terms = [(word, _VERSION_TERM.fullmatch(word)) for word in _SPACE_AFTER_SIGN.sub("", spelled_out).split()]

    def versions_found(self, technology: TechnologyInUse) -> list[str | None]:
        """Returns those versions of a technology's copies that the search matches. None stands for an unknown one."""
        name, version, category, versions = technology
        every: Sequence[str | None] = versions or (version,)
        return [each for each in every if self.matches(name, each, category)]

    def matches(self, name: str, version: str | None, category: str | None) -> bool:
        if not self._terms:
            return True
        text = f"{name} {category or ''}".casefold()
        # A number may also be a word of the name, as in Microsoft 365.
        return all(
            word in text.split() or _holds(term, version) if term else word in text for word, term in self._terms
        )


def _holds(term: re.Match[str], version: str | None) -> bool:
    """Compares only as many parts as the term has, so `1.12` covers 1.12.4, and `<=3` covers 3.7."""
    own, wanted = numbers_in(version or ""), numbers_in(term[2])
    return bool(own) and _COMPARISONS[term[1] or "="]((*own, *[0] * len(wanted))[: len(wanted)], wanted)
