"""Keeps entries in DynamoDB, beside the days: `domain` holds `#kind`, which is no site, and `date` holds `#key`."""

from collections.abc import Iterator, Mapping

from sitegauge.store.cloud.table import EXPIRES, DynamoItem, DynamoTable, expiring, is_live
from sitegauge.store.protocol import LAST_CHARACTER, Entry

# The mark keeps a key that looks like a date out of that date's part of the index.
_MARK = "#"
_FIELD = "entry."  # each field is an attribute, so that one can be set without the others


class DynamoEntries:
    def __init__(self, table: DynamoTable) -> None:
        self._table = table

    def put(self, kind: str, entries: Mapping[str, Entry], *, expires_at: int | None = None) -> None:
        shared = {"domain": _MARK + kind, **expiring(expires_at)}
        self._table.put([{**shared, "date": _MARK + key, **_attributes(entry)} for key, entry in entries.items()])

    def update(self, kind: str, key: str, fields: Entry, *, expires_at: int | None = None) -> None:
        # None is set too, or the entry would keep the expiry of a retention that has been switched off.
        self._table.update(_MARK + kind, _MARK + key, _attributes(fields) | {EXPIRES: expires_at})

    def get(self, kind: str, key: str) -> Entry | None:
        item = self._table.get(_MARK + kind, _MARK + key)
        return _entry(item) if item and is_live(item) else None

    def of_kind(self, kind: str, after: str = "", *, prefix: str = "", likely: int = 0) -> Iterator[tuple[str, Entry]]:
        first, last = _MARK + max(after, prefix), _MARK + prefix + LAST_CHARACTER
        for item in self._table.between(_MARK + kind, first, last, likely=likely):
            if (key := item["date"].removeprefix(_MARK)) > after:
                yield key, _entry(item)

    def delete(self, kind: str, key: str) -> None:
        self._table.delete(_MARK + kind, _MARK + key)


def as_entry(item: DynamoItem) -> tuple[str, str, Entry] | None:
    """Returns the item's kind, key and fields, or None if it is not an entry."""
    if not item["domain"].startswith(_MARK):
        return None
    return item["domain"].removeprefix(_MARK), item["date"].removeprefix(_MARK), _entry(item)


def _attributes(entry: Entry) -> DynamoItem:
    return {_FIELD + name: value for name, value in entry.items()}


def _entry(item: DynamoItem) -> Entry:
    return {name.removeprefix(_FIELD): value for name, value in item.items() if name.startswith(_FIELD)}
