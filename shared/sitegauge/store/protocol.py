"""Defines what both stores offer. Each method raises `StoreError` when the storage behind it fails."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any, Protocol

from sitegauge.model.stored.record import Day, Record

FIRST_DAY, LAST_DAY = "0000-00-00", "9999-99-99"

LAST_CHARACTER = chr(0x10FFFF)
"""Both stores sort keys by their UTF-8, so a prefix with this after it sorts behind all the keys that start with it."""

Entry = Mapping[str, Any]


class Blobs(Protocol):
    """Keeps bytes by name. Most names hold the hash of their content, so writing one twice changes nothing."""

    def put(self, blobs: Mapping[str, bytes]) -> None: ...

    def put_compressed(self, contents: Mapping[str, bytes]) -> None:
        """Takes plain contents, and compresses those whose names end with `.gz` if they have to be written."""

    def get(self, name: str) -> bytes | None: ...

    def names(self, prefix: str, after: str = "") -> Iterator[str]:
        """Yields the names in order, and reads them only as they are needed. `prefix` ends with a slash."""

    def delete(self, name: str) -> None: ...


class Days(Protocol):
    """Keeps one record for each site, date and metric."""

    def write(self, site: str, date: str, records: Mapping[str, Record], *, refresh: bool = False) -> None:
        """Writes each record that supersedes the stored one, and touches no other metric's."""

    def read(self, site: str, date: str) -> Mapping[str, Record]: ...

    def of_site(
        self, site: str, since: str = FIRST_DAY, until: str = LAST_DAY, *, newest_first: bool = False
    ) -> Iterator[Day]:
        """Yields a site's days from `since` to `until`, both included, and reads them only as they are needed."""

    def on_date(self, date: str) -> Iterator[Day]:
        """Yields every site's day, by name. Unlike the other reads, it may miss a write of a moment ago."""

    def expiry(self, date: str) -> int | None:
        """Returns the Unix time at which that day expires, if it ever does. Entries about it should expire too."""


class Entries(Protocol):
    """Keeps small JSON objects by kind and key, such as tracked sites and jobs. Each carries a `format`."""

    def put(self, kind: str, entries: Mapping[str, Entry], *, expires_at: int | None = None) -> None:
        """Writes whole entries by their keys. They are gone after the Unix time `expires_at`."""

    def update(self, kind: str, key: str, fields: Entry, *, expires_at: int | None = None) -> None:
        """Sets these fields of an entry, which need not exist, and touches no others."""

    def get(self, kind: str, key: str) -> Entry | None: ...

    def of_kind(self, kind: str, after: str = "", *, prefix: str = "", likely: int = 0) -> Iterator[tuple[str, Entry]]:
        """Yields the entries whose keys start with `prefix`, in their order, and reads them only as they are needed.

        A caller that knows how many it is `likely` to want says so, and saves both requests and reads.
        """

    def delete(self, kind: str, key: str) -> None: ...


class Store(Protocol):
    """Holds everything that sitegauge keeps: days, blobs and entries."""

    @property
    def days(self) -> Days: ...

    @property
    def blobs(self) -> Blobs: ...

    @property
    def entries(self) -> Entries: ...

    def renewing_since(self) -> str | None:
        """Returns a date. A blob need not be put again if a record names it that was captured since then.

        With None, a new record's blobs must all be put, which renews the age by which they are removed.
        """

    def together(self) -> AbstractContextManager[bool]:
        """Makes the writes inside one transaction where the back end can, and says whether it did.

        In a transaction no other writer comes between. That saves time, but all must work without it too.
        """
