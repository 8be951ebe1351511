"""Tells which parts of two screenshots look different, from a small fingerprint of each.

A screenshot is cut into about 640 square cells, numbered row by row. The fingerprint holds the mean brightness of each
quarter of a cell, and the cell's mean hue. Anti-aliasing and image compression hardly move such means.
"""

from base64 import b64decode, b64encode
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise, product
from typing import TYPE_CHECKING, NamedTuple

from typing_extensions import TypedDict

if TYPE_CHECKING:
    from PIL import Image

_CELLS = 640
_LETTERS_OF_A_CELL = 8  # six bytes in base64
# These are steps on a scale of 0 to 255. A black edge that moves by one pixel changes a quarter of a cell by 13.
_QUARTER_TOLERANCE = 14
_BRIGHTNESS_TOLERANCE = 8
_HUE_TOLERANCE = 7
_WIDEST_GAP = 2


class Grid(TypedDict):
    """The fingerprint of a screenshot."""

    columns: int
    rows: int
    cells: str
    """Six bytes for each cell, in base64: the luma of its four quarters, then its Cb and its Cr."""


class Region(NamedTuple):
    """A rectangle, in shares of the screenshot's width and height."""

    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True, slots=True)
class Area:
    """Some cells of a grid."""

    columns: int
    rows: int
    cells: frozenset[int]

    @property
    def share(self) -> float:
        """The share of the whole screenshot that the cells cover."""
        return len(self.cells) / (self.columns * self.rows)

    def as_noticed(self, varying: Collection[int] = ()) -> "Area":
        """Leaves out the cells that vary, and fills short gaps between the others.

        What varies seldom fills just the same cells twice, so the cells that touch those are left out too.
        """
        ignored = {near for cell in varying for near in self._around(cell)}
        steady = self.cells - ignored
        return Area(self.columns, self.rows, steady.union(_short_gaps(sorted(steady), self.columns)) - ignored)

    def regions(self) -> list[Region]:
        """Returns the rectangle around each group of touching cells, the group with the most cells first."""
        return [self._rectangle_around(group) for group in sorted(self._groups(), key=len, reverse=True)]

    def _groups(self) -> Iterator[list[int]]:
        remaining = set(self.cells)
        while remaining:
            group = [min(remaining)]
            remaining.remove(group[0])
            for cell in group:  # the list grows while it is read
                touching = remaining.intersection(self._around(cell))
                remaining -= touching
                group += touching
            yield group

    def _around(self, cell: int) -> Iterator[int]:
        row, column = divmod(cell, self.columns)
        for near_row, near_column in product(range(row - 1, row + 2), range(column - 1, column + 2)):
            if 0 <= near_row < self.rows and 0 <= near_column < self.columns:
                yield near_row * self.columns + near_column

    def _rectangle_around(self, cells: list[int]) -> Region:
        rows, columns = zip(*(divmod(cell, self.columns) for cell in cells), strict=True)
        left, top = min(columns), min(rows)
        width, height = max(columns) + 1 - left, max(rows) + 1 - top
        shares = left / self.columns, top / self.rows, width / self.columns, height / self.rows
        return Region(*(round(share, 4) for share in shares))


def grid_of(screenshot: "Image.Image") -> Grid:
    from PIL import Image  # Pillow is heavy, and comparing does without it

    side = (screenshot.width * screenshot.height / _CELLS) ** 0.5
    columns, rows = (max(1, round(length / side)) for length in screenshot.size)
    opaque = screenshot if screenshot.mode == "RGB" else screenshot.convert("RGB")
    quarters = opaque.resize((2 * columns, 2 * rows), Image.Resampling.BOX).convert("YCbCr")
    luma, whole = quarters.getchannel("Y").tobytes(), quarters.reduce(2).tobytes()
    cells = bytearray()
    for cell, (row, column) in enumerate(product(range(rows), range(columns))):
        upper = 4 * columns * row + 2 * column
        lower = upper + 2 * columns
        cells += luma[upper : upper + 2] + luma[lower : lower + 2] + whole[3 * cell + 1 : 3 * cell + 3]
    return {"columns": columns, "rows": rows, "cells": b64encode(cells).decode()}


def different_area(before: Grid, after: Grid, varying: Collection[int] = ()) -> Area | None:
    """Returns the cells that look different, apart from those known to vary, or None if the screens differ in shape."""
    if (before["columns"], before["rows"]) != (after["columns"], after["rows"]):
        return None
    pairs = enumerate(zip(cells_of(before), cells_of(after), strict=True))
    different = frozenset(cell for cell, (old, new) in pairs if look_different(old, new))
    return Area(after["columns"], after["rows"], different).as_noticed(varying)


def _short_gaps(cells: list[int], columns: int) -> Iterator[int]:
    """Yields the cells between near ones of a row. In a line of other words, some cells are as dark as before."""
    for left, right in pairwise(cells):
        if right - left <= _WIDEST_GAP + 1 and left // columns == right // columns:
            yield from range(left + 1, right)


def cells_of(grid: Grid) -> list[str]:
    """Returns how each cell looks, as a short text."""
    text = grid["cells"]
    return [text[start : start + _LETTERS_OF_A_CELL] for start in range(0, len(text), _LETTERS_OF_A_CELL)]


def look_different(old: str, new: str) -> bool:
    """Compares two looks of one cell."""
    if old == new:
        return False
    *quarters, blue, red = (one - other for one, other in zip(b64decode(old), b64decode(new), strict=True))
    return (
        max(map(abs, quarters)) > _QUARTER_TOLERANCE
        or abs(sum(quarters)) / len(quarters) > _BRIGHTNESS_TOLERANCE
        or max(abs(blue), abs(red)) > _HUE_TOLERANCE
    )
