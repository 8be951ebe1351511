"""Makes text from sites and users safe to show."""

import re
from collections.abc import Iterable

# Control characters could drive a terminal; the bidirectional ones could reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# GitHub reads "::" after any indent. Its "##[", Azure's "##vso[" and TeamCity's "##teamcity[" count anywhere in a line.
_COMMAND_AT_LINE_START = re.compile(r"(?<![^\r\n])((?:[^\S\r\n]|\x1b\[[0-9;]*m)*)::")
_COMMAND_ANYWHERE = re.compile(r"##(?=(?:vso|teamcity)?\[)", re.I)


def without_ci_commands(text: str, *, is_markup: bool = False) -> str:
    """Escapes what a CI runner would obey, by the rules of JSON or HTML, so that a program reads the same values."""
    if "::" in text:
        text = _COMMAND_AT_LINE_START.sub(r"\1&#58;:" if is_markup else r"\1'::", text)
    return _COMMAND_ANYWHERE.sub("#&#35;" if is_markup else r"#\\u0023", text) if "##" in text else text


def printable(text: str, *, multiline: bool = False) -> str:
    if text.isprintable():  # as nearly all text is, and this check is several times as fast
        return text
    return _UNPRINTABLE.sub("\ufffd", (text if multiline else text.replace("\n", " ")).replace("\t", " "))


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def suggestion(word: str, known: Iterable[str]) -> str:
    """Returns the end of a message about an unknown word: the known one that is nearest, or else all of them."""
    from difflib import get_close_matches

    choices = sorted(known)
    if nearest := get_close_matches(word.lower(), choices, 1):
        return f". Did you mean {nearest[0]}?"
    return f". Choose from {', '.join(choices)}" if choices else ""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
