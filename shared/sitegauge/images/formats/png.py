"""Reads a PNG file's chunks."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

from sitegauge.images.color_spaces import SRGB, ColorSpace, Statement, from_codes, from_gamma
from sitegauge.images.formats.source import Source, unsupported
from sitegauge.images.formats.tags import orientation_in

MAX_PROFILE_BYTES = 8 * 1024 * 1024

_PIXEL_CHUNKS = {b"IHDR", b"PLTE", b"IDAT", b"acTL", b"fcTL", b"fdAT", b"IEND"}
_APPEARANCE_CHUNKS = {b"cICP", b"cLLI", b"mDCV", b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"eXIf", b"tRNS"}
_SHORTEST_TRANSPARENCY = {b"\0": 2, b"\2": 6}  # for the colour types grey and RGB
_RGB_IN_FULL_RANGE = b"\0\1"


def read(content: bytes) -> Source:
    if content[12:16] == b"CgBI":
        raise unsupported("PNG", "Apple's CgBI encoding")
    kept, pixels_began = BytesIO(), False
    kept.write(content[:8])
    stated: dict[bytes, bytes] = {}
    for name, chunk in _chunks(content):
        pixels_began = pixels_began or name == b"IDAT"
        if name in _PIXEL_CHUNKS:
            kept.write(chunk)
        elif name in _APPEARANCE_CHUNKS and not pixels_began and name not in stated and _is_intact(chunk):
            stated[name] = bytes(chunk[8:-4])
            if name == b"tRNS" and len(stated[name]) >= _SHORTEST_TRANSPARENCY.get(content[25:26], 0):
                kept.write(chunk)
    color = _coded_space(stated), _profile(stated), SRGB if stated.get(b"sRGB") else _gamma_space(stated)
    return Source("PNG", kept.getvalue(), color, orientation_in(stated.get(b"eXIf", b"")))


def _chunks(content: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Yields the name and all the bytes of each chunk. The last one may be cut short."""
    file, start, name = memoryview(content), 8, b""
    while start + 8 <= len(file) and name != b"IEND":
        length, name = struct.unpack_from(">I4s", file, start)
        yield name, file[start : start + length + 12]
        start += length + 12


def _is_intact(chunk: memoryview) -> bool:
    return zlib.crc32(chunk[4:-4]) == int.from_bytes(chunk[-4:])


def _coded_space(stated: dict[bytes, bytes]) -> ColorSpace | None:
    codes = stated.get(b"cICP", b"")
    if codes[2:] != _RGB_IN_FULL_RANGE:
        return None
    # The peak is the brightest light in the image, or else that of the display on which it was made.
    content_nits = int.from_bytes(stated.get(b"cLLI", b"")[:4]) / 10_000
    return from_codes(codes[0], codes[1], content_nits or int.from_bytes(stated.get(b"mDCV", b"")[16:20]) / 10_000)


def _profile(stated: dict[bytes, bytes]) -> Statement | None:
    compressed = stated.get(b"iCCP", b"").partition(b"\0")[2][1:]
    with suppress(zlib.error):
        profile = zlib.decompressobj().decompress(compressed, MAX_PROFILE_BYTES + 1)
        return profile if len(profile) <= MAX_PROFILE_BYTES else None
    return None


def _gamma_space(stated: dict[bytes, bytes]) -> ColorSpace | None:
    gamma, chromaticities = stated.get(b"gAMA", b""), stated.get(b"cHRM", b"")
    if len(gamma) != 4 or not any(gamma):
        return None
    exponent = 100_000 / int.from_bytes(gamma)
    if len(chromaticities) != 32:
        return from_gamma(exponent)
    white_x, white_y, *colors = (number / 100_000 for number in struct.unpack(">8I", chromaticities))
    return from_gamma(exponent, (*colors, white_x, white_y))
