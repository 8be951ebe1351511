"""Orders colours in a palette, and finds those that the eye cannot tell apart."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable
from math import cos, dist, floor, hypot, log1p, radians, sin

from sitegauge.page.color.spaces import Vector, convert

# The OKLCH hue at which each family starts. Red starts last and runs on through 0 to 40.
_FAMILIES = {"orange": 40, "yellow": 80, "green": 115, "teal": 175, "blue": 220, "purple": 285, "pink": 335}
_RED_STARTS = 10
_FAMILY_STARTS = list(_FAMILIES.values())
FAMILY_ORDER = ("red", *_FAMILIES, "grey")
_PINK, _GREY = FAMILY_ORDER.index("pink"), FAMILY_ORDER.index("grey")
_LINEAR = [convert((byte / 255, 0, 0), "srgb", "srgb-linear")[0] for byte in range(256)]

JUST_NOTICEABLE = 1.0
"""The least distance that the eye sees in DIN99o, a space that matches small differences as CIEDE2000 does."""
# Colours are filed in cells twice that wide, so all that look like one lie in two cells along each axis.
_CELL = 2 * JUST_NOTICEABLE
_ROW, _PLANE = 1 << 8, 1 << 16
_EIGHT_CELLS = [x + y + z for x in (0, _PLANE) for y in (0, _ROW) for z in (0, 1)]
_TURN_COS, _TURN_SIN = cos(radians(26)), sin(radians(26))


def palette_key(hex_color: str) -> tuple[int, float, float, str]:
    """Sorts into hue families, each from light to dark, with the near-greys last. It starts with the family's index."""
    light, alpha = _linear_light(hex_color)
    lightness, chroma, hue = convert(light, "srgb-linear", "oklch")
    # Near white or black there is little room for chroma, so less of it makes a tint.
    if chroma < 0.01 + 0.075 * min(lightness, 1 - lightness):
        family = _GREY
    else:
        family = bisect(_FAMILY_STARTS, hue) if hue >= _RED_STARTS else _PINK
    return family, -lightness, -alpha, hex_color


def near_duplicates(hex_colors: Iterable[str]) -> list[list[str]]:
    """Finds groups whose members all look like the first. Earlier colours lead, so give the most used first."""
    groups: list[list[str]] = []
    leaders: defaultdict[int, list[tuple[tuple[float, ...], list[str]]]] = defaultdict(list)
    for hex_color in hex_colors:
        point = lightness, e, f, _ = _appearance(hex_color)
        corner = _cell(lightness - JUST_NOTICEABLE, e - JUST_NOTICEABLE, f - JUST_NOTICEABLE)
        nearest, least = None, JUST_NOTICEABLE
        for offset in _EIGHT_CELLS:
            for other, group in leaders.get(corner + offset, ()):
                if (distance := dist(point, other)) < least:
                    nearest, least = group, distance
        if nearest:
            nearest.append(hex_color)
        else:
            groups.append([hex_color])
            leaders[_cell(lightness, e, f)].append((point, groups[-1]))
    return [group for group in groups if len(group) > 1]


def distance_between(one: str, other: str) -> float:
    """Returns how different two hex colours look, in units of `JUST_NOTICEABLE`."""
    return dist(_appearance(one), _appearance(other))


def _cell(x: float, y: float, z: float) -> int:
    return floor(x / _CELL) * _PLANE + floor(y / _CELL) * _ROW + floor(z / _CELL)


def _linear_light(hex_color: str) -> tuple[Vector, float]:
    red, green, blue, alpha = bytes.fromhex(hex_color[1:].ljust(8, "f"))
    return (_LINEAR[red], _LINEAR[green], _LINEAR[blue]), alpha / 255


def _appearance(hex_color: str) -> tuple[float, float, float, float]:
    """Returns DIN99o coordinates, without the last rotation, which changes no distance, and the opacity in percent."""
    light, alpha = _linear_light(hex_color)
    lightness, a, b = convert(light, "srgb-linear", "lab")
    e, f = a * _TURN_COS + b * _TURN_SIN, 0.83 * (b * _TURN_COS - a * _TURN_SIN)
    chroma = hypot(e, f)
    squeeze = log1p(0.075 * chroma) / 0.0435 / chroma if chroma else 0
    return 303.67 * log1p(0.0039 * lightness), e * squeeze, f * squeeze, 100 * alpha
