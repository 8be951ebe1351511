"""Reads the segments that come before a JPEG file's pixels."""

import re

from sitegauge.images.color_spaces import ADOBE_RGB
from sitegauge.images.formats.source import Source, unsupported
from sitegauge.images.formats.tags import orientation_in, says_adobe_rgb

_SEGMENT = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.S)
_START_OF_SCAN, _APP0, _APP1, _APP2, _APP14 = 0xDA, 0xE0, 0xE1, 0xE2, 0xEE
_FRAME_HEADERS = {0xC0, 0xC1, 0xC2, 0xC3, 0xC9, 0xCA, 0xCB}
_HIERARCHY_HEADERS = {0xC5, 0xC6, 0xC7, 0xCD, 0xCE, 0xCF, 0xDE}
# These two say whether the channels are RGB or YCbCr, so the decoder needs them.
_CHANNEL_MARKS = {_APP0: re.compile(rb"JFIF\0.{9}", re.S), _APP14: re.compile(rb"Adobe.{7}", re.S)}


def read(content: bytes) -> Source:
    kept, exif, position = bytearray(content[:2]), b"", 2
    profile_parts: dict[bytes, bytes] = {}
    while (segment := _SEGMENT.search(content, position)) and (marker := segment[1][0]) != _START_OF_SCAN:
        position = segment.start(2) + max(2, int.from_bytes(segment[2]))
        data = content[segment.end() : position]
        _refuse_unknown_kind(marker, data)
        if marker < _APP0 or (marker in _CHANNEL_MARKS and _CHANNEL_MARKS[marker].match(data)):
            kept += segment[0] + data
        elif marker == _APP1 and data.startswith(b"Exif\0"):
            exif = exif or data[6:]
        elif marker == _APP2 and data.startswith(b"ICC_PROFILE\0"):
            profile_parts[data[12:13]] = data[14:]
    if not segment:
        raise EOFError
    profile = b"".join(part for _, part in sorted(profile_parts.items()))
    color = profile, ADOBE_RGB if says_adobe_rgb(exif) else None
    return Source("JPEG", b"".join([kept, memoryview(content)[segment.start() :]]), color, orientation_in(exif))


def _refuse_unknown_kind(marker: int, data: bytes) -> None:
    if marker in _HIERARCHY_HEADERS:
        raise unsupported("JPEG", "hierarchical coding")
    if marker in _FRAME_HEADERS and data[0] != 8 and 2 <= data[0] <= 16:
        raise unsupported("JPEG", f"{data[0]}-bit pixels")
