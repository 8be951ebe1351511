"""Describes the colour spaces that files state by numbers, and not by a profile, as Chromium understands them."""

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import exp

Primaries = tuple[float, ...]
"""The x and y of red, green, blue and white."""
Curve = Callable[[float], float]
"""Turns a level from 0 to 1 into an amount of light."""
Matrix = Sequence[Sequence[float]]

_D65, _ILLUMINANT_C = (0.3127, 0.329), (0.31, 0.316)
_P3, _SMPTE_170 = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06), (0.63, 0.34, 0.31, 0.595, 0.155, 0.07)
SRGB_PRIMARIES = (0.64, 0.33, 0.3, 0.6, 0.15, 0.06, *_D65)
BT2020_PRIMARIES = (0.708, 0.292, 0.17, 0.797, 0.131, 0.046, *_D65)
_D50_XYZ = (0.9642, 1.0, 0.8249)
_BRADFORD = ((0.8951, 0.2664, -0.1614), (-0.7502, 1.7135, 0.0367), (0.0389, -0.0685, 1.0296))
_DEFAULT_PEAK_NITS = 1000


def srgb_light(level: float) -> float:
    return level / 12.92 if level <= 0.04045 else float(((level + 0.055) / 1.055) ** 2.4)


def pq_light(level: float) -> float:
    """Returns nits, by the perceptual quantizer of ITU-R BT.2100."""
    power = level ** (32 / 2523)
    return float(10_000 * (max(power - 107 / 128, 0) / (2413 / 128 - 299 / 16 * power)) ** (8192 / 1305))


def hlg_light(level: float) -> float:
    """Returns the light of the scene from 0 to 1, by the hybrid log-gamma of ITU-R BT.2100."""
    return level**2 / 3 if level <= 0.5 else (exp((level - 0.55991073) / 0.17883277) + 0.28466892) / 12


def _smpte_240_light(level: float) -> float:
    return level / 4 if level < 0.0913 else float(((level + 0.1115) / 1.1115) ** (1 / 0.45))


@dataclass(frozen=True, slots=True)
class _Power:
    exponent: float
    scale: float = 1

    def __call__(self, level: float) -> float:
        return float(self.scale * level**self.exponent)


@dataclass(frozen=True, slots=True)
class ColorSpace:
    primaries: Primaries
    light: Curve
    peak_nits: float = _DEFAULT_PEAK_NITS
    """The brightest light in an HDR image."""

    @property
    def is_hdr(self) -> bool:
        return self.light in (pq_light, hlg_light)


Statement = ColorSpace | bytes
"""A colour space, or an ICC profile."""

SRGB = ColorSpace(SRGB_PRIMARIES, srgb_light)
ADOBE_RGB = ColorSpace((0.64, 0.33, 0.21, 0.71, 0.15, 0.06, *_D65), _Power(563 / 256))

# The keys are the code points of ITU-T H.273.
_CODED_PRIMARIES: dict[int, Primaries] = {
    1: SRGB_PRIMARIES,
    4: (0.67, 0.33, 0.21, 0.71, 0.14, 0.08, *_ILLUMINANT_C),
    5: (0.64, 0.33, 0.29, 0.6, 0.15, 0.06, *_D65),
    6: (*_SMPTE_170, *_D65),
    7: (*_SMPTE_170, *_D65),
    8: (0.681, 0.319, 0.243, 0.692, 0.145, 0.049, *_ILLUMINANT_C),
    9: BT2020_PRIMARIES,
    10: (1, 0, 0, 1, 0, 0, 1 / 3, 1 / 3),
    11: (*_P3, 0.314, 0.351),
    12: (*_P3, *_D65),
    22: (0.63, 0.34, 0.295, 0.605, 0.155, 0.077, *_D65),
}
_CODED_CURVES: dict[int, Curve] = {
    **dict.fromkeys((1, 6, 11, 14, 15), _Power(2.4)),
    4: _Power(2.2),
    5: _Power(2.8),
    7: _smpte_240_light,
    8: _Power(1),
    13: srgb_light,
    16: pq_light,
    17: _Power(2.6, 52.37 / 48),
    18: hlg_light,
}


def from_codes(primaries: int, transfer: int, peak_nits: float = 0) -> ColorSpace | None:
    if primaries not in _CODED_PRIMARIES or transfer not in _CODED_CURVES:
        return None
    return ColorSpace(_CODED_PRIMARIES[primaries], _CODED_CURVES[transfer], peak_nits or _DEFAULT_PEAK_NITS)


def from_gamma(exponent: float, primaries: Primaries | None = None) -> ColorSpace | None:
    """A gamma within 5% of 2.2 that stands alone is taken to mean sRGB. Impossible primaries state nothing."""
    if primaries is None:
        return SRGB if 0.95 < 2.2 / exponent < 1.05 else ColorSpace(SRGB_PRIMARIES, _Power(exponent))
    try:
        is_possible = max(primaries) <= 1 and all(abs(number) < 100 for row in to_xyz(primaries) for number in row)
    except ZeroDivisionError:
        return None
    return ColorSpace(primaries, _Power(exponent)) if is_possible else None


def coded_in_profile(profile: bytes) -> ColorSpace | None:
    """Returns what a profile's `cicp` tag states. Only so can a profile say that it is HDR."""
    tag_count = min(int.from_bytes(profile[128:132]), (len(profile) - 132) // 12)
    for name, start, _ in struct.iter_unpack(">4sII", profile[132 : 132 + 12 * max(tag_count, 0)]):
        if name == b"cicp" and profile[start + 10 : start + 12] == b"\0\1":  # RGB, in the full range
            return from_codes(profile[start + 8], profile[start + 9])
    return None


def as_profile(space: ColorSpace) -> bytes:
    """Writes the least ICC profile that describes a space which is not HDR."""
    levels = [round(65535 * min(1, space.light(level / 255))) for level in range(256)]
    tags = dict.fromkeys((b"rTRC", b"gTRC", b"bTRC"), struct.pack(">4s4xI256H", b"curv", len(levels), *levels))
    for name, color in zip((b"rXYZ", b"gXYZ", b"bXYZ"), zip(*to_xyz(space.primaries), strict=True), strict=True):
        tags[name] = struct.pack(">4s4x3i", b"XYZ ", *(round(65536 * number) for number in color))
    table, size = b"", 132 + 12 * len(tags)
    for name, data in tags.items():
        table += struct.pack(">4sII", name, size, len(data))
        size += len(data)
    header = struct.pack(">I4xI12s12x4s88xI", size, 0x02100000, b"mntrRGB XYZ ", b"acsp", len(tags))
    return header + table + b"".join(tags.values())


def to_xyz(primaries: Primaries) -> Matrix:
    """Returns the matrix from amounts of red, green and blue light to XYZ, adapted to the white of ICC profiles."""
    *colors, white = ((x, y, 1 - x - y) for x, y in zip(primaries[::2], primaries[1::2], strict=True))
    white_xyz = [number / white[1] for number in white]
    unscaled = list(zip(*colors, strict=True))
    own_xyz = _product(unscaled, _diagonal(_apply(_inverse(unscaled), white_xyz)))
    cones = zip(_apply(_BRADFORD, _D50_XYZ), _apply(_BRADFORD, white_xyz), strict=True)
    adaptation = _product(_diagonal([wanted / own for wanted, own in cones]), _BRADFORD)
    return _product(_inverse(_BRADFORD), _product(adaptation, own_xyz))


def between(source: Primaries, target: Primaries) -> Matrix:
    return _product(_inverse(to_xyz(target)), to_xyz(source))


def _apply(matrix: Matrix, vector: Sequence[float]) -> list[float]:
    return [sum(weight * number for weight, number in zip(row, vector, strict=True)) for row in matrix]


def _product(left: Matrix, right: Matrix) -> Matrix:
    return [_apply(list(zip(*right, strict=True)), row) for row in left]


def _diagonal(numbers: Sequence[float]) -> Matrix:
    return [[number * (row == column) for column in range(3)] for row, number in enumerate(numbers)]


def _inverse(matrix: Matrix) -> Matrix:
    def cofactor(row: int, column: int) -> float:
        upper, lower = matrix[row - 2], matrix[row - 1]
        return upper[column - 2] * lower[column - 1] - upper[column - 1] * lower[column - 2]

    determinant = sum(matrix[0][column] * cofactor(0, column) for column in range(3))
    return [[cofactor(column, row) / determinant for column in range(3)] for row in range(3)]
