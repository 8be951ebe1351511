"""Converts any image's pixels to 8-bit sRGB, which is what a WebP without a profile is taken to be."""

from functools import lru_cache
from io import BytesIO
from itertools import product
from typing import TYPE_CHECKING

from PIL import Image

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

_PROBE = bytes(level for color in product((0, 20, 90, 160, 235, 255), repeat=3) for level in color)
_UNSEEN_DIFFERENCE = 1


def resizable(image: Image.Image) -> Image.Image:
    """Returns the image with eight bits a channel, in its own colour space, and with alpha only if it is used."""
    if image.mode.startswith(("I", "F")):
        image = _eight_bit_grey(image)
    base = "CMYK" if image.mode == "CMYK" else "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        image = _in_mode(image, f"{base}A")
        if image.getchannel("A").getextrema()[0] != 255:
            return image
    return _in_mode(image, base)


def in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    has_alpha = image.mode.endswith("A")
    base = image.mode.removesuffix("A")
    if not profile or not (transform := _transform(profile, base)):
        return _in_mode(image, "RGBA" if has_alpha else "RGB")
    converted = transform.apply(_in_mode(image, base))
    if has_alpha:
        converted.putalpha(image.getchannel("A"))
    return converted


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    return image if image.mode == mode else image.convert(mode)  # `convert` would copy


def _eight_bit_grey(image: Image.Image) -> Image.Image:
    """Scales deep greys to eight bits. `convert` alone would clip, and turn nearly all of the image white."""
    white = 1.0 if image.mode == "F" else 65535
    wide = image if image.mode == "F" else image.convert("I")
    grey = wide.point(lambda level: level * (255 / white) + 0.5).convert("L")
    if isinstance(clear := image.info.get("transparency"), int):
        grey.putalpha(wide.point([255 * (level != clear) for level in range(65536)], "L"))
    return grey


@lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    """Returns the transform to sRGB, or None if none is needed. As in a browser, an unusable profile is ignored."""
    from PIL import ImageCms

    try:
        transform = ImageCms.buildTransform(BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None
    if mode == "RGB":  # most profiles are one of sRGB's many editions
        probe = transform.apply(Image.frombytes("RGB", (len(_PROBE) // 3, 1), _PROBE)).tobytes()
        if all(abs(before - after) <= _UNSEEN_DIFFERENCE for before, after in zip(_PROBE, probe, strict=True)):
            return None
    return transform
