"""Picks out the parts of `font`, `animation` and `transition` that a design system cares about."""

import re
from collections.abc import Iterator

from sitegauge.page.css.syntax import NAME, SPACE, components, split_list, unescaped

GLOBAL_KEYWORDS = frozenset({"inherit", "initial", "unset", "revert", "revert-layer"})

_TOKEN = re.compile(
    rf"""(?P<function>{NAME})\( | (?P<ident>{NAME}) | (?P<string>["'])
       | [+-]?+ (?:\d*+\.\d++|\d++) (?:[eE][+-]?\d++)?+ (?: (?P<percentage>%) | (?P<dimension>{NAME}) )""",
    re.X,
)
_SIZE_WORDS = frozenset("xx-small x-small small medium large x-large xx-large xxx-large smaller larger".split())
_EASING_WORDS = frozenset("linear ease ease-in ease-out ease-in-out step-start step-end".split())
_EASING_FUNCTIONS = frozenset({"cubic-bezier", "steps", "linear"})
_ANIMATION_WORDS = GLOBAL_KEYWORDS | frozenset(
    "none auto infinite normal reverse alternate alternate-reverse forwards backwards both running paused".split()
)


def font_parts(value: str) -> Iterator[tuple[str, str]]:
    """Returns pairs of a longhand and its value. Any `var()` must have been expanded."""
    pieces = components(value)
    position = 0
    for index, piece in enumerate(pieces):
        position = value.index(piece, position) + len(piece)
        rest = value[position:].lstrip(SPACE)
        has_line_height = rest.startswith("/") and index + 1 < len(pieces)
        if has_line_height or _is_size(piece):
            yield "font-size", piece
            if has_line_height:
                yield "line-height", pieces[index + 1]
                rest = rest.partition(pieces[index + 1])[2].lstrip(SPACE)
            if rest:
                yield "font-family", rest
            return


def animation_parts(value: str) -> Iterator[tuple[str, str]]:
    """Pairs `duration`, `timing-function` and `name` with their values. A transition's name is its property."""
    for animation in split_list(value):
        seen = set()
        for piece in components(animation):
            role = _role(piece)
            if role and role not in seen:  # the second time is the delay
                seen.add(role)
                yield role, piece


def _is_size(piece: str) -> bool:
    kind, word = _token(piece)
    if kind == "dimension":
        return word not in ("deg", "grad", "rad", "turn")  # an angle belongs to `oblique`
    return kind in ("percentage", "function") or piece == "0" or word in _SIZE_WORDS


def _role(piece: str) -> str | None:
    kind, word = _token(piece)
    if kind == "dimension" or word == "calc":
        return "duration"
    if word in (_EASING_FUNCTIONS if kind == "function" else _EASING_WORDS):
        return "timing-function"
    return "name" if kind == "string" or (kind == "ident" and word not in _ANIMATION_WORDS) else None


def _token(piece: str) -> tuple[str, str]:
    """Returns the kind of a part's first token, and its name or unit in lower case."""
    token = _TOKEN.match(piece)
    return (token.lastgroup, unescaped(token[token.lastgroup]).lower()) if token and token.lastgroup else ("", "")
