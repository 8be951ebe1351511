"""Keeps entries in SQLite."""

import json
import time
from collections.abc import Iterator, Mapping

from sitegauge.store.local.database import Database
from sitegauge.store.protocol import LAST_CHARACTER, Entry

_LIVE = "SELECT key, entry FROM entries WHERE (expires_at IS NULL OR expires_at > ?) AND kind = ?"
_FIRST_PAGE = 16
_PAGE = 1000


class SqliteEntries:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, kind: str, entries: Mapping[str, Entry], *, expires_at: int | None = None) -> None:
        with self._database.transaction():
            self._database.query("DELETE FROM entries WHERE expires_at <= ?", time.time())
            rows = ((kind, key, json.dumps(entry), expires_at) for key, entry in entries.items())
            self._database.execute_for_each("REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)

    def update(self, kind: str, key: str, fields: Entry, *, expires_at: int | None = None) -> None:
        with self._database.transaction():
            self.put(kind, {key: {**(self.get(kind, key) or {}), **fields}}, expires_at=expires_at)

    def get(self, kind: str, key: str) -> Entry | None:
        rows = self._database.query(f"{_LIVE} AND key = ?", time.time(), kind, key)
        return json.loads(rows[0][1]) if rows else None

    def of_kind(self, kind: str, after: str = "", *, prefix: str = "", likely: int = 0) -> Iterator[tuple[str, Entry]]:
        """Reads pages that start small and grow, since a group's feed takes only a few entries of many lists."""
        sql, limit = f"{_LIVE} AND key >= ? AND key < ? ORDER BY key LIMIT ?", max(likely, _FIRST_PAGE)
        while True:
            rows = self._database.query(sql, time.time(), kind, max(after, prefix), prefix + LAST_CHARACTER, limit)
            yield from ((key, json.loads(text)) for key, text in rows if key > after)
            if len(rows) < limit:
                return
            after, limit = rows[-1][0], min(8 * limit, _PAGE)

    def delete(self, kind: str, key: str) -> None:
        self._database.query("DELETE FROM entries WHERE kind = ? AND key = ?", kind, key)
