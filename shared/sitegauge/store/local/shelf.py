"""Keeps the results that a sweep may reuse, in a SQLite file of their own. Losing it costs nothing but time."""

import sqlite3
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

MAX_BYTES = 1_000_000_000
DAYS_UNUSED = 7

_FILE = "reuse-1.sqlite"  # the number is the format's version
_PAGE_BYTES = 4096
_DAY_SECONDS = 86_400
_WAIT_FOR_LOCK_SECONDS = 2
_SET_UP = f"""
    PRAGMA page_size = {_PAGE_BYTES};
    PRAGMA auto_vacuum = INCREMENTAL;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA journal_size_limit = 8000000;
    CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, last_used INTEGER NOT NULL, content BLOB NOT NULL);
"""


class FileShelf:
    """Threads and processes share the file. When it is full, busy or damaged, a result is just not found or kept."""

    def __init__(self, home: Path) -> None:
        self.path = home / _FILE
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None

    def get(self, key: bytes) -> bytes | None:
        for last_used, content in self._run("SELECT last_used, content FROM results WHERE key = ?", key):
            if last_used != _today():
                self._run("UPDATE results SET last_used = ? WHERE key = ?", _today(), key)
            return content if isinstance(content, bytes) else None
        return None

    def put(self, key: bytes, content: bytes) -> None:
        self._run("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", key, _today(), content)

    def prune(self, retention_days: int = 0) -> None:
        """Drops what has long gone unused, or all that today did not use if room is short. A damaged file goes."""
        if not self.path.exists():
            return
        try:
            with self._lock:
                connection = self._connect()
                is_full = connection.execute("PRAGMA page_count").fetchone()[0] * _PAGE_BYTES > 0.9 * MAX_BYTES
                days = 0 if is_full else min(retention_days or DAYS_UNUSED, DAYS_UNUSED)
                connection.execute("DELETE FROM results WHERE last_used < ?", [_today() - days])
                connection.executescript("PRAGMA incremental_vacuum")
                is_damaged = connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]
        except (sqlite3.Error, OSError) as error:
            is_damaged = getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY
        self.close()
        for ending in ("", "-wal", "-shm") if is_damaged else ():
            with suppress(OSError):
                Path(f"{self.path}{ending}").unlink()

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _run(self, sql: str, *parameters: object) -> list[Any]:
        with self._lock, suppress(sqlite3.Error, OSError):
            return self._connect().execute(sql, parameters).fetchall()
        return []

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)
            connection = sqlite3.connect(
                self.path, timeout=_WAIT_FOR_LOCK_SECONDS, isolation_level=None, check_same_thread=False
            )
            try:
                connection.executescript(f"{_SET_UP} PRAGMA max_page_count = {MAX_BYTES // _PAGE_BYTES};")
            except sqlite3.Error:
                connection.close()
                raise
            self._connection = connection
        return self._connection


def _today() -> int:
    return int(time.time()) // _DAY_SECONDS
