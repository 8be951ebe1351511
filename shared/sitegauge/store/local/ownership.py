"""Tells whether the database is the one that the blobs were stored for, so that pruning deletes no other's files.

The database and a file among the blobs hold the same random token, and each write of a day gives both a new one. A
database that is new, another home's or an older copy has another token. It never renews the file's, so the difference
lasts however much is written to it.
"""

import json
import secrets
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal

from sitegauge.model.failure import StoreError
from sitegauge.model.stored.formats import require_known_format
from sitegauge.store.local.database import Database
from sitegauge.store.local.entries import SqliteEntries
from sitegauge.store.local.folder import FolderBlobs

Relation = Literal["owner", "stranger", "unproven"]
"""A home is unproven if it had blobs before it had a token. Only what the blobs hold can then tell."""

_KIND, _KEY = "blobs", "owner"
_FORMAT = 1


class Ownership:
    def __init__(self, database: Database, entries: SqliteEntries, blobs: FolderBlobs) -> None:
        self._database = database
        self._entries = entries
        self._blobs = blobs
        if self._is_new_home():
            with database.transaction():
                if self._is_new_home():
                    self.claim()

    def verdict(self) -> Relation:
        with self._database.transaction():
            entry, token = self._entry(), self._token_of_blobs()
            if entry is None:
                return "unproven" if token is None and self._has_days() else "stranger"
            # The file is written after the database, so a kill can leave it one token behind.
            if token not in (entry["token"], entry["previous"]) or (entry["has_days"] and not self._has_days()):
                return "stranger"
            return "owner" if entry["proven"] else "unproven"

    def claim(self, first_kept: str = "") -> None:
        """Makes this database the owner. Days before `first_kept` are about to be dropped."""
        with self._database.transaction():
            token = self._token_of_blobs()
            if self.verdict() == "stranger" or token is None:
                self._give_blobs(token := secrets.token_hex(16))
            self._note(token=token, previous=token, proven=True, has_days=self._has_days(first_kept))

    def before_writing_day(self) -> None:
        """Renews the token. It must be called inside the transaction that writes the day."""
        if (verdict := self.verdict()) == "stranger":
            if not self._has_days():  # its first day must not make an empty database look right: no file has this token
                self._note(token="", previous="", proven=False, has_days=True)
            return
        previous = self._token_of_blobs()
        self._note(token=secrets.token_hex(16), previous=previous, proven=verdict == "owner", has_days=True)
        self._database.after_commit(self._pass_token_on)

    def _pass_token_on(self) -> None:
        """Copies the database's new token to the file among the blobs."""
        # The day is stored, so a full disk is no reason to fail. The next write passes its token on.
        with suppress(StoreError), self._database.transaction():
            if (entry := self._entry()) and entry["previous"] == self._token_of_blobs():
                self._give_blobs(entry["token"])

    def _is_new_home(self) -> bool:
        return self._entry() is None and not self._has_days() and self._blobs.is_empty()

    def _has_days(self, since: str = "") -> bool:
        return bool(self._database.query("SELECT 1 FROM records WHERE date >= ? LIMIT 1", since))

    def _entry(self) -> Mapping[str, Any] | None:
        if entry := self._entries.get(_KIND, _KEY):
            require_known_format(entry["format"], _FORMAT)
        return entry

    def _note(self, **fields: object) -> None:
        self._entries.put(_KIND, {_KEY: {"format": _FORMAT, **fields}})

    def _token_of_blobs(self) -> str | None:
        if (content := self._blobs.read_owner()) is None:
            return None
        try:
            return str(json.loads(content)["token"])
        except (ValueError, LookupError, TypeError):
            return "damaged"

    def _give_blobs(self, token: str) -> None:
        self._blobs.write_owner(json.dumps({"format": _FORMAT, "token": token}).encode())
