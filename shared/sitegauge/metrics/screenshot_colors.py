"""Finds the colours that a visitor sees on the first screen, by the area that they cover, and what changes there."""

from collections.abc import Collection, Iterator
from hashlib import sha256
from io import BytesIO
from typing import Literal

from typing_extensions import TypedDict

from sitegauge.metrics.metric import Metric, Summary
from sitegauge.model.capture import Need
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.failure_reason import FailureReason
from sitegauge.model.shapes import Fact, Palette, Shape
from sitegauge.model.watched import MAJOR, NOTABLE, Cells, Move, Watched
from sitegauge.page.page import Page
from sitegauge.page.screen_grid import Area, Grid, cells_of, different_area, grid_of, look_different

FIRST_SCREEN = "First screen"

_NOTICEABLE_SHARE = 0.05
_STRIKING_SHARE = 0.3

BannerState = Literal["hidden", "none", "unknown"]
_BANNER_STATES: dict[bool | None, BannerState] = {True: "hidden", False: "none", None: "unknown"}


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
    consent_banner: BannerState
    """It is "unknown" if the load did not look for a banner, so that the screenshot may show one."""
    grid: Grid


def measure(page: Page) -> ScreenshotColorsValue:
    # Pillow is heavy, and a scan without a browser lists this metric too.
    from PIL import Image

    from sitegauge.page.pixels import covering_colors

    png = page.rendering.screenshot
    if png is None:
        raise Failure(ErrorCode.TIMEOUT, "The page could not be drawn in time", reason=FailureReason.THIS_MACHINE)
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
        "consent_banner": _BANNER_STATES[page.rendering.hid_consent_banner],
        "grid": grid_of(image),
    }


def summarize(value: ScreenshotColorsValue) -> Summary:
    summary = {"colors": [color["hex"] for color in value["colors"][:8]], "screenshot": value["screenshot"]["sha256"]}
    return {**summary, "hid_consent_banner": True} if _hid_banner(value) else summary


def show(value: ScreenshotColorsValue) -> list[Shape]:
    palette = Palette("On the first screen", {color["hex"]: color["share"] for color in value["colors"]}, "share")
    return [Fact("Consent banner", "Hidden, not answered"), palette] if _hid_banner(value) else [palette]


def _hid_banner(value: ScreenshotColorsValue) -> bool:
    return value.get("consent_banner") == "hidden"  # a value of version 1 has no such entry


def changed_area(
    before: ScreenshotColorsValue, after: ScreenshotColorsValue, varying: Collection[int] = ()
) -> Area | None:
    """Returns the cells that look different, or None if the two screenshots cannot be compared."""
    if "grid" not in before or "grid" not in after:  # a value of version 1
        return None
    if {before["consent_banner"], after["consent_banner"]} == {"unknown", "hidden"}:
        return None  # one of them probably shows the banner that the other hides
    return different_area(before["grid"], after["grid"], varying)


def describe_share(share: float) -> str:
    """Says how much of the first screen looks different, no more exactly than a person would."""
    if share >= 0.925:
        return "Nearly all of the first screen looks different"
    amount = f"About {5 * round(share * 20)}%" if share >= _NOTICEABLE_SHARE else "A small part"
    return f"{amount} of the first screen looks different"


def watch(value: ScreenshotColorsValue) -> Iterator[Watched]:
    if "grid" not in value:  # a value of version 1
        return
    grid = value["grid"]

    def share_of(move: Move) -> float:
        varying, different = (frozenset(map(int, names)) for names in (move.before, move.after))
        return Area(grid["columns"], grid["rows"], different).as_noticed(varying).share

    yield Cells(
        FIRST_SCREEN,
        {str(number): look for number, look in enumerate(cells_of(grid))},
        least=_NOTICEABLE_SHARE,
        differ=look_different,
        tell=lambda move: describe_share(share) if (share := share_of(move)) >= _NOTICEABLE_SHARE else None,
        importance=lambda move: MAJOR if share_of(move) >= _STRIKING_SHARE else NOTABLE,
    )


def basis(value: ScreenshotColorsValue) -> object:
    """A screenshot that may show a consent banner is not compared with one that would hide it."""
    return "grid" in value and [value["consent_banner"] == "unknown", value["grid"]["columns"], value["grid"]["rows"]]


METRIC = Metric(
    name="screenshot-colors",
    title="Screenshot colours",
    position=35,
    version=2,
    needs=Need.SCREENSHOT,
    measure=measure,
    depends_on=lambda page: (page.rendering.screenshot, page.rendering.hid_consent_banner),
    summarize=summarize,
    show=show,
    watch=watch,
    basis=basis,
)
