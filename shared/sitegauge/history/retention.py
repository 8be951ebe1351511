"""Removes old days from the local store, and the blobs that no other day needs. On AWS, both expire by themselves."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from sitegauge.capture.serialization import LostCaptureError, parts_of
from sitegauge.history.changes import CHANGES
from sitegauge.history.comparison.stored_memory import MEMORIES
from sitegauge.history.due import SUCCESSES
from sitegauge.history.findings.lists import FINDINGS
from sitegauge.history.state import STATES, without_days_before
from sitegauge.model import clock
from sitegauge.model.failure import StoreError
from sitegauge.model.shapes import format_amount
from sitegauge.model.stored.blob_names import (
    CAPTURES,
    LIGHTHOUSE_REPORTS,
    SCREENSHOTS,
    THUMBNAILS,
    VALUES,
    screenshot_blob,
    thumbnail_blob,
)
from sitegauge.model.text import counted
from sitegauge.store.local import LocalStore
from sitegauge.store.protocol import FIRST_DAY

# A blob is stored, or renewed, just before the record that names it.
_GRACE_SECONDS = 3600
_DAY_SECONDS = 86_400
_BATCH = 5000  # so that no writer waits for long
_NOT_ITS_BLOBS = (
    "Nothing was pruned: history.sqlite does not belong to the blobs beside it. It is new, emptied, an older copy or "
    "another home's, and pruning would delete the files of days that it does not know. Put the right history.sqlite "
    "back. Or, to go on with this one and lose those files, run `sitegauge prune --trust-database` once"
)


@dataclass(frozen=True, slots=True)
class Pruned:
    """Counts what one run of `prune` removed."""

    days: int
    blobs: int
    bytes: int

    def __str__(self) -> str:
        files = f"{counted(self.blobs, 'file')} ({format_amount(self.bytes, 'bytes')})"
        return f"Removed {counted(self.days, 'site-day')} and {files}"


def prune(store: LocalStore, retention_days: int, *, trust_database: bool = False) -> Pruned:
    """Keeps today and that many days before it, or every day if that is 0. It is safe while others write."""
    if not (trust_database or _owns_blobs(store)):
        raise StoreError(_NOT_ITS_BLOBS)
    started, first_kept = time.time(), FIRST_DAY
    if retention_days:
        today = date.fromisoformat(clock.today())
        first_kept = (today - timedelta(min(retention_days, today.toordinal() - 1))).isoformat()
    graces = dict.fromkeys((CAPTURES, VALUES, SCREENSHOTS, THUMBNAILS), _GRACE_SECONDS)
    if retention_days:  # whoever ran Lighthouse without saving still holds a link to the report
        graces[LIGHTHOUSE_REPORTS] = retention_days * _DAY_SECONDS
    named = set(_named_blobs(store, first_kept))
    sizes = [
        store.blobs.delete_if_older(name, started - grace)
        for kind, grace in graces.items()
        for name in store.blobs.names(kind)
        if name not in named
    ]
    sizes += store.blobs.delete_drafts(started - _GRACE_SECONDS)
    # After the files, since on a full disk SQLite needs their room even to delete.
    store.ownership.claim(first_kept)
    days = _drop_days(store, first_kept) if retention_days else 0
    return Pruned(days, sum(size is not None for size in sizes), sum(filter(None, sizes)))


def _owns_blobs(store: LocalStore) -> bool:
    verdict = store.ownership.verdict()
    return verdict == "owner" or store.blobs.is_empty() or (verdict == "unproven" and _explains_blobs(store))


def _explains_blobs(store: LocalStore) -> bool:
    """Says whether the database accounts for the blobs, in a home that is older than its ownership token.

    Most values that the database names must be there. A blob that it does not name must have given way to a load
    of the day on which it was stored: otherwise it is from a day that the database has never heard of.
    """
    named, last_loads = set(_named_blobs(store, FIRST_DAY)), store.days.last_loads()
    values = set(store.blobs.names(VALUES))
    if sum(name.startswith(VALUES) for name in named - values) > len(named & values):
        return False
    for name in {*values, *store.blobs.names(CAPTURES)} - named:
        if (stored_at := store.blobs.last_put(name)) is not None:
            # A load begins a while before its blobs are stored, and that may be on the day before.
            earliest, stored = (_utc(stored_at - _GRACE_SECONDS), _utc(stored_at))
            if max(last_loads.get(moment[:10], "") for moment in (earliest, stored)) < earliest:
                return False
    return True


def _utc(unix_time: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(unix_time))


def _drop_days(store: LocalStore, first_kept: str) -> int:
    """Deletes old days. What follows from them goes first, so that nothing points to a day that is gone."""
    kinds = (CHANGES, MEMORIES, SUCCESSES)
    dated = ((kind, key, entry["date"]) for kind in kinds for key, entry in store.entries.of_kind(kind))
    old = [(kind, key) for kind, key, day in dated if day < first_kept]
    findings = store.entries.of_kind(FINDINGS)
    old += [(FINDINGS, key) for key, entry in findings if entry["until"] and entry["until"] < first_kept]
    for start in range(0, len(old), _BATCH):
        with store.together():
            for kind, key in old[start : start + _BATCH]:
                store.entries.delete(kind, key)
    with store.together():
        for site, entry in store.entries.of_kind(STATES):
            if (kept := without_days_before(entry, first_kept)) is None:
                store.entries.delete(STATES, site)
            elif kept != entry:
                store.entries.put(STATES, {site: kept})
    return store.days.delete_before(first_kept)


def _named_blobs(store: LocalStore, since: str) -> Iterator[str]:
    """Yields the name of every blob that a day from `since` onward needs."""
    captures = set()
    for value, capture, screenshot in store.days.references(since):
        captures.add(capture)
        if value:
            yield value
        if screenshot:
            yield from (screenshot_blob(screenshot), thumbnail_blob(screenshot_blob(screenshot)))
    for manifest in filter(None, captures):
        yield manifest
        with suppress(LostCaptureError):
            yield from parts_of(manifest, store.blobs.get)
