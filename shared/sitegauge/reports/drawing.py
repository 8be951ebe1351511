"""Works out the sizes and column types that the HTML templates need to draw shapes."""

import re
from collections.abc import Mapping
from itertools import accumulate

from sitegauge.model.shapes import Distribution, Listing

_HEX_COLORS = re.compile(r"#[0-9a-f]{6,8}(?: #[0-9a-f]{6,8})*")
_NUMBER = re.compile(r"-?[\d,]+%?|")
_OVERLAP = 0.02  # or rounding would let a seam show between two stripes


def bars(distribution: Distribution) -> list[tuple[str, float, float]]:
    """Returns the name and amount of each bar, and its length in percent of the longest."""
    largest = max(distribution.amounts.values()) or 1
    return [(name, amount, round(amount / largest * 100, 1)) for name, amount in distribution.amounts.items()]


def stripes(amounts: Mapping[str, float]) -> list[tuple[str, float, float]]:
    """Returns each colour with its start and its width, in percent."""
    total = sum(amounts.values()) or 1
    widths = [amount / total * 100 for amount in amounts.values()]
    placed = zip(amounts, accumulate(widths, initial=0.0), widths, strict=False)
    return [(color, round(start, 2), round(width + _OVERLAP, 2)) for color, start, width in placed]


def column_kinds(listing: Listing) -> list[str]:
    """Returns the type of each column: `number`, `colors` or `text`."""
    return [_kind_of(cells) for cells in zip(*listing.rows, strict=True)]


def _kind_of(cells: tuple[str, ...]) -> str:
    if all(map(_HEX_COLORS.fullmatch, cells)):
        return "colors"
    return "number" if any(cells) and all(map(_NUMBER.fullmatch, cells)) else "text"


def is_colors(data: object) -> bool:
    """Tells whether one side of a change is a palette."""
    return isinstance(data, list) and bool(_HEX_COLORS.fullmatch(" ".join(map(str, data))))
