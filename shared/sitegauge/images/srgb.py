"""Converts any image's pixels to 8-bit sRGB, which is what a WebP without a profile is taken to be."""

from bisect import bisect
from collections.abc import Callable, Iterable
from functools import lru_cache
from io import BytesIO
from itertools import product

from PIL import Image

from sitegauge.images.color_spaces import (
    SRGB_PRIMARIES,
    ColorSpace,
    Statement,
    as_profile,
    coded_in_profile,
    srgb_light,
)

Transform = Callable[[Image.Image], Image.Image]
"""Turns an image without alpha into one in sRGB."""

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


def in_srgb(image: Image.Image, statements: Iterable[Statement | None]) -> Image.Image:
    """Follows the first usable statement of the image's colour space. As in a browser, the others are ignored."""
    has_alpha = image.mode.endswith("A")
    base = image.mode.removesuffix("A")
    transform = next(filter(None, (_transform(statement, base) for statement in statements if statement)), _unchanged)
    if transform is _unchanged:
        return _in_mode(image, "RGBA" if has_alpha else "RGB")
    converted = transform(_in_mode(image, base))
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


def _unchanged(image: Image.Image) -> Image.Image:
    return image


@lru_cache(maxsize=8)
def _transform(statement: Statement, mode: str) -> Transform | None:
    """Returns the transform to sRGB, or None if the statement is damaged or does not fit the mode."""
    if isinstance(statement, ColorSpace):
        transform = None if mode == "CMYK" else _space_transform(statement)
    elif space := coded_in_profile(statement):
        return _transform(space, mode)
    elif mode == "L" and statement[16:20] == b"RGB ":  # a profile for colours also says how light each grey is
        transform = _profile_transform(statement, "RGB")
    else:
        return _profile_transform(statement, mode)
    if transform is None or transform is _unchanged:
        return transform
    return lambda image: transform(_in_mode(image, "RGB"))


def _space_transform(space: ColorSpace) -> Transform | None:
    if space.is_hdr:
        from sitegauge.images.hdr import tone_mapped

        return lambda image: tone_mapped(image, space)
    if any(abs(own - usual) > 0.001 for own, usual in zip(space.primaries, SRGB_PRIMARIES, strict=True)):
        return _profile_transform(as_profile(space), "RGB")
    if space.light is srgb_light:
        return _unchanged
    # Many ordinary PNGs differ from sRGB only in their curve, and a table is much faster than a profile.
    boundaries = [srgb_light((level + 0.5) / 255) for level in range(255)]
    table = [bisect(boundaries, space.light(level / 255)) for level in range(256)]
    return lambda image: image.point(table * 3)


def _profile_transform(profile: bytes, mode: str) -> Transform | None:
    from PIL import ImageCms

    try:
        transform = ImageCms.buildTransform(BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None
    if mode == "RGB":  # most profiles are one of sRGB's many editions
        probe = transform.apply(Image.frombytes("RGB", (len(_PROBE) // 3, 1), _PROBE)).tobytes()
        if all(abs(before - after) <= _UNSEEN_DIFFERENCE for before, after in zip(_PROBE, probe, strict=True)):
            return _unchanged
    return transform.apply
