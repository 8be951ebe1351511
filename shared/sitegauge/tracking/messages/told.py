"""Remembers what the webhook has been told, so that each thing is told once."""

import json
from collections.abc import Iterable
from hashlib import sha256

from sitegauge.model.stored.formats import require_known_format
from sitegauge.store.protocol import Store

# Under `<day>/<hash>` an entry lists item keys of that day. Under the bare day, format 1 noted that the
# day's one message had been sent.
TOLD = "webhook"
_FORMAT = 2
_OPEN_SINCE = "open-since"
_KEYS_IN_AN_ENTRY = 5000  # about 100 KB, of the 400 KB that DynamoDB takes


def item_key(kind: str, *identity: object) -> str:
    """Names a thing to tell, such as a change, by the JSON data that sets it apart from others of its kind and day."""
    return sha256(json.dumps([kind, *identity], sort_keys=True).encode()).hexdigest()[:16]


class Told:
    """The keys of the findings, changes and failures that the daily messages have held."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def untold(self, date: str, keys: Iterable[str]) -> set[str]:
        """Returns those of the item keys that no message about that day has held."""
        if self._store.entries.get(TOLD, date):
            return set()  # format 1 does not say what its message held, so anything might be a repeat
        return set(keys) - self.noted(date)

    def noted(self, date: str) -> set[str]:
        """Returns the item keys that were added for that day."""
        items: set[str] = set()
        for key, entry in self._store.entries.of_kind(TOLD, after=date):
            if not key.startswith(date):
                break
            require_known_format(entry["format"], _FORMAT)
            items.update(entry["items"])
        return items

    def add(self, date: str, keys: Iterable[str]) -> None:
        """Notes these keys as told. They go in new entries, so that two writers lose nothing of each other's."""
        ordered = sorted(keys)
        for start in range(0, len(ordered), _KEYS_IN_AN_ENTRY):
            items = ordered[start : start + _KEYS_IN_AN_ENTRY]
            name = f"{date}/{item_key('entry', items)}"
            self._store.entries.put(
                TOLD, {name: {"format": _FORMAT, "items": items}}, expires_at=self._store.days.expiry(date)
            )

    def open_since(self) -> str | None:
        """Returns the earliest day that may have something untold, or None before the webhook's first day."""
        if entry := self._store.entries.get(TOLD, _OPEN_SINCE):
            require_known_format(entry["format"], _FORMAT)
        return entry["day"] if entry else None

    def keep_open_since(self, date: str) -> None:
        self._store.entries.put(TOLD, {_OPEN_SINCE: {"format": _FORMAT, "day": date}})
