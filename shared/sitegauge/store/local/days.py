"""Keeps days in SQLite: a row for each site, date and metric."""

import json
from collections.abc import Callable, Iterator, Mapping

from sitegauge.model.stored.formats import require_known_format
from sitegauge.model.stored.record import FORMAT, Day, Record
from sitegauge.store.local.database import Database
from sitegauge.store.protocol import FIRST_DAY, LAST_DAY

_REFERENCES = ("format", "blob", "capture", "summary.screenshot", "first_load.blob", "first_load.capture")


class SqliteDays:
    def __init__(self, database: Database, before_writing: Callable[[], None]) -> None:
        self._database = database
        self._before_writing = before_writing

    def write(self, site: str, date: str, records: Mapping[str, Record], *, refresh: bool = False) -> None:
        with self._database.transaction():
            self._before_writing()
            stored = self.read(site, date)
            for metric, record in records.items():
                if record.supersedes(stored.get(metric), refresh=refresh):
                    text = json.dumps(record.in_place_of(stored.get(metric)).to_dict(), separators=(",", ":"))
                    self._database.query("REPLACE INTO records VALUES (?, ?, ?, ?)", site, date, metric, text)

    def read(self, site: str, date: str) -> Mapping[str, Record]:
        rows = self._database.query("SELECT metric, record FROM records WHERE site = ? AND date = ?", site, date)
        return {metric: Record.from_dict(json.loads(text)) for metric, text in rows}

    def of_site(
        self, site: str, since: str = FIRST_DAY, until: str = LAST_DAY, *, newest_first: bool = False
    ) -> Iterator[Day]:
        """Looks up one date after another, so that reading the last few days of a long history is quick."""
        end = "MAX" if newest_first else "MIN"
        sql = f"""SELECT date, metric, record FROM records WHERE site = ? AND date =
                  (SELECT {end}(date) FROM records WHERE site = ? AND date BETWEEN ? AND ? AND date != ?)"""
        date = ""
        while rows := self._database.query(sql, site, site, since, until, date):
            date = rows[0][0]
            since, until = (since, date) if newest_first else (date, until)
            yield Day(site, date, {metric: Record.from_dict(json.loads(text)) for _, metric, text in rows})

    def on_date(self, date: str) -> Iterator[Day]:
        for (site,) in self._database.query("SELECT DISTINCT site FROM records WHERE date = ? ORDER BY site", date):
            yield Day(site, date, self.read(site, date))

    def expiry(self, date: str) -> None:
        """Returns None, since local days stay until they are pruned."""

    def delete_before(self, date: str) -> int:
        """Deletes older days, a date at a time so that no writer waits long. Returns how many, over all sites."""
        sql = "SELECT date, COUNT(DISTINCT site) FROM records WHERE date < ? GROUP BY date"
        old = self._database.query(sql, date)
        for day, _ in old:
            self._database.query("DELETE FROM records WHERE date = ?", day)
        return sum(sites for _, sites in old)

    def last_loads(self) -> dict[str, str]:
        """Returns the time of the last stored capture of each UTC day."""
        time = "json_extract(record, '$.captured_at')"
        return dict(self._database.query(f"SELECT substr({time}, 1, 10), MAX({time}) FROM records GROUP BY 1"))

    def references(self, since: str) -> Iterator[tuple[str | None, str | None, str | None]]:
        """Yields the value, capture and screenshot that each record names. One replaced meanwhile comes last."""
        fields = ", ".join(f"json_extract(record, '$.{path}')" for path in _REFERENCES)
        sql, after = f"SELECT rowid, date, {fields} FROM records WHERE rowid > ? ORDER BY rowid LIMIT 5000", 0
        while rows := self._database.query(sql, after):
            for _, date, version, *named in rows:
                require_known_format(version, FORMAT)
                if date >= since:
                    value, capture, screenshot, first_value, first_capture = named
                    yield value, capture, screenshot
                    if first_value:
                        yield first_value, first_capture, None
            after = rows[-1][0]
