"""Reads the directories of tags that TIFF and EXIF are made of.

Pillow's reader copies the value of every tag. Thousands of tags can share one large value, and so fill the memory.
"""

import struct
from contextlib import suppress

_MAX_TAGS = 65_535
_NUMBER_FORMATS = {1: "B", 3: "H", 4: "I", 13: "I"}
_ORIENTATION, _CAMERA_TAGS, _COLOR_SPACE, _INTEROPERABILITY_TAGS, _INTEROPERABILITY_INDEX = 274, 34665, 40961, 40965, 1
_UNCALIBRATED = 0xFFFF


class Directory:
    """The first directory of a TIFF structure, or the one at `start`. Tags past the end of the file are left out."""

    def __init__(self, content: bytes, start: int | None = None) -> None:
        self._order = "<" if content.startswith(b"II") else ">"
        is_big_tiff = b"+" in content[2:4]
        offset = struct.Struct(self._order + ("Q" if is_big_tiff else "I"))
        self._count = struct.Struct(self._order + ("Q" if is_big_tiff else "H"))
        self._entry = struct.Struct(self._order + ("HHQ8s" if is_big_tiff else "HHI4s"))
        self._content = content
        self._start = offset.unpack_from(content, offset.size)[0] if start is None else start
        first = self._start + self._count.size
        (claimed,) = self._count.unpack(content[self._start : first])
        present = min(claimed, _MAX_TAGS, (len(content) - first) // self._entry.size)
        self.is_whole = present == claimed
        self._end = first + present * self._entry.size
        self.entries = {tag: rest for tag, *rest in self._entry.iter_unpack(content[first : self._end])}
        """The type, the number of values, and the value or its offset, for each tag."""

    def number(self, tag: int) -> int | None:
        """Returns the value of a tag that holds one whole number."""
        kind, count, value = self.entries.get(tag, (0, 0, b""))
        if count != 1 or kind not in _NUMBER_FORMATS:
            return None
        return int(struct.unpack_from(self._order + _NUMBER_FORMATS[kind], value)[0])

    def child(self, tag: int) -> "Directory":
        return Directory(self._content, self.number(tag) or len(self._content))

    def file_with_only(self, tags: set[int]) -> bytes:
        """Returns the file with only these tags in this directory, and no directory after it. Nothing else moves."""
        kept = [self._entry.pack(tag, *rest) for tag, rest in self.entries.items() if tag in tags]
        file = memoryview(self._content)
        end = self._end + self._entry.size // 2 - 2  # after the offset of the next directory, of 4 or 8 bytes
        directory = (self._count.pack(len(kept)) + b"".join(kept)).ljust(end - self._start, b"\0")
        return b"".join([file[: self._start], directory, file[end:]])


def orientation_in(exif: bytes) -> int:
    with suppress(struct.error):
        return Directory(exif.removeprefix(b"Exif\0\0")).number(_ORIENTATION) or 1
    return 1


def says_adobe_rgb(exif: bytes) -> bool:
    """Tells whether the EXIF data has the mark of a camera that was set to Adobe RGB, which embeds no profile."""
    with suppress(struct.error, KeyError):
        camera = Directory(exif).child(_CAMERA_TAGS)
        if camera.number(_COLOR_SPACE) == _UNCALIBRATED:
            return bool(camera.child(_INTEROPERABILITY_TAGS).entries[_INTEROPERABILITY_INDEX][2] == b"R03\0")
    return False
