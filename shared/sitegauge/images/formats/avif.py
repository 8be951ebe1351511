"""Reads an AVIF file's boxes."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from sitegauge.images.color_spaces import ColorSpace, from_codes, srgb_light
from sitegauge.images.formats.source import Source

Box = tuple[bytes, memoryview]

_MAX_BOXES = 65_536
# How many bytes come before the boxes inside each of these. Others have none.
_OWN_BYTES = {b"meta": 4, b"stsd": 8, b"av01": 78}
_SAMPLE_DESCRIPTION = (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"av01")
_UNSPECIFIED, _SRGB_PRIMARIES, _SRGB_TRANSFER = 2, 1, 13
_VIDEO_TRANSFERS = (1, 6, 14, 15)


def read(content: bytes) -> Source:
    file = memoryview(bytearray(content))
    space = None
    with suppress(struct.error, IndexError, StopIteration):  # whether the structure is sound is for libavif to say
        _hide_metadata(file)
        space = _coded_space(_properties(file))
    return Source("AVIF", bytes(file), (space,))


def _boxes(parent: memoryview) -> Iterator[Box]:
    start = 0
    for _ in range(_MAX_BOXES):
        if start + 8 > len(parent):
            return
        size, name = struct.unpack_from(">I4s", parent, start)
        header = 16 if size == 1 else 8
        size = int.from_bytes(parent[start + 8 : start + 16]) if size == 1 else size or len(parent)
        yield name, parent[start + header + _OWN_BYTES.get(name, 0) : start + size]
        start += max(size, header)


def _find(parent: memoryview, *path: bytes) -> memoryview:
    """Returns the content of the first box at this path, which is empty if there is none."""
    for step in path:
        parent = next((box for name, box in _boxes(parent) if name == step), parent[:0])
    return parent


def _hide_metadata(file: memoryview) -> None:
    """Gives EXIF and XMP items a type that libavif skips. An AVIF states its orientation in boxes of its own."""
    for meta in (_find(file, b"meta"), _find(file, b"moov", b"trak", b"meta")):
        if items := _find(meta, b"iinf"):
            for _, item in _boxes(items[8 if items[0] else 6 :]):
                item_type = item[10:14] if item[0] > 2 else item[8:12]
                if bytes(item_type) in (b"Exif", b"mime"):
                    item_type[:] = b"skip"


def _properties(file: memoryview) -> list[Box]:
    """Returns the properties of the animation or the main image. A gain map or a thumbnail has others."""
    if description := _find(file, *_SAMPLE_DESCRIPTION):
        return list(_boxes(description))
    main_item = int.from_bytes(_find(file, b"meta", b"pitm")[4:8])
    properties = list(_boxes(_find(file, b"meta", b"iprp", b"ipco")))
    entries = islice(_associations(_find(file, b"meta", b"iprp", b"ipma")), _MAX_BOXES)
    return [
        properties[number - 1] for number in next(numbers for item, numbers in entries if item == main_item) if number
    ]


def _associations(box: memoryview) -> Iterator[tuple[int, Iterator[int]]]:
    """Yields each item with the numbers of its properties, which count from 1."""
    item_bytes = 4 if box[0] else 2
    number_format, mask = (">H", 0x7FFF) if box[3] & 1 else (">B", 0x7F)
    start = 8
    while start < len(box):
        first = start + item_bytes + 1
        end = first + box[first - 1] * struct.calcsize(number_format)
        numbers = struct.iter_unpack(number_format, box[first:end])
        yield int.from_bytes(box[start : first - 1]), (number & mask for (number,) in numbers)
        start = end


def _coded_space(properties: list[Box]) -> ColorSpace | None:
    colors = {bytes(box[:4]): box[4:] for name, box in properties if name == b"colr"}
    if b"nclx" not in colors or colors.keys() & {b"prof", b"rICC"}:  # a profile wins, and Pillow finds that
        return None
    primaries, transfer = struct.unpack_from(">HH", colors[b"nclx"])
    space = from_codes(
        _SRGB_PRIMARIES if primaries == _UNSPECIFIED else primaries,
        _SRGB_TRANSFER if transfer == _UNSPECIFIED else transfer,
        peak_nits=int.from_bytes(dict(properties).get(b"clli", b"")[:2]),
    )
    # In this format alone, Chromium draws the curves of video as that of sRGB.
    return replace(space, light=srgb_light) if space and transfer in _VIDEO_TRANSFERS else space
