"""The store on this machine, which is one SQLite file and a folder of blobs."""

from pathlib import Path

from sitegauge.store.local.database import Database
from sitegauge.store.local.days import SqliteDays
from sitegauge.store.local.entries import SqliteEntries
from sitegauge.store.local.folder import FolderBlobs
from sitegauge.store.local.ownership import Ownership


class LocalStore:
    def __init__(self, home: Path) -> None:
        database = Database(home / "history.sqlite")
        self.entries = SqliteEntries(database)
        self.blobs = FolderBlobs(home / "blobs", database.transaction)
        self.ownership = Ownership(database, self.entries, self.blobs)
        self.days = SqliteDays(database, self.ownership.before_writing_day)
        self.together = database.transaction

    def renewing_since(self) -> None:
        """Returns None, since a running prune spares only the blobs that were put a moment ago."""
