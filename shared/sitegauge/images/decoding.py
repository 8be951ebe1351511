"""Opens an image, or says by name why it cannot be used."""

import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from io import BytesIO

from PIL import Image, ImageFile

from sitegauge.images.conversion import MAX_IMAGE_BYTES
from sitegauge.model.failure import ErrorCode, Failure, UsageError

MAX_PIXELS = 128_000_000

# Only these are opened, since Pillow hands some other formats to outside programs. Each has the name of its plugin,
# which spares importing forty others.
_FORMATS = {
    "JPEG": ("Jpeg", rb"\xff\xd8\xff"),
    "PNG": ("Png", rb"\x89PNG"),
    "GIF": ("Gif", rb"GIF8[79]a"),
    "WEBP": ("WebP", rb"RIFF....WEBP"),
    "AVIF": ("Avif", rb"....ftyp(?:....){0,8}avi[fs]"),
    "TIFF": ("Tiff", rb"II[*+]\0|MM\0[*+]"),
    "BMP": ("Bmp", rb"BM.{13}\0\0\0"),
    "ICO": ("Ico", rb"\0\0\x01\0"),
}
_OTHER_FILES = {
    "is empty": rb"\s*\Z",
    "is a web page": rb"(?i).{0,512}<(?:!doctype html|html|head|body|title)",
    "is an SVG drawing": rb"(?i).{0,1024}<svg",
    "is a PDF": rb"%PDF",
    "is a HEIC photo": rb"....ftyp(?:hei[cxms]|hev[cx]|m[is]f1)",
}
_DECODING_ERRORS = (OSError, SyntaxError, ValueError, EOFError, IndexError, TypeError, RuntimeError, struct.error)

# Pillow warns of damaged metadata, which is dropped anyway, and of sizes that are below our own limit.
warnings.filterwarnings("ignore", module=r"PIL\.")


def format_of(content: bytes) -> str:
    """Names the format by the first bytes, as a browser does, and never by a file name or a content type."""
    if len(content) > MAX_IMAGE_BYTES:
        raise Failure(ErrorCode.TOO_LARGE, f"The image is larger than {MAX_IMAGE_BYTES >> 20} MB")
    for name, (_, signature) in _FORMATS.items():
        if re.match(signature, content, re.S):
            return name
    what = next((what for what, mark in _OTHER_FILES.items() if re.match(mark, content, re.S)), "is of an unknown kind")
    raise Failure(ErrorCode.NOT_IMAGE, f"The file {what}, not an image in {', '.join(_FORMATS)}")


@contextmanager
def opened(content: bytes, format_: str) -> Iterator[ImageFile.ImageFile]:
    """Opens an image for a `with` block. Pillow decodes late, so damage may come to light anywhere in the block."""
    import_module(f"PIL.{_FORMATS[format_][0]}ImagePlugin")
    try:
        # Pillow takes the end of the file for the end of the animation.
        if format_ == "GIF" and b"\0;" not in content[-64:]:
            raise EOFError
        with Image.open(BytesIO(content), formats=[format_]) as image:
            refuse_pixel_bomb(image)
            yield image
    except Image.DecompressionBombError:
        raise _too_many_pixels("too many") from None
    except UsageError:
        raise
    except _DECODING_ERRORS:
        raise Failure(ErrorCode.BROKEN_IMAGE, f"The {format_} image is truncated or damaged") from None


def refuse_pixel_bomb(image: Image.Image) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise _too_many_pixels(f"{image.width:,} × {image.height:,}")


def _too_many_pixels(amount: str) -> Failure:
    return Failure(ErrorCode.TOO_LARGE, f"The image has {amount} pixels. The limit is {MAX_PIXELS // 10**6} million")
