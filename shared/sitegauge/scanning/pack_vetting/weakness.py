"""Says why a pack's pattern cannot prove its technology alone."""

import re

from sitegauge.metrics.technologies.definitions import TEXT_CONTENT, Rule
from sitegauge.metrics.technologies.patterns import ADDRESS_SIGNALS, Pattern, Signal
from sitegauge.scanning.pack_vetting.rarity import TELLING, rarity, rarity_of_regex, squashed, words_in

_STYLES_A_CLASS = re.compile(r"\\[.#][A-Za-z]")
_ONLY_AN_ADDRESS = re.compile(r"(?:[\w/]|\\[./-])*(?:/|\\\.(?:com|net|org|io|co|js)\b)(?:[\w/]|\\[./-])*")
_DESCRIBES_A_PICTURE = re.compile(r"\[(?:alt|title)\b")
_ONE_WORD_IN_ADDRESS = re.compile(r"""^(?:a|img)\[[\w-]+\*=["']?/?[\w-]+["']?(?: i)?\]$""")
_ADDRESS_ATTRIBUTE = re.compile(r"(?:href|src|srcset|action)\b")
_VALUE_OR_NAME = re.compile(r"""[^\s\[\]=*^$~|"'>,]+""")


def weakness(signal: Signal, pattern: Pattern, rule: Rule) -> str | None:
    if signal == "css" and _STYLES_A_CLASS.match(pattern.regex):
        return "a style sheet may have rules for what the site does not use"
    if signal == "script" and _ONLY_AN_ADDRESS.fullmatch(pattern.regex):
        return "a script may name an address that it never loads"
    if signal == "dom" and _is_mention(pattern):
        return "a word in a link, or in a picture's name or description, is a mention"
    if pattern.selector.startswith("[class*=") and squashed(pattern.technology) not in squashed(pattern.selector):
        return "a part of any element's class may be an icon's name"
    # A rule that requires a platform is only asked on that platform's sites, where a common word is rare enough.
    if not (rule.requires or rule.required_categories) and _rarity(signal, pattern) < TELLING:
        return "it asks only for short or common words"
    return None


def _is_mention(pattern: Pattern) -> bool:
    is_only_a_name = _ONE_WORD_IN_ADDRESS.match(pattern.selector) and re.fullmatch(r"/?[\w\\-]*", pattern.regex)
    return bool(
        is_only_a_name or (pattern.selector.startswith("img") and _DESCRIBES_A_PICTURE.search(pattern.selector))
    )


def _rarity(signal: Signal, pattern: Pattern) -> int:
    technology = pattern.technology
    if signal in ("header", "meta"):
        return TELLING  # A site sends these to say what it is, so even a common word there is meant as a name.
    is_address = signal in ADDRESS_SIGNALS or bool(_ADDRESS_ATTRIBUTE.search(pattern.selector + pattern.regex))
    of_regex = rarity_of_regex(pattern.regex, technology, is_address=is_address)
    if signal == "dom":
        names = _VALUE_OR_NAME.findall(pattern.selector.replace("\\", ""))
        of_selector = sum(rarity(name, technology, is_address=is_address) for name in names)
        # The expression may only repeat what the selector asks for.
        repeats = pattern.key != TEXT_CONTENT and pattern.regex.replace("\\", "") in pattern.selector
        return of_selector + (0 if repeats else of_regex)
    root, _, members = pattern.key.partition(".")
    has_own_members = signal == "global" and bool(members) and squashed(root) == squashed(technology)
    reads_version = signal == "global" and bool(members and pattern.version)
    # A page has few cookies, so initials before a common word, as in `ci_session`, are rare enough among them.
    has_initials = signal == "cookie" and len(words := words_in(pattern.key)) > 1 and len(words[0]) == 2
    return of_regex + rarity(pattern.key, technology) + has_own_members + has_initials + reads_version
