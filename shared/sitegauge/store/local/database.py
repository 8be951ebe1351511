"""Opens and migrates the SQLite file, which threads and processes share."""

import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sitegauge.model.failure import StoreError
from sitegauge.model.stored.formats import require_known_format

# Step n takes a file from user_version n to n + 1. A released step never changes: add another.
_MIGRATIONS = (
    (
        """CREATE TABLE records (
               site TEXT NOT NULL, date TEXT NOT NULL, metric TEXT NOT NULL, record TEXT NOT NULL,
               PRIMARY KEY (site, date, metric))""",
        "CREATE INDEX records_by_date ON records (date, site)",
        """CREATE TABLE entries (
               kind TEXT NOT NULL, key TEXT NOT NULL, entry TEXT NOT NULL, expires_at INTEGER,
               PRIMARY KEY (kind, key))""",
        "CREATE INDEX entries_by_expiry ON entries (expires_at) WHERE expires_at IS NOT NULL",
    ),
)
_WAIT_FOR_LOCK_SECONDS = 60


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.RLock()
        self._after_commit: set[Callable[[], None]] = set()
        with self._guarded():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                path, timeout=_WAIT_FOR_LOCK_SECONDS, isolation_level=None, check_same_thread=False
            )
        weakref.finalize(self, self._connection.close)
        if self._version() < len(_MIGRATIONS):
            self._migrate()

    def query(self, sql: str, *parameters: object) -> list[Any]:
        with self._guarded():
            return self._connection.execute(sql, parameters).fetchall()

    def execute_for_each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._guarded():
            self._connection.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[bool]:
        """Takes the write lock first, so that what is read inside still holds when it is written."""
        with self._guarded():
            if self._connection.in_transaction:  # this thread's, since it has the lock
                yield True
                return
            actions = self._after_commit = set()
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield True
            for action in actions:
                action()

    def after_commit(self, action: Callable[[], None]) -> None:
        """Runs the action once the open transaction has been committed, and never if that is rolled back."""
        self._after_commit.add(action)

    def _version(self) -> int:
        version: int = self.query("PRAGMA user_version")[0][0]
        require_known_format(version, len(_MIGRATIONS))
        return version

    def _migrate(self) -> None:
        with self.transaction():
            for step in _MIGRATIONS[self._version() :]:
                for statement in step:
                    self.query(statement)
            self.query(f"PRAGMA user_version = {len(_MIGRATIONS)}")

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Holds the lock on the connection, and turns SQLite's errors into a `StoreError`."""
        try:
            with self._lock:
                yield
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"{self._path} cannot be used: {error}") from error
