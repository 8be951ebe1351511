"""Makes the before and after of a month small enough to travel inside the report."""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from typing import NamedTuple

from sitegauge.history.screenshots import stored_screenshot
from sitegauge.model.stored.record import Day
from sitegauge.reports.looks import looks_of
from sitegauge.reports.screen_marks import marks_between
from sitegauge.store.protocol import Blobs

_MOST_BYTES = 100_000
_QUALITY = 72


class Picture(NamedTuple):
    date: str
    url: str


class BeforeAndAfter(NamedTuple):
    pictures: Sequence[Picture]
    """The month's first and last screenshots, or just the last if they are the same."""
    same_as_on: str | None = None
    """The first day with a screenshot, if that is the same as the last."""
    difference: str | None = None


def before_and_after(blobs: Blobs, days: Sequence[Day], room: int) -> BeforeAndAfter:
    """`room` is the number of bytes that the pictures may take together."""
    if not (looks := looks_of(days)):
        return BeforeAndAfter([])
    first, last = looks[0], looks[-1]
    is_same = first.digest == last.digest
    wanted = {last.last: last} if is_same else {first.first: first, last.last: last}
    pngs = {day: stored_screenshot(blobs, look.digest, as_thumbnail=False) for day, look in wanted.items()}
    most = min(room // len(wanted), _MOST_BYTES)
    pictures = [Picture(day, url) for day, png in pngs.items() if png and (url := _jpeg_url(png, most))]
    if is_same:
        return BeforeAndAfter(pictures, same_as_on=first.first if first.first != last.last else None)
    marks = marks_between(blobs, [first, last]) if len(pictures) == 2 else None
    # No regions are marked here, so the sentence ends before it counts them.
    return BeforeAndAfter(pictures, difference=marks.sentence.partition(",")[0] if marks else None)


def _jpeg_url(png: bytes, most_bytes: int) -> str | None:
    """JPEG is written far faster than WebP, and goes into a PDF as it is. A damaged screenshot gives None."""
    from PIL import Image

    try:
        screenshot = Image.open(BytesIO(png), formats=["PNG"]).convert("RGB")
    except OSError:
        return None
    for factor in (2, 3, 4, 6, 10):
        screenshot.reduce(factor).save(file := BytesIO(), "JPEG", quality=_QUALITY, optimize=True)
        if file.tell() <= most_bytes:
            break
    return f"data:image/jpeg;base64,{b64encode(file.getvalue()).decode()}"
