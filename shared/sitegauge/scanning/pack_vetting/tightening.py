"""Rewrites a pack's patterns so that they match what their authors meant, and nothing that merely looks like it."""

import re
from collections.abc import Iterator

from sitegauge.metrics.technologies.patterns import ADDRESS_SIGNALS, Pattern, Signal
from sitegauge.metrics.technologies.regexes import most_telling, tokens_of, translate
from sitegauge.metrics.technologies.selectors import selector_literals, selector_parts
from sitegauge.scanning.pack_vetting.rarity import NEVER, TELLING, rarity_of_regex

_SUBSTRING_TEST = re.compile(r"""\[([\w-]+)\*=["']?([^\]"'\\]+)["']?(?: i)?\]$""")
_LOOSE_DOT = re.compile(r"(\\.|\[(?:\\.|[^\]\\])*\])|(?<=[A-Za-z0-9])(?<!\\.)\.(?=[A-Za-z0-9])")
_ANYTHING_AFTER_NAME = re.compile(r"(?:(?<=[A-Za-z])(?<!\\.)|(?<=\)\?))\.(?:\*|\{0,\d+\})(?=\\\.js)")
_OPTIONAL_BETWEEN_DOTS = re.compile(r"(\\\.\([^()]*\))\?(?=\\\.)")


def alternatives_of(pattern: Pattern) -> Iterator[Pattern]:
    """Splits a list of selectors, so that each is judged alone. An unsure one stays whole, or it would add up."""
    parts = selector_parts(pattern.selector) if pattern.confidence == 100 and pattern.literals else []
    if len(parts) < 2:
        yield pattern
        return
    in_element = translate(pattern.regex).literals
    yield from (pattern._replace(selector=part, literals=selector_literals(part, in_element)) for part in parts)


def tightened(signal: Signal, pattern: Pattern) -> Pattern:
    if signal in ("global", "property"):
        return pattern
    if not (pattern.key or pattern.regex) and (test := _SUBSTRING_TEST.search(pattern.selector)):
        # A selector cannot ask for whole words, so an expression looks at the attribute again.
        pattern = pattern._replace(key=test[1].lower(), regex=re.escape(test[2]))
    if pattern.regex and not pattern.selector:
        regex = pattern.regex
        if signal in ADDRESS_SIGNALS:
            regex = _LOOSE_DOT.sub(lambda found: found[1] or r"\.", regex)
            regex = _ANYTHING_AFTER_NAME.sub("(?:[^a-z].*)?", regex)
            regex = _OPTIONAL_BETWEEN_DOTS.sub(r"\1", regex)
        if regex != pattern.regex:
            pattern = pattern._replace(regex=regex, literals=translate(regex).literals)
        if signal not in ("header", "meta"):
            pattern = _without_loose_branches(pattern, is_address=signal in ADDRESS_SIGNALS)
    is_bounded = pattern.regex.startswith("^") and pattern.regex.endswith("$") and "|" not in pattern.regex
    has_words = any(kind == "literal" and re.search("[A-Za-z]", text) for kind, text in tokens_of(pattern.regex))
    return pattern._replace(whole_words=has_words and not is_bounded)


def _without_loose_branches(pattern: Pattern, *, is_address: bool) -> Pattern:
    """Mends `acme\\.js|css`, whose author forgot the brackets. The branch stays, unable to match, for its groups."""
    branches = _branches(pattern.regex) if "|" in pattern.regex else []
    telling = [each for each in branches if rarity_of_regex(each, pattern.technology, is_address=is_address) >= TELLING]
    if len(telling) in (0, len(branches)):
        return pattern
    regex = "|".join(each if each in telling else NEVER + each for each in branches)
    return pattern._replace(regex=regex, literals=most_telling([translate("|".join(telling)).literals]))


def _branches(regex: str) -> list[str]:
    branches, depth = [""], 0
    for kind, text in tokens_of(regex):
        depth += (kind == "group") - (text == ")")
        if text == "|" and not depth:
            branches.append("")
        else:
            branches[-1] += text
    return branches
