"""Defines the options of a conversion, and its result."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from sitegauge.model.failure import UsageError

Fit = Literal["cover", "top", "inside"]
"""Fill the width and height and cut evenly; fill them and keep the top; or cut nothing."""

DEFAULT_QUALITY = 80
MAX_SIDE = 16_383  # WebP's own limit
MAX_IMAGE_BYTES = 64 * 1024 * 1024

_REGION = re.compile(",".join([r"\s*([0-9]{1,9})\s*"] * 4))


@dataclass(frozen=True, slots=True)
class Region:
    left: int
    top: int
    width: int
    height: int

    @classmethod
    def parse(cls, text: str) -> Self:
        numbers = _REGION.fullmatch(text)
        if not numbers or not int(numbers[3]) or not int(numbers[4]):
            raise UsageError(f"The crop {text[:60]!r} is not left,top,width,height in pixels, such as 0,0,800,600")
        return cls(*map(int, numbers.groups()))


@dataclass(frozen=True, slots=True)
class Conversion:
    width: int | None = None
    height: int | None = None
    quality: int = DEFAULT_QUALITY
    fit: Fit = "cover"
    crop: Region | None = None
    """The part of the upright image to keep, before it is resized."""

    def __post_init__(self) -> None:
        for name, number, most in (
            ("width", self.width, MAX_SIDE),
            ("height", self.height, MAX_SIDE),
            ("quality", self.quality, 100),
        ):
            if number is not None and not 1 <= number <= most:
                raise UsageError(f"The {name} must be from 1 to {most:,}")


@dataclass(frozen=True, slots=True)
class Webp:
    content: bytes = field(repr=False)
    width: int
    height: int
    frames: int
    source_format: str
    source_bytes: int

    def facts(self) -> dict[str, Any]:
        size = {"width": self.width, "height": self.height, "frames": self.frames, "bytes": len(self.content)}
        return size | {"source_format": self.source_format, "source_bytes": self.source_bytes}
