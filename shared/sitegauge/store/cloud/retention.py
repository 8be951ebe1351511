"""Decides how long the table keeps days. The setting is in the table, so that every writer follows the stack's."""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

from sitegauge.model.stored.formats import require_known_format
from sitegauge.store.cloud.days import is_day
from sitegauge.store.cloud.entries import DynamoEntries, as_entry
from sitegauge.store.cloud.table import EXPIRES, DynamoItem, DynamoTable, is_live
from sitegauge.store.protocol import Entry

_KIND, _KEY = "retention", "days"
_FORMAT = 1
_REMEMBERED_SECONDS = 60
_WRITERS = 8
_LONGEST_MONTH = 31

BLOB_MARGIN_DAYS = _LONGEST_MONTH + 7
"""The bucket of template.yaml keeps a blob this much longer than the table keeps a day."""

EntryDates = Mapping[str, Callable[[str, Entry], str | None]]
"""Maps each kind of entry that expires with a day to a function that finds the day from its key and fields."""


class Retention:
    def __init__(self, table: DynamoTable, default_days: int) -> None:
        """Uses `default_days` for as long as the table holds no setting."""
        self._table = table
        self._entries = DynamoEntries(table)
        self._default: Entry = {"days": default_days}
        self._remembered: Entry = self._default
        self._read_at = 0.0

    def expiry(self, date: str) -> int | None:
        """Returns the Unix time at which a day expires, or None if days are kept for ever."""
        if not (days := self._recent_setting()["days"]):
            return None
        end = datetime.fromisoformat(date).replace(tzinfo=UTC) + timedelta(days=days + 1)
        return int(end.timestamp())

    def blobs_outlast_a_month(self) -> bool:
        """The stack notes its margin in the setting. That of an earlier release is a week, and is not noted."""
        return bool(self._recent_setting().get("blob_margin_days", 0) > _LONGEST_MONTH)

    def _recent_setting(self) -> Entry:
        if abs(time.time() - self._read_at) > _REMEMBERED_SECONDS:
            self._remembered, self._read_at = self.setting() or self._default, time.time()
        return self._remembered

    def setting(self) -> Entry | None:
        if setting := self._entries.get(_KIND, _KEY):
            require_known_format(setting["format"], _FORMAT)
        return setting

    def store(self, setting: Entry) -> None:
        self._entries.put(_KIND, {_KEY: {**setting, "format": _FORMAT}})
        self._remembered, self._read_at = dict(setting), time.time()

    def renew_page(self, after: Sequence[str] | None, dates: EntryDates) -> tuple[int, list[str] | None]:
        """Corrects the expiries in one page of the table. Returns how many, and the key to continue after."""
        items, last = self._table.scan_page(after)
        with ThreadPoolExecutor(_WRITERS) as pool:
            return sum(pool.map(lambda item: self._renew(item, dates), items)), last

    def _renew(self, item: DynamoItem, dates: EntryDates) -> bool:
        if (date := _day_of(item, dates)) is None or (expiry := self.expiry(date)) == item.get(EXPIRES):
            return False
        if expiry is not None and expiry <= time.time():
            if not is_live(item):
                return False
            expiry = int(time.time()) - 1  # DynamoDB never deletes an item that expired more than five years ago
        return self._table.change_expiry(item, expiry)


def _day_of(item: DynamoItem, dates: EntryDates) -> str | None:
    """Returns the day with which an item expires, or None if it belongs to no day."""
    if found := as_entry(item):
        kind, key, entry = found
        return dates[kind](key, entry) if kind in dates else None
    return item["date"] if is_day(item) else None
