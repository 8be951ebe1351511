"""Reads the headers of BMP files and icons. Both can be mere wrappers of an image in another format."""

import struct

from sitegauge.images.formats import jpeg, png
from sitegauge.images.formats.source import Source

_FILE_HEADER_BYTES, _VERSION_5_BYTES = 14, 124
_WRAPPED_FORMATS = {4: jpeg.read, 5: png.read}
_EMBEDDED_PROFILE = b"DEBM"
_ICON_HEADER, _ICON_ENTRY = b"\0\0\1\0", struct.Struct("<BB4xHII")


def read_bmp(content: bytes) -> Source:
    pixels_start, header_bytes, compression = struct.unpack_from("<II12xI", content, 10)
    if header_bytes >= 40 and header_bytes != 64 and compression in _WRAPPED_FORMATS:  # 64 is OS/2, with other numbers
        return _WRAPPED_FORMATS[compression](content[pixels_start:])
    if header_bytes == _VERSION_5_BYTES and content[70:74] == _EMBEDDED_PROFILE:
        offset, length = struct.unpack_from("<II", content, 126)
        return Source("BMP", content, (content[_FILE_HEADER_BYTES + offset : _FILE_HEADER_BYTES + offset + length],))
    return Source("BMP", content)


def read_icon(content: bytes) -> Source:
    """Reads an icon or a cursor, which differ only in their header. The largest picture counts, where 0 means 256."""
    entries = _ICON_ENTRY.iter_unpack(content[6 : 6 + _ICON_ENTRY.size * int.from_bytes(content[4:6], "little")])
    *_, start = max(entries, key=lambda entry: ((entry[0] or 256) * (entry[1] or 256), entry[2]))
    if content.startswith(b"\x89PNG", start):
        return png.read(content[start:])
    return Source("ICO", _ICON_HEADER + content[4:])
