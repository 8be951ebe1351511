"""Represents a colour as CSS computes it: in its own space, unclipped, and perhaps with channels missing."""

from typing import NamedTuple

from sitegauge.page.color.spaces import Vector, convert

Channels = tuple[float | None, ...]

HUE_INDEX = {"hsl": 0, "hwb": 0, "lch": 2, "oklch": 2}

# Channels of the same kind stay missing from one space to the next. All other spaces have red, green and blue.
_RGB_KINDS = ("red", "green", "blue")
_CHANNEL_KINDS = {
    "hsl": ("hue", "colorfulness", "lightness"),
    "hwb": ("hue", "whiteness", "blackness"),
    **dict.fromkeys(("lab", "oklab"), ("lightness", "a", "b")),
    **dict.fromkeys(("lch", "oklch"), ("lightness", "colorfulness", "hue")),
}
_GREY_UP_TO = {"hsl": 0.001, "lch": 0.0015, "oklch": 0.000004}
_HALF_STEP = 0.5 / 255


class InvalidColorError(ValueError):
    """A browser would drop the declaration."""


class UnknowableColorError(ValueError):
    """The colour is valid, but depends on the element or the device."""


class Swatch(NamedTuple):
    """A colour as a palette lists it."""

    hex: str
    """The colour clipped to sRGB, as `#rrggbb`, or as `#rrggbbaa` if it is translucent."""
    outside_srgb: bool = False


class Color(NamedTuple):
    space: str
    channels: Channels
    """None stands for `none`."""
    alpha: float | None = 1.0

    @classmethod
    def from_hex(cls, digits: str) -> "Color":
        """Reads three, four, six or eight hex digits, without the `#`."""
        red, green, blue, alpha = bytes.fromhex(_eight_digits(digits))
        return cls("srgb", (red / 255, green / 255, blue / 255), alpha / 255)

    def vector(self, space: str) -> Vector:
        first, second, third = self.channels
        return convert((first or 0.0, second or 0.0, third or 0.0), self.space, space)

    def converted(self, space: str) -> "Color":
        """Converts it for mixing or for a relative colour: a missing channel stays missing, and a grey has no hue."""
        if space == self.space:
            return self
        vector = self.vector(space)
        kinds = _CHANNEL_KINDS.get(self.space, _RGB_KINDS)
        missing = {kind for kind, value in zip(kinds, self.channels, strict=True) if value is None}
        if vector[1] + vector[2] >= 99.999 if space == "hwb" else vector[1] <= _GREY_UP_TO.get(space, -1):
            missing.add("hue")
        channels = zip(_CHANNEL_KINDS.get(space, _RGB_KINDS), vector, strict=True)
        return Color(space, tuple(None if kind in missing else value for kind, value in channels), self.alpha)

    def swatch(self) -> Swatch:
        rgb = self.vector("srgb")
        # A half rounds up, also when arithmetic has left it a hair short.
        shares = (*rgb, self.alpha or 0.0)
        digits = bytes(
            [255 if share >= 1 else int(share * 255 + 0.500001) if share > 0 else 0 for share in shares]
        ).hex()
        return Swatch("#" + digits.removesuffix("ff"), min(rgb) < -_HALF_STEP or max(rgb) > 1 + _HALF_STEP)


def standard_hex(digits: str) -> str:
    """Returns three, four, six or eight hex digits as a palette lists them."""
    return "#" + (digits.lower() if len(digits) == 6 else _eight_digits(digits).lower().removesuffix("ff"))


def _eight_digits(digits: str) -> str:
    return (digits if len(digits) > 4 else "".join(digit * 2 for digit in digits)).ljust(8, "f")
