"""Looks at what a site's last load has stored, so that the next puts as few blobs as it can. On AWS each is billed."""

import datetime
from contextlib import suppress
from dataclasses import dataclass, field

from sitegauge.capture.serialization import LostCaptureError, Manifest, read_manifest
from sitegauge.model.report import Report
from sitegauge.store.protocol import Store


@dataclass(slots=True)
class LastLoad:
    blobs: set[str] = field(default_factory=set)
    """These are there, and will last as long as the next load's records need them."""
    manifests: dict[str, Manifest] = field(default_factory=dict)
    """The manifest of the capture that each metric was measured on."""


def read_last_load(store: Store, site: str, date: str, report: Report, *, is_second_load: bool) -> LastLoad:
    """Returns what is known of the load before this report's: that of the same day, or else of the day before."""
    last = LastLoad()
    if not report.captures or (since := store.renewing_since()) is None:
        return last
    stored = store.days.read(site, date if is_second_load else _day_before(date))
    recent = {name: each for name, each in stored.items() if name in report.metrics and each.captured_at >= since}
    for capture in {record.capture for record in recent.values() if record.capture}:
        # If the manifest is gone, as from a bucket that was emptied, the values may well be gone too.
        with suppress(LostCaptureError):
            manifest = read_manifest(capture, store.blobs.get)
            measured = {name: record for name, record in recent.items() if record.capture == capture}
            last.manifests |= dict.fromkeys(measured, manifest)
            last.blobs.update(manifest["parts"], (record.blob for record in measured.values() if record.blob))
    return last


def _day_before(date: str) -> str:
    return datetime.date.fromordinal(max(datetime.date.fromisoformat(date).toordinal() - 1, 1)).isoformat()
