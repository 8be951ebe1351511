"""Handles the small pieces of CSS syntax that every step shares. It all expects masked text (see masking.py)."""

import re
import weakref
from collections.abc import Callable
from functools import partial
from types import MethodType
from typing import TypeVar

Key = TypeVar("Key")
Result = TypeVar("Result")

SPACE = " \t\n\r\f"
"""Python's own idea of white space is wider: to CSS a no-break space is a letter."""

# Letters, digits, `_`, `-` and all beyond ASCII. Written by what it leaves out, which compiles much faster.
NAME_CHARACTER = r"[^\x00-,./:-@\[-^`{-\x7f]"
ESCAPE = r"\\(?:[0-9a-fA-F]{1,6}[ \t\n]?|[^\n])"
_NAME_START = r"[^\x00-@\[-^`{-\x7f]"
NAME = rf"(?:{_NAME_START}|-(?:-|{_NAME_START})|-?{ESCAPE}){NAME_CHARACTER}*+(?:{ESCAPE}{NAME_CHARACTER}*+)*+"

MOST_REMEMBERED = 100_000
"""A cache is emptied at this size: a sheet that repeats so little gains nothing from the memory."""

_ESCAPE = re.compile(ESCAPE)
_VENDOR_PREFIX = re.compile(r"-[a-z]+-(?=.)")
_PERHAPS_COMMA_IN_BRACKETS = re.compile(r"\([^(),]*+[(,]")
# A pair of brackets with at most one more level in it, or else only the first bracket.
_BRACKETS = r"\( (?: [^()]*+ (?: \([^()]*+\) [^()]*+ )*+ \) )?"
# A word, hash, number or string. A word takes its brackets along.
_COMPONENT = re.compile(
    rf"""\#?(?:{NAME_CHARACTER}++|[.+]|{ESCAPE})++ (?: % | {_BRACKETS} )? | {_BRACKETS} | "[^"]*+" | '[^']*+'""", re.X
)


class Memo(dict[Key, Result]):
    """A cache that is freed with its page. Real CSS repeats itself, so each distinct piece is worked out once."""

    __slots__ = ("_work_out",)

    def __init__(self, work_out: Callable[[Key], Result]) -> None:
        if isinstance(work_out, MethodType):  # or it and its owner would keep each other alive
            work_out = partial(work_out.__func__, weakref.proxy(work_out.__self__))
        self._work_out = work_out

    def __missing__(self, key: Key) -> Result:
        if len(self) >= MOST_REMEMBERED:
            self.clear()
        result = self[key] = self._work_out(key)
        return result


def after_closing(text: str, inside: int) -> int:
    """Returns the position after the `)` that closes the bracket opened just before `inside`."""
    depth = 1
    while depth:
        closing = text.index(")", inside)
        depth += text.count("(", inside, closing) - 1
        inside = closing + 1
    return inside


def split_list(text: str) -> list[str]:
    """Returns the items between the commas that no bracket encloses."""
    if "," not in text:
        return [text.strip(SPACE)]
    parts = text.split(",")
    if "(" not in text or not _PERHAPS_COMMA_IN_BRACKETS.search(text):
        return [part.strip(SPACE) for part in parts]
    items, start, depth = [], 0, 0
    for end, part in enumerate(parts, 1):
        depth += part.count("(") - part.count(")")
        if not depth:
            items.append(",".join(parts[start:end]).strip(SPACE))
            start = end
    return items


def components(value: str) -> list[str]:
    """Returns the words, strings and whole functions of a value, without the punctuation between them."""
    if "(" not in value or value.count("(") < 3:
        return _COMPONENT.findall(value)
    found, position = [], 0
    while match := _COMPONENT.search(value, position):
        start, position = match.span()
        if value[position - 1] == "(":
            position = after_closing(value, position)
        found.append(value[start:position])
    return found


def unescaped(name: str) -> str:
    """Writes out escaped letters, digits and hyphens. Other escapes stay, so that they remain inert."""
    return _ESCAPE.sub(_plain_character, name) if "\\" in name else name


def _plain_character(escape: re.Match[str]) -> str:
    try:
        character = chr(int(escape[0][1:], 16))
    except ValueError:
        character = escape[0][1:]
    return character if len(character) == 1 and (character.isalnum() or character in "-_") else escape[0]


def unprefixed(name: str) -> str:
    """Removes a vendor's prefix, so that `-webkit-transform` becomes `transform`."""
    prefix = name[:1] == "-" and _VENDOR_PREFIX.match(name)
    return name[prefix.end() :] if prefix else name
