"""Says whether a kind of task that does not run every day is due.

The successes of such tasks are filed under `DAY KEY`, so one short read answers for all sites, on any day.
"""

import datetime
from collections.abc import Callable, Mapping
from functools import cache
from itertools import takewhile

from sitegauge.history.task_kinds import TASK_KINDS, TaskKind
from sitegauge.model.profile import HistoryKey
from sitegauge.model.stored.formats import require_known_format
from sitegauge.model.stored.record import Record
from sitegauge.store.protocol import Store

SUCCESSES = "success"

_FORMAT = 1
_OCCASIONAL_SERIES = {kind.series for kind in TASK_KINDS if kind.every_days > 1}


def note_success(store: Store, key: str, date: str, records: Mapping[str, Record]) -> None:
    """Files the records that were just stored under this key, if they are the success of an occasional task."""
    if HistoryKey.parse(key).series in _OCCASIONAL_SERIES and any(
        record.outcome.status == "ok" for record in records.values()
    ):
        entry = {"format": _FORMAT, "date": date, "key": key}
        store.entries.put(SUCCESSES, {f"{date} {key}": entry}, expires_at=store.days.expiry(date))


def due_on(store: Store, date: str) -> Callable[[str, TaskKind], bool]:
    """Returns a test that a site's last success at a kind of task, before that day, is old enough for another."""

    @cache
    def succeeded_within(days: int) -> set[str]:
        first = datetime.date.fromordinal(max(datetime.date.fromisoformat(date).toordinal() - days + 1, 1))
        filed = (entry for _, entry in store.entries.of_kind(SUCCESSES, after=first.isoformat()))
        recent = list(takewhile(lambda entry: entry["date"] < date, filed))
        for entry in recent:
            require_known_format(entry["format"], _FORMAT)
        return {entry["key"] for entry in recent}

    def is_due(site: str, kind: TaskKind) -> bool:
        return kind.every_days == 1 or str(HistoryKey(site, kind.series)) not in succeeded_within(kind.every_days)

    return is_due
