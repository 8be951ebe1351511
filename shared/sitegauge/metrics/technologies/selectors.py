"""Works out what the text of a CSS selector tells about the pages that it can match, and at what cost."""

import re
from collections.abc import Sequence

from sitegauge.metrics.technologies.regexes import BrokenRuleError, most_telling
from sitegauge.page.document import Document

_NEGATION = re.compile(r":not\([^()]*\)")
_ESCAPED_MARK = re.compile(r"\\([.:/])")
_SELECTOR_PART = re.compile(r"""(?:"[^"]*"|'[^']*'|[^,])+""")
# A class, an id, the name of a data attribute, or the start of what an attribute is compared with.
_VALUE = re.compile(r"""(?<=[.#])[\w-]+|data-[\w-]+|(?:(?<==)|(?<==["']))(?!_blank)[\w./:-]+""", re.A)
_NAME = re.compile(r"(?<![:\w-])[\w-]+", re.A)
_ATTRIBUTE_TEST = re.compile(r"""\[(?:"[^"]*"|'[^']*'|[^\]"'])*+\]""")
_WALKS_THE_PAGE = re.compile(r"~|:has\(|:nth-|-of-type", re.I)


def selector_literals(selector: str, in_element: Sequence[str]) -> tuple[str, ...]:
    """Returns words of which the markup must hold one, if the selector is to find an element with `in_element`."""
    if "\\" in selector:
        selector = _ESCAPED_MARK.sub(r"\1", selector)
    parts = selector_parts(_NEGATION.sub("", selector).lower())

    def from_every_part(words: re.Pattern[str]) -> tuple[str, ...]:
        best = [most_telling([(word,) for word in words.findall(part)]) for part in parts]
        return tuple(word for (word,) in best) if all(best) else ()

    # Names such as `href` are on every page, so they are the last resort.
    plain = tuple(_longest_plain(word) for word in in_element if word)
    return most_telling([from_every_part(_VALUE), plain]) or from_every_part(_NAME)


def selector_parts(selector: str) -> list[str]:
    """Splits a list of selectors. It returns none if brackets or escapes could hide a comma."""
    return [] if "(" in selector or "\\" in selector else [part.strip() for part in _SELECTOR_PART.findall(selector)]


def _longest_plain(word: str) -> str:
    """Returns the longest piece that must stand in the markup as it is, with no entity or tag in between."""
    return max(re.split("[&<>\"' ]", word), key=len)


def check_selector(selector: str) -> None:
    if costly := _WALKS_THE_PAGE.search(_ATTRIBUTE_TEST.sub("[]", selector)):
        raise BrokenRuleError(f"a selector with {costly[0]!r} cannot be matched in linear time")
    try:
        Document(b"", "").select(selector)
    except ValueError:
        raise BrokenRuleError(f"{selector[:80]!r} is no CSS selector") from None
