"""Converts an image to a WebP that is upright, cropped, resized, in sRGB, and without metadata."""

from collections.abc import Iterator
from io import BytesIO
from math import ceil, floor
from typing import Any

from PIL import Image, ImageFile, WebPImagePlugin  # noqa: F401 - or saving would import every plugin

from sitegauge.images.conversion import Conversion, Webp
from sitegauge.images.decoding import MAX_PIXELS, format_of, opened, refuse_pixel_bomb
from sitegauge.images.formats.source import Source
from sitegauge.images.geometry import Box, Framing, frame
from sitegauge.images.srgb import in_srgb, resizable
from sitegauge.model.failure import ErrorCode, Failure

MAX_FRAMES = 5000
MAX_ANIMATION_PIXELS = 1_000_000_000

# libwebp's default of 4 takes about twice as long to save some 3% of the bytes. Method 0 can double a file.
_METHOD = 2
# Cheap averaging stops at this multiple of the size, and the bicubic filter does the rest.
_REDUCING_GAP = 1.5
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_ON_ITS_SIDE = (5, 6, 7, 8)
_ANIMATED_FORMATS = ("GIF", "PNG", "WEBP", "AVIF")  # further images in a JPEG or TIFF are previews or pages
_BROWSERS_SHORTEST_MS, _BROWSERS_DEFAULT_MS = 10, 100


def to_webp(content: bytes, conversion: Conversion) -> Webp:
    format_ = format_of(content)
    with opened(content, format_) as (image, source):
        if format_ in _ANIMATED_FORMATS and getattr(image, "is_animated", False):
            frames, options = _animation(image, source, conversion)
        else:
            frames, options = [_still(image, source, conversion)], {}
    first, encoded = frames[0], BytesIO()
    try:
        first.save(encoded, "WEBP", quality=conversion.quality, method=_METHOD, append_images=frames[1:], **options)
    except (ValueError, RuntimeError) as error:
        raise Failure(ErrorCode.TOO_LARGE, f"WebP cannot hold the image ({error}). Give a smaller size") from None
    if len(frames) > 1 and any(picture.mode == "RGBA" for picture in frames):
        _declare_alpha(encoded)
    return Webp(encoded.getvalue(), first.width, first.height, len(frames), format_, len(content))


def _still(image: ImageFile.ImageFile, source: Source, conversion: Conversion) -> Image.Image:
    if image.format == "TIFF":
        image.load()  # which turns it upright
    is_turned = source.orientation in _ON_ITS_SIDE
    framing = frame(image.size[::-1] if is_turned else image.size, conversion)
    shrunk = _decode_smaller(image, framing.reduction)
    image.load()
    left, top, right, bottom = (edge / shrunk for edge in framing.box)
    return _picture(_upright(image, source), Framing((left, top, right, bottom), framing.size), source)


def _decode_smaller(image: ImageFile.ImageFile, factor: float) -> float:
    """Has a JPEG decoded at a half, a quarter or an eighth of its size if that is enough, and returns the divisor."""
    width = image.width
    drafted = image.draft(None, (ceil(image.width / factor), ceil(image.height / factor))) if factor >= 2 else None
    return width / drafted[1][2] if drafted else 1


def _upright(image: Image.Image, source: Source) -> Image.Image:
    return image.transpose(_TURNS[source.orientation]) if source.orientation in _TURNS else image


def _picture(image: Image.Image, framing: Framing, source: Source) -> Image.Image:
    """Crops and then resizes one picture. The other way round, the filter would mix in what lies outside the crop."""
    left, top, right, bottom = framing.box
    whole = floor(left), floor(top), min(image.width, ceil(right)), min(image.height, ceil(bottom))
    picture = resizable(image if whole == (0, 0, *image.size) else image.crop(whole))
    if picture.size == (2 * framing.size[0], 2 * framing.size[1]):
        picture = picture.reduce(2)  # as for every thumbnail: each pixel is the mean of exactly four
    elif picture.size != framing.size:
        box: Box = left - whole[0], top - whole[1], min(right, whole[2]) - whole[0], min(bottom, whole[3]) - whole[1]
        picture = picture.resize(framing.size, Image.Resampling.BICUBIC, box, _REDUCING_GAP)
    picture = in_srgb(picture, source.color)
    return picture.copy() if picture is image and getattr(image, "n_frames", 1) > 1 else picture


def _animation(
    image: ImageFile.ImageFile, source: Source, conversion: Conversion
) -> tuple[list[Image.Image], dict[str, Any]]:
    count: int = getattr(image, "n_frames", 1)
    plays = _plays(image)
    framing = frame(_upright(image, source).size, conversion)
    _refuse_long_animation(count, image, framing)
    frames, durations = [], []
    for _ in _each_frame(image, count):
        frames.append(_picture(_upright(image, source), framing, source))
        duration = image.info.get("duration", 0)
        durations.append(duration if duration > _BROWSERS_SHORTEST_MS else _BROWSERS_DEFAULT_MS)
    # With kmax 0 no frame is encoded a second time as a key frame, which only seeking would need.
    return frames, {"save_all": True, "duration": durations, "loop": plays, "background": (0, 0, 0, 0), "kmax": 0}


def _declare_alpha(encoded: BytesIO) -> None:
    """Sets the alpha flag, which libwebp omits if it can cut each frame to an opaque box. Viewers then draw black."""
    with encoded.getbuffer() as file:
        if bytes(file[12:16]) == b"VP8X":  # frames that are all alike become a still, which may lack this header
            file[20] |= 0x10


def _each_frame(image: ImageFile.ImageFile, count: int) -> Iterator[None]:
    # An animated PNG may begin with a still for programs that cannot animate.
    for number in range(1 if image.info.get("default_image") else 0, count):
        image.seek(number)
        refuse_pixel_bomb(image)  # a frame of a GIF can enlarge the canvas
        image.load()
        yield


def _plays(image: Image.Image) -> int:
    """Returns how often an animation plays, where 0 is for ever. A GIF counts repeats, and by default plays once."""
    if image.format != "GIF":
        return min(int(image.info.get("loop", 0)), 65535)
    repeats = image.info.get("loop")
    return 1 if repeats is None else repeats and min(repeats + 1, 65535)


def _refuse_long_animation(count: int, image: Image.Image, framing: Framing) -> None:
    described = f"The animation has {count:,} frames of {image.width:,} × {image.height:,} pixels"
    if count > MAX_FRAMES or count * image.width * image.height > MAX_ANIMATION_PIXELS:
        limits = f"{MAX_FRAMES:,} frames and {MAX_ANIMATION_PIXELS // 10**6:,} million pixels in all"
        raise Failure(ErrorCode.TOO_LARGE, f"{described}. The limits are {limits}")
    if count * framing.size[0] * framing.size[1] > MAX_PIXELS:
        limit = f"The result may have {MAX_PIXELS // 10**6} million in all"
        raise Failure(ErrorCode.TOO_LARGE, f"{described}. {limit}: give a smaller width or height")
