"""Splits the text of a colour into words, numbers and functions. It expects no comments in the text."""

import re

from sitegauge.page.color.color import InvalidColorError

Quantity = tuple[float, str]
"""A number and its unit in lower case, which may be `%` or empty."""


class Function:
    """A function with its name in lower case. Plain brackets are a function without a name."""

    __slots__ = ("arguments", "name")

    def __init__(self, name: str) -> None:
        self.name = name
        self.arguments: list[Token] = []


Token = Quantity | Function | str
"""A word or a `#` with its digits is a string in lower case, and so is punctuation."""

_ESCAPE = r"\\(?:([0-9a-f]{1,6})\s?|(.))"
_WORD = r"(?:[a-z_]|-[a-z_-])[\w-]*+"
_NUMBER = r"[+-]?+(?:\d*+\.\d++|\d++)(?:e[+-]?\d++)?+"
# In a sum, `+` and `-` need space on both sides. Without it they take their neighbour along, and are no operators.
_TOKEN = re.compile(
    rf"\s*+ (?: ({_NUMBER}) (%|{_WORD}|) | ( {_WORD}\(? | \#\w++ | (?<=\s)[+-](?=\s) | [+-].? | . ) )",
    re.X | re.A | re.S,
)


def tokenize(text: str) -> Token:
    """Returns the one token that the text is, with all that is nested in it."""
    text = text.rstrip().lower()
    if "\\" in text:
        text = re.sub(_ESCAPE, _escaped_letter, text).lower()
    tokens: list[Token] = []
    outer: list[list[Token]] = []
    for number, unit, other in _TOKEN.findall(text):
        if number:
            tokens.append((float(number), unit))
        elif other[-1] == "(":
            function = Function(other[:-1])
            tokens.append(function)
            outer.append(tokens)
            tokens = function.arguments
        elif other == ")" and outer:
            tokens = outer.pop()
        else:
            tokens.append(other)
    if outer or len(tokens) != 1:
        raise InvalidColorError
    return tokens[0]


def _escaped_letter(escape: re.Match[str]) -> str:
    """No word in a colour has anything but letters, digits and hyphens, so any other escape becomes `_`."""
    character = chr(min(int(escape[1], 16), 128)) if escape[1] else escape[2]
    return character if character.isascii() and (character.isalnum() or character == "-") else "_"


def split_at_commas(tokens: list[Token]) -> list[list[Token]]:
    groups: list[list[Token]] = [[]]
    for token in tokens:
        if token == ",":
            groups.append([])
        else:
            groups[-1].append(token)
    return groups
