"""Fits an HDR image into sRGB, as Chromium does for a screen without HDR."""

from math import log2
from typing import Any

from PIL import Image, ImageMath

from sitegauge.images.color_spaces import BT2020_PRIMARIES, SRGB_PRIMARIES, ColorSpace, Matrix, between, hlg_light

Plane = Any
"""One floating-point number for each pixel. Pillow gives it arithmetic, but no public type."""

_WHITE_NITS, _USUAL_PEAK_NITS = 203, 1000
_BT2020_LUMINANCE = (0.2627, 0.678, 0.0593)
_SHOULDER = 0.65
# Each step makes a copy with four bytes a pixel, so large images are worked on in strips.
_STRIP_PIXELS = 65_536


def tone_mapped(image: Image.Image, space: ColorSpace) -> Image.Image:
    light = [space.light(level / 255) for level in range(256)]
    result, rows = Image.new("RGB", image.size), max(1, _STRIP_PIXELS // image.width)
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        red, green, blue = (channel.point(light, "F") for channel in strip.split())
        levels = ImageMath.lambda_eval(lambda math: _srgb_levels(math, space), red=red, green=green, blue=blue)
        result.paste(Image.merge("RGB", levels), (0, top))
    return result


def _srgb_levels(math: dict[str, Any], space: ColorSpace) -> list[Image.Image]:
    """`math` holds the three planes of light, and Pillow's functions on planes."""
    planes = _mixed([math["red"], math["green"], math["blue"]], between(space.primaries, BT2020_PRIMARIES))
    if space.light is hlg_light:  # a screen shows the light of the scene with more contrast
        (luminance,) = _mixed(planes, [_BT2020_LUMINANCE])
        nits = math["max"](luminance, 0.0) ** 0.2 * _USUAL_PEAK_NITS
        planes = [plane * nits for plane in planes]
    brightest = math["max"](math["max"](planes[0], planes[1]), planes[2]) / _WHITE_NITS
    gain = _gain(math, math["max"](brightest, 1.0), space.peak_nits / _WHITE_NITS) / _WHITE_NITS
    planes = _mixed([plane * gain for plane in planes], between(BT2020_PRIMARIES, SRGB_PRIMARIES))
    levels = [
        math["min"](plane * 12.92, math["max"](plane, 0.0031308) ** (1 / 2.4) * 1.055 - 0.055) for plane in planes
    ]
    return [math["convert"](level * 255 + 0.5, "L").im for level in levels]


def _gain(math: dict[str, Any], brightest: Plane, peak: float) -> Plane:
    """Returns the factor for each pixel. `brightest` is at least 1, and like `peak` is a multiple of white.

    Everything up to white is dimmed evenly, to half at most. That makes room for the light between white and the peak,
    which follows a quadratic Bézier curve.
    """
    if peak < 1.01:
        return 1
    white = 1 - 0.5 * min(1, log2(peak) / log2(_USUAL_PEAK_NITS / _WHITE_NITS))
    middle_in, middle_out = 1 - _SHOULDER + _SHOULDER / white, (1 - _SHOULDER) * white + _SHOULDER
    excess = math["min"](brightest, peak) - 1
    half_slope, bend = middle_in - 1, 1 - 2 * middle_in + peak
    along = excess / ((excess * bend + half_slope**2) ** 0.5 + half_slope)
    return (along * (along * (white - 2 * middle_out + 1) + 2 * (middle_out - white)) + white) / brightest


def _mixed(planes: list[Plane], matrix: Matrix) -> list[Plane]:
    return [planes[0] * red + planes[1] * green + planes[2] * blue for red, green, blue in matrix]
