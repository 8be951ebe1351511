"""Opens an image, or says by name why it cannot be used."""

import re
import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from io import BytesIO

from PIL import Image, ImageFile

from sitegauge.images.conversion import MAX_IMAGE_BYTES
from sitegauge.images.formats import avif, bitmaps, gif, jpeg, png, webp
from sitegauge.images.formats.source import Source
from sitegauge.images.formats.tags import orientation_in
from sitegauge.model.failure import ErrorCode, Failure, UsageError

MAX_PIXELS = 128_000_000


def _read_tiff(content: bytes) -> Source:
    from sitegauge.images.formats import tiff  # late, since it imports Pillow's large plugin

    return tiff.read(content)


# Only these are opened, since Pillow hands some other formats to outside programs. Each has the name of its plugin,
# which spares importing forty others, then its first bytes and the reader of its structure.
_FORMATS = {
    "JPEG": ("Jpeg", rb"\xff\xd8\xff", jpeg.read),
    "PNG": ("Png", rb"\x89PNG", png.read),
    "GIF": ("Gif", rb"GIF8[79]a", gif.read),
    "WEBP": ("WebP", rb"RIFF....WEBP", webp.read),
    "AVIF": ("Avif", rb"....ftyp(?:....){0,8}avi[fs]", avif.read),
    "TIFF": ("Tiff", rb"II[*+]\0|MM\0[*+]", _read_tiff),
    "BMP": ("Bmp", rb"BM.{13}\0\0\0", bitmaps.read_bmp),
    "ICO": ("Ico", rb"\0\0[\x01\x02]\0(?!\0\0)", bitmaps.read_icon),
}
_OTHER_FILES = {
    "is empty": rb"\s*\Z",
    "is a web page": rb"(?i).{0,512}<(?:!doctype html|html|head|body|title)",
    "is an SVG drawing": rb"(?i).{0,1024}<svg",
    "is a PDF": rb"%PDF",
    "is a HEIC photo": rb"....ftyp(?:hei[cxms]|hev[cx]|m[is]f1)",
    "is in JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "is in JPEG 2000": rb"\xff\x4f\xff\x51|\0\0\0\x0cjP  ",
    "is in JPEG XR": rb"II\xbc",
    "is a Photoshop document": rb"8BPS",
    "is a video": rb"....ftyp(?:isom|mp4|qt  |M4V)|\x1a\x45\xdf\xa3",
}
_JPEG_END = b"\xff\xd9"
_DECODING_ERRORS = (OSError, SyntaxError, ValueError, EOFError, IndexError, TypeError, RuntimeError, struct.error)

# Pillow warns of damaged metadata, which is dropped anyway, and of sizes that are below our own limit.
warnings.filterwarnings("ignore", module=r"PIL\.")


def format_of(content: bytes) -> str:
    """Names the format by the first bytes, as a browser does, and never by a file name or a content type."""
    if len(content) > MAX_IMAGE_BYTES:
        raise Failure(ErrorCode.TOO_LARGE, f"The image is larger than {MAX_IMAGE_BYTES >> 20} MB")
    for name, (_, signature, _) in _FORMATS.items():
        if re.match(signature, content, re.S):
            return name
    what = next((what for what, mark in _OTHER_FILES.items() if re.match(mark, content, re.S)), "is of an unknown kind")
    raise Failure(ErrorCode.NOT_IMAGE, f"The file {what}, not an image in {', '.join(_FORMATS)}")


@contextmanager
def opened(content: bytes, format_: str) -> Iterator[tuple[ImageFile.ImageFile, Source]]:
    """Opens an image for a `with` block. Pillow decodes late, so damage may come to light anywhere in the block."""
    try:
        source = _FORMATS[format_][2](content)
        import_module(f"PIL.{_FORMATS[source.format][0]}ImagePlugin")
        if source.format == "JPEG" and source.content.rfind(_JPEG_END) < 0:
            source = replace(source, content=_with_jpeg_end(source.content))
        with _open(source.content, source.format) as image:
            yield image, _completed(source, image)
    except Image.DecompressionBombError:
        raise _too_many_pixels("too many") from None
    except UsageError:
        raise
    except _DECODING_ERRORS:
        raise Failure(ErrorCode.BROKEN_IMAGE, f"The {format_} image is truncated or damaged") from None


def _open(content: bytes, format_: str) -> ImageFile.ImageFile:
    image = Image.open(BytesIO(content), formats=[format_])
    refuse_pixel_bomb(image)
    return image


def _with_jpeg_end(content: bytes) -> bytes:
    """Adds the closing mark to a JPEG that lacks nothing else. Given that mark, libjpeg would make up what is lost.

    The decoder reads a few bytes ahead. No pixel is lost if it needs no more, and if their value makes no difference.
    """
    if len({zlib.crc32(_open(content + filler * 32, "JPEG").tobytes()) for filler in (b"\0", b"\xaa")}) > 1:
        raise EOFError
    return content + _JPEG_END


def _completed(source: Source, image: Image.Image) -> Source:
    """Adds what Pillow has found: the profile of a WebP, AVIF or TIFF, and an AVIF's orientation as EXIF."""
    profile = image.info.get("icc_profile")
    return replace(
        source,
        color=(*source.color, profile if isinstance(profile, bytes) else None),
        orientation=orientation_in(image.info.get("exif", b"")) if source.format == "AVIF" else source.orientation,
    )


def refuse_pixel_bomb(image: Image.Image) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise _too_many_pixels(f"{image.width:,} × {image.height:,}")


def _too_many_pixels(amount: str) -> Failure:
    return Failure(ErrorCode.TOO_LARGE, f"The image has {amount} pixels. The limit is {MAX_PIXELS // 10**6} million")
