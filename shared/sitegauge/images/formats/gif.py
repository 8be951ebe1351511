"""Reads a GIF file's blocks."""

import re
from io import BytesIO

from sitegauge.images.formats.source import Source

_FRAME, _EXTENSION, _TRAILER = b",", b"!", b";"
_FRAME_CONTROL, _REPEATS = b"!\xf9\x04", b"!\xff\x0bNETSCAPE2.0\x03"
_PADDING = re.compile(rb"\0*")


def read(content: bytes) -> Source:
    """Raises EOFError for an animation that breaks off, since Pillow would take that for its last frame."""
    kept, frames, has_timing = BytesIO(), 0, False
    start = 13 + _palette_bytes(content[10])
    kept.write(content[:start])
    while (introducer := content[start : start + 1]) in (_FRAME, _EXTENSION):
        if introducer == _FRAME:
            frames += 1
            end = _end_of_data(content, start + 11 + _palette_bytes(content[start + 9]))
        else:
            end = _end_of_data(content, start + 2)
        block = content[start:end]
        if block.startswith((_FRAME, _FRAME_CONTROL, _REPEATS)):
            kept.write(block)
        has_delay = block.startswith(_FRAME_CONTROL) and any(block[4:6])
        has_timing = has_timing or has_delay or block.startswith(_REPEATS)
        padding = _PADDING.match(content, end)
        start = padding.end() if padding else end
    # As in a browser, any other byte ends the image. Without one, only a still can be known to be whole.
    if not introducer and (frames != 1 or has_timing):
        raise EOFError
    kept.write(_TRAILER if introducer else b"")
    return Source("GIF", kept.getvalue())


def _palette_bytes(flags: int) -> int:
    return 6 << (flags & 7) if flags & 0x80 else 0


def _end_of_data(content: bytes, position: int) -> int:
    """Skips a run of pieces that each begin with their length. An empty piece ends the run."""
    size = len(content)
    while position < size and (length := content[position]):
        position += length + 1
    return position + 1
