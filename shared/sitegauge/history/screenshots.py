"""Reads stored screenshots, and makes their thumbnails."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice

from sitegauge.images.conversion import Conversion
from sitegauge.model.failure import Failure, UsageError
from sitegauge.model.stored.blob_names import screenshot_blob, thumbnail_blob
from sitegauge.scanning.concurrency import in_order
from sitegauge.store.protocol import Blobs, Store

_THUMBNAIL = Conversion(width=640, height=400, fit="top")
_PAGE = 64
_WORKERS = 8


@dataclass(slots=True)
class Converted:
    """Counts the thumbnails that one run has written."""

    converted: int = 0
    failed: dict[str, str] = field(default_factory=dict)
    """This gives the cause of each failure, by the screenshot's name."""
    next: str | None = None
    """Where a backfill stopped, if there is more."""


def latest_screenshot(store: Store, site: str, until: str, *, as_thumbnail: bool) -> tuple[str, bytes] | None:
    """Returns the date and the content of the site's last screenshot up to that day."""
    for day in store.days.of_site(site, until=until, newest_first=True):
        png_hash = next(filter(None, (record.summary.get("screenshot") for record in day.records.values())), None)
        if png_hash and (content := stored_screenshot(store.blobs, png_hash, as_thumbnail=as_thumbnail)):
            return day.date, content
    return None


def stored_screenshot(blobs: Blobs, png_hash: str, *, as_thumbnail: bool) -> bytes | None:
    """Returns a screenshot or its thumbnail. A thumbnail that is not stored is made on the spot."""
    name = screenshot_blob(png_hash)
    if as_thumbnail and (thumbnail := blobs.get(thumbnail_blob(name))):
        return thumbnail
    png = blobs.get(name)
    return _thumbnail_of(png) if png and as_thumbnail else png


def write_thumbnails(blobs: Blobs, names: list[str], tally: Converted) -> None:
    """Writes a thumbnail for each PNG named, so a thumbnail never sets off another. A bad image spoils no other."""

    def write(name: str) -> str | None:
        if (png := blobs.get(name)) is None:
            return "It is no longer there"
        try:
            blobs.put({thumbnail_blob(name): _thumbnail_of(png)})
        except Failure as failure:
            return f"{failure.code}: {failure}"
        return None

    pngs = [name for name in names if name.lower().endswith(".png")]
    for name, problem in zip(pngs, in_order(write, pngs, _WORKERS), strict=True):
        if problem:
            tally.failed[name] = problem
        else:
            tally.converted += 1


def backfill(blobs: Blobs, prefix: str, after: str, limit: int, has_time: Callable[[], bool]) -> Converted:
    """Writes the thumbnails for at most `limit` names after `after`, or for as many as there is time for."""
    if not prefix.endswith("/") or limit < 1:
        raise UsageError('The "prefix" must end with a slash, and the "limit" must be 1 or more')
    names, tally = blobs.names(prefix, after), Converted()
    within_limit = islice(names, limit)
    while page := list(islice(within_limit, _PAGE)):
        write_thumbnails(blobs, page, tally)
        after = page[-1]
        if not has_time():
            break
    tally.next = after if next(names, None) else None
    return tally


def _thumbnail_of(png: bytes) -> bytes:
    from sitegauge.images.webp import to_webp

    return to_webp(png, _THUMBNAIL).content
