"""Converts between the colour spaces of CSS Color 4. The constants are the specification's."""

from collections.abc import Callable
from functools import cache
from math import atan2, cbrt, copysign, cos, degrees, hypot, radians, sin
from typing import NamedTuple

Vector = tuple[float, float, float]
_Matrix = tuple[Vector, Vector, Vector]
_Step = Callable[[Vector], Vector]


class Space(NamedTuple):
    base: str
    """The space that it is defined by. All lead to `xyz-d65`."""
    to_base: _Step
    from_base: _Step


def convert(channels: Vector, source: str, target: str) -> Vector:
    for step in _route(source, target):
        channels = step(channels)
    return channels


@cache
def _route(source: str, target: str) -> list[_Step]:
    up, down = _lineage(source), _lineage(target)
    return [SPACES[name].to_base for name in up if name not in down] + [
        SPACES[name].from_base for name in reversed(down) if name not in up
    ]


def _lineage(name: str) -> list[str]:
    return [name, *_lineage(SPACES[name].base)] if name in SPACES else []


def _times(matrix: _Matrix) -> _Step:
    (a, b, c), (d, e, f), (g, h, i) = matrix

    def multiply(vector: Vector) -> Vector:
        x, y, z = vector
        return a * x + b * y + c * z, d * x + e * y + f * z, g * x + h * y + i * z

    return multiply


def _inverse(matrix: _Matrix) -> _Matrix:
    (a, b, c), (d, e, f), (g, h, i) = matrix
    scale = 1 / (a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g))
    return (
        ((e * i - f * h) * scale, (c * h - b * i) * scale, (b * f - c * e) * scale),
        ((f * g - d * i) * scale, (a * i - c * g) * scale, (c * d - a * f) * scale),
        ((d * h - e * g) * scale, (b * g - a * h) * scale, (a * e - b * d) * scale),
    )


def _linear(base: str, *matrix: Vector) -> Space:
    rows = (matrix[0], matrix[1], matrix[2])
    return Space(base, _times(rows), _times(_inverse(rows)))


def _curved(base: str, gamma: float, offset: float = 0, knee: float = 0, slope: float = 1) -> Space:
    """Makes a transfer function: a straight line of `slope` up to the `knee`, then a power."""

    def decode(value: float) -> float:
        return value / slope if abs(value) <= knee else copysign(((abs(value) + offset) / (1 + offset)) ** gamma, value)

    def encode(value: float) -> float:
        if abs(value) * slope <= knee:
            return value * slope
        return copysign((1 + offset) * abs(value) ** (1 / gamma) - offset, value)

    return Space(
        base,
        lambda rgb: (decode(rgb[0]), decode(rgb[1]), decode(rgb[2])),
        lambda rgb: (encode(rgb[0]), encode(rgb[1]), encode(rgb[2])),
    )


def _cubes(roots: Vector) -> Vector:
    long, medium, short = roots
    return long**3, medium**3, short**3


def _cube_roots(cones: Vector) -> Vector:
    long, medium, short = cones
    return cbrt(long), cbrt(medium), cbrt(short)


def _from_polar(lch: Vector) -> Vector:
    lightness, chroma, hue = lch
    return lightness, chroma * cos(radians(hue)), chroma * sin(radians(hue))


def _to_polar(lab: Vector) -> Vector:
    lightness, a, b = lab
    return lightness, hypot(a, b), degrees(atan2(b, a)) % 360


def _hsl_to_srgb(hsl: Vector) -> Vector:
    hue, saturation, lightness = hsl[0] / 30, hsl[1] / 100, hsl[2] / 100
    reach = saturation * min(lightness, 1 - lightness)

    red, green, blue = [
        lightness - reach * (-1 if sector <= 2 or sector >= 10 else min(sector - 3, 9 - sector, 1))
        for sector in (hue % 12, (hue + 8) % 12, (hue + 4) % 12)
    ]
    return red, green, blue


def _hue(rgb: Vector) -> float:
    red, green, blue = rgb
    high, spread = max(rgb), max(rgb) - min(rgb)
    if spread < 1e-9:
        return 0
    if high == red:
        return 60 * (green - blue) / spread % 360
    return 60 * ((blue - red) / spread + 2 if high == green else (red - green) / spread + 4)


def _srgb_to_hsl(rgb: Vector) -> Vector:
    lightness = (max(rgb) + min(rgb)) / 2
    room = min(lightness, 1 - lightness)
    saturation = (max(rgb) - lightness) / room if abs(room) > 1e-9 else 0
    # Far outside sRGB the saturation turns negative, which is the opposite hue.
    return (_hue(rgb) + 180 * (saturation < 0)) % 360, abs(saturation) * 100, lightness * 100


def _hwb_to_srgb(hwb: Vector) -> Vector:
    white, black = hwb[1] / 100, hwb[2] / 100
    if white + black >= 1:
        grey = white / (white + black)
        return grey, grey, grey
    red, green, blue = (pure * (1 - white - black) + white for pure in _hsl_to_srgb((hwb[0], 100, 50)))
    return red, green, blue


def _srgb_to_hwb(rgb: Vector) -> Vector:
    return _hue(rgb), min(rgb) * 100, (1 - max(rgb)) * 100


_D50_X, _D50_Z = 0.3457 / 0.3585, (1 - 0.3457 - 0.3585) / 0.3585
_LAB_KNEE, _LAB_SLOPE = 216 / 24389, 24389 / 27


def _lab_to_xyz(lab: Vector) -> Vector:
    middle = (lab[0] + 16) / 116
    roots = (middle + lab[1] / 500, middle, middle - lab[2] / 200)
    x, y, z = (root**3 if root**3 > _LAB_KNEE else (116 * root - 16) / _LAB_SLOPE for root in roots)
    return x * _D50_X, y, z * _D50_Z


def _lab_root(share: float) -> float:
    return cbrt(share) if share > _LAB_KNEE else (_LAB_SLOPE * share + 16) / 116


def _xyz_to_lab(xyz: Vector) -> Vector:
    x, y, z = _lab_root(xyz[0] / _D50_X), _lab_root(xyz[1]), _lab_root(xyz[2] / _D50_Z)
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


# fmt: off
SPACES = {
    "srgb-linear": _linear("xyz-d65",
        (0.4123907992659595, 0.3575843393838780, 0.1804807884018343),
        (0.2126390058715104, 0.7151686787677559, 0.0721923153607337),
        (0.0193308187155918, 0.1191947797946260, 0.9505321522496606)),
    "display-p3-linear": _linear("xyz-d65",
        (0.4865709486482163, 0.2656676931690929, 0.1982172852343625),
        (0.2289745640697488, 0.6917385218365062, 0.0792869140937450),
        (0.0, 0.0451133818589026, 1.0439443689009757)),
    "a98-rgb-linear": _linear("xyz-d65",
        (0.5766690429101308, 0.1855582379065463, 0.1882286462349947),
        (0.2973449752505362, 0.6273635662554660, 0.0752914584939979),
        (0.0270313613864124, 0.0706888525358271, 0.9913375368376389)),
    "rec2020-linear": _linear("xyz-d65",
        (0.6369580483012913, 0.1446169035862084, 0.1688809751641721),
        (0.2627002120112670, 0.6779980715188710, 0.0593017164698619),
        (0.0, 0.0280726930490875, 1.0609850577107909)),
    "prophoto-rgb-linear": _linear("xyz-d50",
        (0.7977666449006423, 0.1351812974005331, 0.0313477341283922),
        (0.2880748288194013, 0.7118352342418730, 0.0000899369387256),
        (0.0, 0.0, 0.8251046025104602)),
    "xyz-d50": _linear("xyz-d65",
        (0.9554734214880750, -0.0230984549487647, 0.0632592432005707),
        (-0.0283697093338637, 1.0099953980813041, 0.0210414411919173),
        (0.0123140148644820, -0.0205076492988990, 1.3303659262421240)),
    "cones": _linear("xyz-d65",
        (1.2268798758459243, -0.5578149944602171, 0.2813910456659647),
        (-0.0405757452148008, 1.1122868032803170, -0.0717110580655164),
        (-0.0763729366746601, -0.4214933324022432, 1.5869240198367816)),
    "cone-roots": Space("cones", _cubes, _cube_roots),
    "oklab": _linear("cone-roots",
        (1.0, 0.3963377773761749, 0.2158037573099136),
        (1.0, -0.1055613458156586, -0.0638541728258133),
        (1.0, -0.0894841775298119, -1.2914855480194092)),
    "srgb": _curved("srgb-linear", 2.4, offset=0.055, knee=0.04045, slope=12.92),
    "display-p3": _curved("display-p3-linear", 2.4, offset=0.055, knee=0.04045, slope=12.92),
    "a98-rgb": _curved("a98-rgb-linear", 563 / 256),
    "rec2020": _curved("rec2020-linear", 1 / 0.45, offset=0.099296826809, knee=0.081242858299, slope=4.5),
    "prophoto-rgb": _curved("prophoto-rgb-linear", 1.8, knee=16 / 512, slope=16),
    "hsl": Space("srgb", _hsl_to_srgb, _srgb_to_hsl),
    "hwb": Space("srgb", _hwb_to_srgb, _srgb_to_hwb),
    "lab": Space("xyz-d50", _lab_to_xyz, _xyz_to_lab),
    "lch": Space("lab", _from_polar, _to_polar),
    "oklch": Space("oklab", _from_polar, _to_polar),
}
# fmt: on
