"""Keeps days in DynamoDB: an item for each site and date, with an attribute for each metric."""

from collections.abc import Callable, Iterator, Mapping

from sitegauge.model.failure import StoreError
from sitegauge.model.stored.record import DECIDING_FIELDS, Day, Record
from sitegauge.store.cloud.table import DynamoItem, DynamoTable, expiring
from sitegauge.store.protocol import FIRST_DAY, LAST_DAY


class DynamoDays:
    def __init__(self, table: DynamoTable, expiry: Callable[[str], int | None]) -> None:
        self._table = table
        self._expiry = expiry

    def write(self, site: str, date: str, records: Mapping[str, Record], *, refresh: bool = False) -> None:
        # A lost race means that another writer stored a record. Each writer does that once, so this ends.
        refused = None
        while True:
            stored = self.read(site, date)
            newer = {
                metric: record.in_place_of(stored.get(metric)).to_dict()
                for metric, record in records.items()
                if record.supersedes(stored.get(metric), refresh=refresh)
            }
            expected = {metric: _deciding_fields(stored[metric]) if metric in stored else None for metric in newer}
            if expected == refused:
                absent = ", ".join(metric for metric in newer if metric not in stored)
                raise StoreError(f"Another program keeps an attribute of {site} on {date} named as one of: {absent}")
            if not newer or self._table.update(site, date, newer | expiring(self.expiry(date)), expected):
                return
            refused = expected

    def read(self, site: str, date: str) -> Mapping[str, Record]:
        return _records(self._table.get(site, date) or {})

    def of_site(
        self, site: str, since: str = FIRST_DAY, until: str = LAST_DAY, *, newest_first: bool = False
    ) -> Iterator[Day]:
        return map(_day, self._table.between(site, since, until, backwards=newest_first))

    def on_date(self, date: str) -> Iterator[Day]:
        return map(_day, self._table.on_date(date))

    def expiry(self, date: str) -> int | None:
        return self._expiry(date)


def is_day(item: DynamoItem) -> bool:
    """Tells our days from the items that other programs may keep in the table."""
    return bool(_records(item))


def _deciding_fields(record: Record) -> DynamoItem:
    fields = record.to_dict()
    return {name: fields.get(name) for name in DECIDING_FIELDS}


def _records(item: DynamoItem) -> dict[str, Record]:
    """Returns an item's records by metric, and passes over the attributes that other programs keep on it."""
    maps = {name: value for name, value in item.items() if isinstance(value, dict)}
    ours = {name: fields for name, fields in maps.items() if isinstance(fields.get("format"), int)}
    return {metric: Record.from_dict(fields) for metric, fields in sorted(ours.items())}


def _day(item: DynamoItem) -> Day:
    return Day(item["domain"], item["date"], _records(item))
