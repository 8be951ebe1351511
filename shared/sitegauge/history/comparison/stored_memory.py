"""Stores each metric's memory as it was at the end of a day, so that the next day need not read the days before it.

The memory follows from the days, so a missing one is worked out again. That of a metric's first day in a month is
kept as long as the day is, and the others for a week. A day that only repeats a memory at rest gets none of its own.
"""

import time
import zlib
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from sitegauge.history import feed_keys
from sitegauge.history.comparison.memory import Memory
from sitegauge.metrics import metric_names
from sitegauge.model.stored.formats import require_known_format
from sitegauge.store.protocol import LAST_DAY, Entry, Store

MEMORIES = "memory"

_FORMAT = 1
_WEEK_SECONDS = 7 * 86_400
_MAX_PACKED_BYTES = 300_000  # DynamoDB takes 400 KB


class Remembered(NamedTuple):
    metric: str
    date: str
    json: str
    is_first_of_month: bool
    is_at_rest: bool = False
    """Whether days with the same value as this one can bring no change."""


class Varying(NamedTuple):
    """Something that the comparison has learned to be noise on a site."""

    metric: str
    subject: str
    how: str
    """Completes "It varies", as "between 80 kB and 330 kB" does. It may quote the site."""


class Memories(NamedTuple):
    earlier: dict[str, Remembered]
    """The latest memory from before a day, of each metric that has one."""
    of_the_day: dict[str, Remembered]
    """The memories of that very day, by metric."""


def read_memories(store: Store, site: str, metrics: Collection[str], day: str) -> Memories:
    prefix, found = feed_keys.of_site(site), Memories({}, {})
    entries = store.entries.of_kind(MEMORIES, prefix + feed_keys.start_of(day), prefix=prefix, likely=2 * len(metrics))
    for _, entry in entries if metrics else ():
        require_known_format(entry["format"], _FORMAT)
        if entry["date"] == day:
            found.of_the_day[entry["metric"]] = _remembered(entry)
        elif (metric := entry["metric"]) in metrics and metric not in found.earlier:
            found.earlier[metric] = _remembered(entry)
            if len(found.earlier) == len(metrics):
                break
    return found


def _remembered(entry: Entry) -> Remembered:
    text = zlib.decompress(b64decode(entry["packed"])).decode()
    return Remembered(entry["metric"], entry["date"], text, entry["is_first_of_month"], entry.get("is_at_rest", False))


def write_memories(store: Store, site: str, memories: Iterable[Remembered]) -> None:
    by_expiry: defaultdict[int | None, dict[str, Entry]] = defaultdict(dict)
    in_a_week = int(time.time()) + _WEEK_SECONDS
    for metric, date, text, is_first_of_month, is_at_rest in memories:
        packed = b64encode(zlib.compress(text.encode())).decode()
        expiry = store.days.expiry(date)
        if len(packed) > _MAX_PACKED_BYTES:  # an entry that has expired still displaces the one that it outdates
            packed, expiry = "", int(time.time()) - 1
        elif not is_first_of_month:
            expiry = min(expiry or in_a_week, in_a_week)
        by_expiry[expiry][f"{feed_keys.of_site(site)}{feed_keys.start_of(date)} {metric}"] = {
            "format": _FORMAT,
            "metric": metric,
            "date": date,
            "is_first_of_month": is_first_of_month,
            "is_at_rest": is_at_rest,
            "packed": packed,
        }
    for expiry, entries in by_expiry.items():
        store.entries.put(MEMORIES, entries, expires_at=expiry)


def what_varies(store: Store, site: str, metrics: Iterable[str]) -> list[Varying]:
    """Returns what is taken for noise today in these metrics of the site with this key."""
    memories = read_memories(store, site, set(metrics) & set(metric_names()), LAST_DAY).earlier
    return [
        Varying(metric, subject, how)
        for metric, remembered in sorted(memories.items())
        for subject, how in Memory.from_json(remembered.json).varying()
    ]
