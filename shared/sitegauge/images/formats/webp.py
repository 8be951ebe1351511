"""Reads a WebP file's chunks."""

import struct

from sitegauge.images.formats.source import Source


def read(content: bytes) -> Source:
    """Cuts off metadata that runs past the end of the file, for which libwebp would refuse all of it."""
    start, end = 12, min(len(content), 8 + int.from_bytes(content[4:8], "little"))
    while start + 8 <= end:
        name, length = struct.unpack_from("<4sI", content, start)
        following = start + 8 + length + length % 2
        if following > end and name in (b"EXIF", b"XMP "):
            return Source("WEBP", b"RIFF" + struct.pack("<I", start - 8) + content[8:start])
        start = following
    return Source("WEBP", content)
