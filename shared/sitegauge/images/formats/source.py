"""Defines what is kept of an image file."""

from dataclasses import dataclass, field

from sitegauge.images.color_spaces import Statement
from sitegauge.model.failure import ErrorCode, Failure


@dataclass(frozen=True, slots=True)
class Source:
    format: str
    content: bytes = field(repr=False)
    """The file, without the metadata that Pillow might fail on."""
    color: tuple[Statement | None, ...] = ()
    """What the file says of its colour space. The first statement that is usable counts."""
    orientation: int = 1
    """How the pixels must be turned, as EXIF numbers it."""


def unsupported(format_: str, feature: str) -> Failure:
    """Returns the refusal of an image that is sound, but of a kind that we cannot decode."""
    return Failure(ErrorCode.NOT_IMAGE, f"The {format_} image has {feature}, which cannot be converted")
