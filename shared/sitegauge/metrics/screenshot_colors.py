"""Finds the colours that a visitor sees on the first screen, by the area that they cover."""

from collections.abc import Iterator
from hashlib import sha256
from io import BytesIO

from typing_extensions import TypedDict

from sitegauge.metrics.metric import Metric, Summary
from sitegauge.model.capture import Need
from sitegauge.model.change import Difference
from sitegauge.model.comparison import Comparison, exchanged
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.shapes import Palette, Shape
from sitegauge.page.color.palette import distance_between
from sitegauge.page.page import Page

_LARGE_SHARE = 0.03
_PLAINLY_OTHER = 3.0


class ScreenColor(TypedDict):
    hex: str
    share: float
    exact: bool


class Screenshot(TypedDict):
    """The PNG itself travels beside the report, and is stored under its hash."""

    width: int
    height: int
    bytes: int
    sha256: str


class ScreenshotColorsValue(TypedDict):
    colors: list[ScreenColor]
    screenshot: Screenshot


def measure(page: Page) -> ScreenshotColorsValue:
    # Pillow is heavy, and a scan without a browser lists this metric too.
    from PIL import Image

    from sitegauge.page.pixels import covering_colors

    png = page.rendering.screenshot
    if png is None:
        raise Failure(ErrorCode.TIMEOUT, "The page could not be drawn in time")
    image = Image.open(BytesIO(png), formats=["PNG"])
    return {
        "colors": [
            {"hex": f"#{bytes(color.rgb).hex()}", "share": round(color.share, 4), "exact": color.exact}
            for color in covering_colors(image)
        ],
        "screenshot": {
            "width": image.width,
            "height": image.height,
            "bytes": len(png),
            "sha256": sha256(png).hexdigest(),
        },
    }


def summarize(value: ScreenshotColorsValue) -> Summary:
    return {"colors": [color["hex"] for color in value["colors"][:8]], "screenshot": value["screenshot"]["sha256"]}


def show(value: ScreenshotColorsValue) -> list[Shape]:
    return [Palette("On the first screen", {color["hex"]: color["share"] for color in value["colors"]}, "share")]


def compare(days: Comparison[ScreenshotColorsValue]) -> Iterator[Difference]:
    before, after = days.before["colors"], days.after["colors"]
    return exchanged("First screen", _only_in(before, after), _only_in(after, before))


def _only_in(colors: list[ScreenColor], others: list[ScreenColor]) -> list[str]:
    """Lists the large flat colours that `others` lacks. Blended ones are photographs, which often change daily."""
    large = (color["hex"] for color in colors if color["exact"] and color["share"] >= _LARGE_SHARE)
    return [one for one in large if all(distance_between(one, other["hex"]) > _PLAINLY_OTHER for other in others)]


METRIC = Metric(
    name="screenshot-colors",
    title="Screenshot colours",
    position=35,
    version=1,
    needs=Need.SCREENSHOT,
    measure=measure,
    summarize=summarize,
    show=show,
    compare=compare,
)
