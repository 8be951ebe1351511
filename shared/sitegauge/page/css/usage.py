"""Works out how much of a sheet's style rules applied to the rendered page.

Chromium's ranges cannot simply be added up. That of a rule spans its unused nested rules, and that of an `@layer` or
`@scope` its whole block. So the rules are found here, and one counts as used if a range ends where it ends.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sitegauge.page.css.masking import blanked

_TWO_UTF16_UNITS = re.compile("[\U00010000-\U0010ffff]")
BRACE = re.compile(r"[{}]")
KEYFRAMES = re.compile(r"@(?:-\w+-)?keyframes", re.I)
CUSTOM_PROPERTY = re.compile(r"--[\w-]*+\s*+:")


class Usage(NamedTuple):
    rules: int = 0
    used_rules: int = 0
    characters: int = 0
    used_characters: int = 0


def in_utf16_units(css: str) -> str:
    """Returns the text with one character for each UTF-16 unit, since Chromium's ranges count in those."""
    return css if css.isascii() else _TWO_UTF16_UNITS.sub("__", css)


def sheet_usage(css: str, used: Iterable[tuple[int, int]]) -> Usage:
    text = in_utf16_units(css)
    used_ends = {end for _, end in used}
    rules = [(length, end in used_ends) for end, length in _style_rules(blanked(text))]
    used_lengths = [length for length, is_used in rules if is_used]
    return Usage(len(rules), len(used_lengths), sum(length for length, _ in rules), sum(used_lengths))


def _style_rules(text: str) -> Iterator[tuple[int, int]]:
    """Finds where each style rule ends, and its length without the style rules nested in it."""
    # For each open block: its start, what `taken` was then, whether it is a style rule, and whether it can hold any.
    open_blocks: list[tuple[int, int, bool, bool]] = []
    taken = previous = 0
    for brace in BRACE.finditer(text):
        if brace[0] == "{":
            prelude = text[previous : brace.start()].rpartition(";")[2].lstrip()
            is_rule = (not open_blocks or open_blocks[-1][3]) and not CUSTOM_PROPERTY.match(prelude)
            holds_rules = is_rule and not KEYFRAMES.match(prelude)
            open_blocks.append((brace.start() - len(prelude), taken, is_rule and prelude[:1] != "@", holds_rules))
        else:
            start, taken_before, is_style_rule, _ = open_blocks.pop()
            if is_style_rule:
                length = brace.end() - start - (taken - taken_before)
                taken += length
                yield brace.end(), length
        previous = brace.end()
