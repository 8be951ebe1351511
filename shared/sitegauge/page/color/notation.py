"""Reads every way of writing a colour in CSS Color 4 and 5."""

import re
from math import inf
from typing import NamedTuple

import tinycss2
from tinycss2.color3 import parse_color as parse_level_3_color

from sitegauge.page.color.calc import Names, quantity, refuse_function
from sitegauge.page.color.color import HUE_INDEX, Color, InvalidColorError, UnknowableColorError
from sitegauge.page.color.mixing import HUE_METHODS, mix
from sitegauge.page.color.tokens import Function, Quantity, Token, split_at_commas, tokenize

KEYWORDS = frozenset(
    """transparent currentcolor accentcolor accentcolortext activetext buttonborder buttonface buttontext canvas
    canvastext field fieldtext graytext highlight highlighttext linktext mark marktext selecteditem selecteditemtext
    visitedtext activeborder activecaption appworkspace background buttonhighlight buttonshadow captiontext
    inactiveborder inactivecaption inactivecaptiontext infobackground infotext menu menutext scrollbar
    threeddarkshadow threedface threedhighlight threedlightshadow threedshadow window windowframe windowtext
    -webkit-focus-ring-color -webkit-link -webkit-activelink""".split()
)
"""Colours by role, not by value: `transparent`, `currentcolor` and the system's."""

HEX_DIGITS = re.compile(r"[0-9a-fA-F]{3}|[0-9a-fA-F]{4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8}")


class _Channel(NamedTuple):
    name: str
    whole: float | None
    """The number that 100% stands for, or None for a hue."""
    low: float = -inf
    high: float = inf


class _Notation(NamedTuple):
    space: str
    channels: tuple[_Channel, ...]
    scale: float = 1
    """The factor between the numbers as they are written and those of the colour space."""


_HUE = _Channel("h", None)
_ALPHA = _Channel("alpha", 1, 0, 1)
_RGB = _Notation("srgb", tuple(_Channel(name, 255, 0, 255) for name in "rgb"), 255)
_HSL = _Notation("hsl", (_HUE, _Channel("s", 100, 0), _Channel("l", 100, 0)))
_NOTATIONS = {
    "rgb": _RGB,
    "rgba": _RGB,
    "hsl": _HSL,
    "hsla": _HSL,
    "hwb": _Notation("hwb", (_HUE, _Channel("w", 100, 0), _Channel("b", 100, 0))),
    "lab": _Notation("lab", (_Channel("l", 100, 0, 100), _Channel("a", 125), _Channel("b", 125))),
    "lch": _Notation("lch", (_Channel("l", 100, 0, 100), _Channel("c", 150, 0), _HUE)),
    "oklab": _Notation("oklab", (_Channel("l", 1, 0, 1), _Channel("a", 0.4), _Channel("b", 0.4))),
    "oklch": _Notation("oklch", (_Channel("l", 1, 0, 1), _Channel("c", 0.4, 0), _HUE)),
}
_PREDEFINED = {
    name: _Notation(name.replace("xyz", "xyz-d65") if name == "xyz" else name, tuple(_Channel(c, 1) for c in channels))
    for channels, names in (
        ("rgb", "srgb srgb-linear display-p3 display-p3-linear a98-rgb prophoto-rgb rec2020"),
        ("xyz", "xyz xyz-d50 xyz-d65"),
    )
    for name in names.split()
}
_MIXING_SPACES = {
    name: notation.space for name, notation in (_PREDEFINED | _NOTATIONS).items() if name not in ("rgb", "rgba", "hsla")
}
FUNCTIONS = frozenset({*_NOTATIONS, "color", "color-mix", "light-dark", "contrast-color", "device-cmyk", "alpha"})


def named_color(name: str) -> Color | None:
    """Looks up a colour by its name, which must be in lower case."""
    if name == "rebeccapurple":  # the one name that Level 4 added
        return Color.from_hex("639")
    rgba = parse_level_3_color(tinycss2.ast.IdentToken(1, 1, name))
    return Color("srgb", tuple(rgba[:3]), rgba[3]) if isinstance(rgba, tuple) else None


def read_color(text: str, *, dark: bool = False) -> Color | str:
    """Returns the colour, or the keyword that it is. `dark` picks the side of `light-dark()`."""
    token = tokenize(text)
    while isinstance(token, Function) and token.name == "light-dark":
        token = _side(token, dark)
    return token if isinstance(token, str) and token in KEYWORDS else _color(token, dark)


def _color(token: Token, dark: bool) -> Color:
    if isinstance(token, Function):
        return _function(token, dark)
    word = _word(token)
    if word[:1] == "#" and HEX_DIGITS.fullmatch(word, 1):
        return Color.from_hex(word[1:])
    if color := named_color(word):
        return color
    raise UnknowableColorError if word in KEYWORDS else InvalidColorError


def _function(function: Function, dark: bool) -> Color:
    name, arguments = function.name, function.arguments
    if name not in FUNCTIONS:
        raise refuse_function(name)
    match name:
        case "light-dark":
            return _color(_side(function, dark), dark)
        case "color-mix":
            return _color_mix(split_at_commas(arguments), dark)
        case "contrast-color":
            return _contrasting(_color(_only(arguments), dark))
        case "device-cmyk":
            return _device_cmyk(arguments)
    if len(arguments) > 1 and arguments[1] == ",":
        return _with_commas(name, arguments)
    return _absolute_or_relative(name, arguments, dark)


def _absolute_or_relative(name: str, arguments: list[Token], dark: bool) -> Color:
    origin = None
    if len(arguments) > 1 and arguments[0] == "from":
        origin, arguments = _color(arguments[1], dark), arguments[2:]
    if name == "alpha":
        return _with_alpha(origin, arguments)
    if name != "color":
        return _with_spaces(_NOTATIONS[name], arguments, origin)
    space = _word(arguments[0]) if arguments else ""
    if space not in _PREDEFINED:
        raise UnknowableColorError if space.startswith("--") else InvalidColorError  # a profile is a file of its own
    return _with_spaces(_PREDEFINED[space], arguments[1:], origin)


def _with_commas(name: str, arguments: list[Token]) -> Color:
    """Reads the older syntax of `rgb()` and `hsl()`, which is stricter about units."""
    notation = _NOTATIONS.get(name)
    if notation is not _RGB and notation is not _HSL:
        raise InvalidColorError
    if len(arguments) not in (5, 7) or arguments[3] != "," or arguments[-2] != ",":
        raise InvalidColorError
    first, second, third, *alpha = [quantity(token, {}) for token in arguments[::2]]
    if not second[1] == third[1] == (first[1] if notation is _RGB else "%"):
        raise InvalidColorError
    channels = tuple(map(_number, (first, second, third), notation.channels))
    if notation is _HSL:
        channels = (channels[0], min(channels[1], 100), min(channels[2], 100))
    opacity = _number(alpha[0], _ALPHA) if alpha else 1.0
    return Color(notation.space, tuple([value / notation.scale for value in channels]), opacity)


def _with_spaces(notation: _Notation, arguments: list[Token], origin: Color | None) -> Color:
    names: dict[str, float | None] = {}
    channels = notation.channels
    if origin:
        origin = origin.converted(notation.space)
        names = {
            each.name: value and value * notation.scale for each, value in zip(channels, origin.channels, strict=True)
        }
        names["alpha"] = origin.alpha
        if notation.space in ("srgb", "hsl", "hwb"):  # made from another colour, these may leave sRGB
            channels = tuple(_Channel(each.name, each.whole) for each in channels)
    if len(arguments) < 3:
        raise InvalidColorError
    values = map(_channel, arguments, channels, (names, names, names))
    scaled = [value and value / notation.scale for value in values]
    return Color(notation.space, tuple(scaled), _alpha(arguments[3:], names))


def _with_alpha(origin: Color | None, arguments: list[Token]) -> Color:
    if origin is None:
        raise InvalidColorError
    return origin._replace(alpha=_alpha(arguments, {"alpha": origin.alpha}))


def _alpha(tokens: list[Token], names: Names) -> float | None:
    """Reads the opacity from what follows the channels: nothing, or `/` and a value."""
    if not tokens:
        return names.get("alpha", 1.0)
    if tokens[0] != "/":
        raise InvalidColorError
    return _channel(_only(tokens[1:]), _ALPHA, names)


def _channel(token: Token, channel: _Channel, names: Names) -> float | None:
    if isinstance(token, str) and (token == "none" or names.get(token, 0) is None):
        return None
    return _number(quantity(token, names), channel)


def _number(given: Quantity, channel: _Channel) -> float:
    (value, unit), (_, whole, low, high) = given, channel
    if unit and unit != ("deg" if whole is None else "%"):
        raise InvalidColorError
    if whole is None:
        return value % 360
    if unit:
        value = value * whole / 100
    return low if value < low else high if value > high else value


def _color_mix(arguments: list[list[Token]], dark: bool) -> Color:
    space, hue_method = "oklab", "shorter"
    match [_word(token) for token in arguments[0]]:
        case ["in", name] if name in _MIXING_SPACES:
            space, arguments = _MIXING_SPACES[name], arguments[1:]
        case ["in", name, method, "hue"] if name in HUE_INDEX and method in HUE_METHODS:
            space, hue_method, arguments = name, method, arguments[1:]
    if not arguments:
        raise InvalidColorError
    return mix([_ingredient(tokens, dark) for tokens in arguments], space, hue_method)


def _ingredient(tokens: list[Token], dark: bool) -> tuple[Color, float | None]:
    """Reads a colour and its percentage, in either order."""
    if len(tokens) != 2:
        return _color(_only(tokens), dark), None
    first = tokens[0]
    starts_with_color = isinstance(first, str) or (isinstance(first, Function) and first.name in FUNCTIONS)
    color, amount = tokens if starts_with_color else tokens[::-1]
    value, unit = quantity(amount, {})
    if unit != "%" or (isinstance(amount, tuple) and not 0 <= value <= 100):
        raise InvalidColorError
    return _color(color, dark), max(0, min(value, 100))


def _contrasting(background: Color) -> Color:
    """Returns black or white, whichever has the higher contrast ratio by WCAG 2."""
    luminance = Color.from_hex(background.swatch().hex[1:]).vector("xyz-d65")[1]
    return Color.from_hex("fff" if 1.05 / (luminance + 0.05) >= (luminance + 0.05) / 0.05 else "000")


def _device_cmyk(arguments: list[Token]) -> Color:
    """Converts CMYK by the specification's formula for when there is no colour profile."""
    if len(arguments) == 7 and all(token == "," for token in arguments[1::2]):
        arguments = arguments[::2]
    if len(arguments) < 4:
        raise InvalidColorError
    *inks, black = (_channel(token, _ALPHA, {}) or 0 for token in arguments[:4])
    return Color("srgb", tuple((1 - ink) * (1 - black) for ink in inks), _alpha(arguments[4:], {}))


def _side(light_dark: Function, dark: bool) -> Token:
    sides = split_at_commas(light_dark.arguments)
    if len(sides) != 2:
        raise InvalidColorError
    return _only(sides[dark])


def _only(tokens: list[Token]) -> Token:
    if len(tokens) != 1:
        raise InvalidColorError
    return tokens[0]


def _word(token: Token) -> str:
    return token if isinstance(token, str) else ""
