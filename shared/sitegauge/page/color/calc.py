"""Reads numbers, percentages and angles from tokens, with the mathematical functions of CSS Values 4."""

import math
from collections.abc import Callable, Mapping

from sitegauge.page.color.color import InvalidColorError, UnknowableColorError
from sitegauge.page.color.tokens import Function, Quantity, Token, split_at_commas

Names = Mapping[str, float | None]
"""The channels of the colour that a relative colour starts from."""

_UNITS = {
    "": (1, ""),
    "%": (1, "%"),
    "deg": (1, "deg"),
    "grad": (0.9, "deg"),
    "rad": (180 / math.pi, "deg"),
    "turn": (360, "deg"),
    "px": (1, "px"),
    "in": (96, "px"),
    "cm": (96 / 2.54, "px"),
    "mm": (96 / 25.4, "px"),
    "pt": (4 / 3, "px"),
    "s": (1, "s"),
    "ms": (0.001, "s"),
}
_CONSTANTS = {"pi": math.pi, "e": math.e, "infinity": math.inf, "-infinity": -math.inf, "nan": math.nan}
_KNOWN_TO_THE_ELEMENT = {"var", "env", "attr", "if", "sibling-index", "sibling-count", "random", "progress"}
_ROUNDINGS: dict[str, Callable[[float], float]] = {
    "nearest": lambda steps: math.floor(steps + 0.5),
    "up": math.ceil,
    "down": math.floor,
    "to-zero": math.trunc,
}
# Each with the unit of its result; None for that of its arguments.
_FUNCTIONS: dict[str, tuple[Callable[..., float], str | None]] = {
    "calc": (lambda value: value, None),
    "min": (lambda *values: min(values), None),
    "max": (lambda *values: max(values), None),
    "clamp": (lambda low, value, high: max(low, min(value, high)), None),
    "abs": (abs, None),
    "mod": (lambda value, step: value % step, None),
    "rem": (math.fmod, None),
    "hypot": (math.hypot, None),
    "sign": (lambda value: (value > 0) - (value < 0), ""),
    "pow": (math.pow, ""),
    "sqrt": (math.sqrt, ""),
    "exp": (math.exp, ""),
    "log": (lambda value, base=math.e: math.log(value, base) if value else -math.inf, ""),
    "sin": (math.sin, ""),
    "cos": (math.cos, ""),
    "tan": (math.tan, ""),
    "asin": (lambda value: math.degrees(math.asin(value)), "deg"),
    "acos": (lambda value: math.degrees(math.acos(value)), "deg"),
    "atan": (lambda value: math.degrees(math.atan(value)), "deg"),
    "atan2": (lambda y, x: math.degrees(math.atan2(y, x)), "deg"),
}
_LARGEST = 1e30
"""What infinity becomes, so that the conversions after it stay finite."""


def quantity(token: Token, names: Names) -> Quantity:
    """Reads the value of a whole channel, which is always finite. Its unit is none, `%`, `deg`, `px` or `s`."""
    if isinstance(token, tuple):
        if token[1] in ("", "%", "deg") and abs(token[0]) < _LARGEST:
            return token
    elif not (token in names if isinstance(token, str) else token.name):
        raise InvalidColorError
    value, unit = _term(token, names)
    return 0 if math.isnan(value) else max(-_LARGEST, min(value, _LARGEST)), unit


def refuse_function(name: str) -> Exception:
    return UnknowableColorError() if name in _KNOWN_TO_THE_ELEMENT or name.startswith("--") else InvalidColorError()


def _term(token: Token, names: Names) -> Quantity:
    if isinstance(token, tuple):
        if token[1] not in _UNITS:
            raise UnknowableColorError  # such as `sign(1em - 10px)`
        scale, unit = _UNITS[token[1]]
        return token[0] * scale, unit
    if isinstance(token, Function):
        return _call(token.name or "calc", split_at_commas(token.arguments), names)
    if token in names:
        return names[token] or 0, ""
    if token in _CONSTANTS:
        return _CONSTANTS[token], ""
    raise InvalidColorError


def _sum(tokens: list[Token], names: Names) -> Quantity:
    if len(tokens) % 2 == 0:
        raise InvalidColorError
    terms = [_term(tokens[0], names)]
    for operator, token in zip(tokens[1::2], tokens[2::2], strict=True):
        value, unit = _term(token, names)
        if operator == "+" or operator == "-":
            terms.append((value if operator == "+" else -value, unit))
        else:
            terms[-1] = _product(terms[-1], operator, (value, unit))
    return sum(value for value, _ in terms), _shared_unit(terms)


def _product(first: Quantity, operator: Token, second: Quantity) -> Quantity:
    (left, left_unit), (right, right_unit) = first, second
    if operator == "*" and not (left_unit and right_unit):
        return left * right, left_unit or right_unit
    if operator == "/" and right_unit in ("", left_unit):
        return left / right if right else left * math.copysign(math.inf, right), "" if right_unit else left_unit
    raise InvalidColorError


def _call(name: str, arguments: list[list[Token]], names: Names) -> Quantity:
    if name == "round":
        function, result_unit = _rounding(arguments), None
    elif name in _FUNCTIONS:
        function, result_unit = _FUNCTIONS[name]
    else:
        raise refuse_function(name)
    if name == "clamp" and len(arguments) == 3 and "none" in (_word(arguments[0]), _word(arguments[2])):
        bounded = [argument for argument in arguments if _word(argument) != "none"]
        return _call("min" if _word(arguments[0]) == "none" else "max", bounded, names)
    quantities = [_sum(argument, names) for argument in arguments]
    unit, values = _shared_unit(quantities), [value for value, _ in quantities]
    if name in ("sin", "cos", "tan") and unit == "deg":
        unit, values = "", [math.radians(value % 360) for value in values]
    if unit and result_unit is not None and name not in ("sign", "atan2"):
        raise InvalidColorError
    try:
        value = function(*values)
    except TypeError:  # the wrong number of arguments
        raise InvalidColorError from None
    except OverflowError:
        value = math.inf
    except (ValueError, ZeroDivisionError):
        value = math.nan
    return value, unit if result_unit is None else result_unit


def _rounding(arguments: list[list[Token]]) -> Callable[..., float]:
    """Takes the strategy, if there is one, off the arguments."""
    to_whole = _ROUNDINGS[_word(arguments.pop(0)) if _word(arguments[0]) in _ROUNDINGS else "nearest"]
    return lambda value, step=1: to_whole(value / abs(step)) * abs(step)


def _word(tokens: list[Token]) -> str:
    return tokens[0] if len(tokens) == 1 and isinstance(tokens[0], str) else ""


def _shared_unit(quantities: list[Quantity]) -> str:
    units = {unit for _, unit in quantities}
    if len(units) != 1:
        raise InvalidColorError
    return units.pop()
