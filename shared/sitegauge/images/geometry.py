"""Works out which part of an image is kept, and at what size."""

from dataclasses import dataclass

from sitegauge.images.conversion import MAX_SIDE, Conversion, Region
from sitegauge.model.failure import ErrorCode, Failure, UsageError

Size = tuple[int, int]
Box = tuple[float, float, float, float]


@dataclass(frozen=True, slots=True)
class Framing:
    """The part of the source to keep, and the size to give it."""

    box: Box
    """The left, top, right and bottom of what is kept, in the upright source."""
    size: Size

    @property
    def reduction(self) -> float:
        left, top, right, bottom = self.box
        return min((right - left) / self.size[0], (bottom - top) / self.size[1])


def frame(source: Size, conversion: Conversion) -> Framing:
    """Picks the crop and the size. It never enlarges: too small a source gives a smaller image of that shape."""
    kept = conversion.crop or Region(0, 0, *source)
    if kept.left + kept.width > source[0] or kept.top + kept.height > source[1]:
        raise UsageError(f"The crop reaches outside the image, which is {source[0]} × {source[1]} pixels")
    left, top, width, height = kept.left, kept.top, kept.width, kept.height
    if conversion.width and conversion.height and conversion.fit != "inside":
        shape = conversion.width / conversion.height
        width, height = min(width, _whole(height * shape)), min(height, _whole(width / shape))
        left += (kept.width - width) // 2
        top += 0 if conversion.fit == "top" else (kept.height - height) // 2
        size = min(width, conversion.width), min(height, conversion.height)
    else:
        scale = min(1, (conversion.width or width) / width, (conversion.height or height) / height)
        size = _whole(width * scale), _whole(height * scale)
    if max(size) > MAX_SIDE:
        problem = f"The result would be {size[0]:,} × {size[1]:,} pixels, and WebP allows {MAX_SIDE:,} a side"
        raise Failure(ErrorCode.TOO_LARGE, f"{problem}. Give a smaller width or height")
    return Framing((left, top, left + width, top + height), size)


def _whole(pixels: float) -> int:
    return max(1, round(pixels))
