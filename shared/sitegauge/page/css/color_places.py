"""Knows where in a declaration a colour can stand. `red` is a colour in `border`, and a name in `animation`."""

import re
from typing import Literal

from sitegauge.page.color.notation import FUNCTIONS, KEYWORDS, named_color
from sitegauge.page.css.syntax import Memo, components, unescaped, unprefixed

Takes = Literal["one color", "colors", "images", "anything"]
"""Images have colours only within gradients and filters. A custom property takes anything."""
_Part = Literal["color", "color word", "variable", "holder", "name", "other"]
"""A holder is a function that has colours in it. A name would not stand beside a colour: it shows that the value is
a font, an animation or the like."""

_SIDE = r"(?:-(?:top|right|bottom|left|(?:block|inline)-(?:start|end)))"
_PROPERTY = re.compile(
    rf"""( (?:(?:background|outline|text-decoration|border{_SIDE})-)?color )
       | ( .+-colors? | background | border(?:{_SIDE}|-block|-inline|-before|-after|-start|-end)? | outline | caret
         | (?:box|text)-shadow | text-(?:decoration|emphasis|stroke) | (?:column-|row-)?rule | fill | stroke )
       | ( .+-image(?:-source)? | mask(?:-border(?:-source)?)? | (?:backdrop-)?filter | list-style | content
         | shape-outside | box-reflect )""",
    re.X,
)
_TAKEN_BY_GROUP: tuple[Takes | None, ...] = (None, "one color", "colors", "images")
# Most values are one piece: a hex colour or a function with at most one more level in it, or else a number or a string.
_ONE_PIECE = re.compile(
    r"""( \#\w++ | (?:var|rgba?|hsla?|oklch|color|color-mix) \( [^()]*+ (?:\([^()]*+\)[^()]*+)*+ \) )
      | [\d.][\w.%]*+ | "[^"]*+" """,
    re.X | re.A,
)
TAKE_NAMES = ("animation", "container", "counter-", "font", "grid", "list-style-type", "view-transition-")
"""How the properties begin that take an author's own names."""
_HOLDERS = frozenset(
    """linear-gradient radial-gradient conic-gradient repeating-linear-gradient repeating-radial-gradient
    repeating-conic-gradient gradient from to color-stop drop-shadow image image-set cross-fade if""".split()
)
# The words that stand beside a colour in a border, an outline, a shadow, a decoration or a background.
_COMPANIONS = frozenset(
    """none hidden dotted dashed solid double groove ridge inset outset thin medium thick auto wavy underline overline
    line-through left right top bottom center cover contain repeat no-repeat repeat-x repeat-y fixed scroll local
    border-box padding-box content-box to at circle ellipse in oklab oklch srgb""".split()
)
_TIME = re.compile(r"[\d.]+m?s")
# As a custom property's value these are far more often a property's or a font's name than a system colour.
_SELDOM_COLORS = frozenset({"background", "menu", "scrollbar", "window", "field", "mark"})


def what_it_takes(name: str) -> Takes | None:
    if name.startswith("--"):
        return "anything"
    match = _PROPERTY.fullmatch(unprefixed(name))
    return _TAKEN_BY_GROUP[match.lastindex or 0] if match else None


class ColorPlaces:
    def __init__(self) -> None:
        self._words = Memo(_part_of_word)
        self._functions = Memo(_part_of_function)

    def expressions(self, takes: Takes, value: str) -> list[str]:
        """Finds the pieces of `value` that are written as a colour, and the `var()` calls that may hold one."""
        if "!" in value:  # `!ie`, which no current browser reads
            return []
        if takes != "images" and (piece := _ONE_PIECE.fullmatch(value)):
            return [value] if piece.lastindex else []
        pieces = components(value)
        parts: list[_Part] = []
        for each in pieces:
            head, is_function, _ = each.partition("(")
            parts.append(self._functions[head] if is_function else "color" if head[0] == "#" else self._words[head])
        if takes == "one color" and len(pieces) > 1 and "variable" not in parts:
            return []
        words_are_colors = takes != "anything" or ("name" not in parts and value not in _SELDOM_COLORS)
        found = []
        for index, part in enumerate(parts):
            if part == "holder":
                found += self.expressions("colors", pieces[index].partition("(")[2][:-1])
            elif part == "variable" or (
                takes != "images" and (part == "color" or (part == "color word" and words_are_colors))
            ):
                found.append(pieces[index])
        return found


def _part_of_function(written: str) -> _Part:
    name = unescaped(written).lower()
    if name == "var":
        return "variable"
    return "color" if name in FUNCTIONS else "holder" if unprefixed(name) in _HOLDERS else "other"


def _part_of_word(written: str) -> _Part:
    word = unescaped(written).lower()
    if word in KEYWORDS or (word.isalpha() and named_color(word)):
        return "color word"
    if word[0].isalpha():
        return "other" if word in _COMPANIONS else "name"
    return "name" if word[0] in "\"'" or _TIME.fullmatch(word) else "other"
