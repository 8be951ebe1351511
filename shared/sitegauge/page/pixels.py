"""Finds the colours that cover an image."""

from dataclasses import dataclass
from typing import cast

from PIL import Image

Rgb = tuple[int, int, int]

_STRIDE = 2.9  # not a whole number, so that no regular pattern is sampled in step
_MIN_SHARE = 0.004
_MAX_EXACT = 24
_BLENDED = 8


@dataclass(frozen=True, slots=True)
class Coverage:
    """One colour, and the share of the image that it covers."""

    rgb: Rgb
    share: float
    exact: bool
    """Whether pixels have just this colour. If not, it is the mean of many similar ones, as in a photograph."""


def covering_colors(image: Image.Image) -> list[Coverage]:
    """Returns the colours by area, largest first. Flat ones stay exact, since pixels are sampled and never blended."""
    size = (max(1, round(image.width / _STRIDE)), max(1, round(image.height / _STRIDE)))
    sample = image.resize(size, Image.Resampling.NEAREST).convert("RGB")
    pixels = size[0] * size[1]
    counted = _count_colors(sample)
    flat = sorted((entry for entry in counted if entry[0] >= pixels * _MIN_SHARE), reverse=True)[:_MAX_EXACT]
    kept = {rgb for _, rgb in flat}
    rest = b"".join([bytes(rgb) * count for count, rgb in counted if rgb not in kept])
    colors = {rgb: Coverage(rgb, count / pixels, exact=True) for count, rgb in flat}
    for count, rgb in _blend(rest):
        if rgb in colors:
            colors[rgb] = Coverage(rgb, colors[rgb].share + count / pixels, exact=True)
        elif count >= pixels * _MIN_SHARE:
            colors[rgb] = Coverage(rgb, count / pixels, exact=False)
    return sorted(colors.values(), key=lambda color: (-color.share, color.rgb))


def _blend(rgb_bytes: bytes) -> list[tuple[int, Rgb]]:
    if not rgb_bytes:
        return []
    strip = Image.frombytes("RGB", (len(rgb_bytes) // 3, 1), rgb_bytes)
    # Dropping the two lowest bits leaves the quantiser far fewer distinct colours, and no eye sees it.
    coarse = strip.point(lambda level: level & 0xFC | level >> 6)
    return _count_colors(coarse.quantize(_BLENDED, Image.Quantize.MEDIANCUT).convert("RGB"))


def _count_colors(image: Image.Image) -> list[tuple[int, Rgb]]:
    return cast("list[tuple[int, Rgb]]", image.getcolors(image.width * image.height))
