"""Closes a day after its collection, in the same way on this machine and on AWS."""

from collections.abc import Callable

from sitegauge.history.change_index import finish_indexing
from sitegauge.history.reflagging import reflag_sites
from sitegauge.history.retention import prune
from sitegauge.model.settings import Settings
from sitegauge.store.local import LocalStore
from sitegauge.store.protocol import Store
from sitegauge.tracking.ledger import Ledger
from sitegauge.tracking.messages.webhook import announce


def close_day(store: Store, ledger: Ledger, settings: Settings, say: Callable[[str], None]) -> None:
    """Finishes the index of changes, posts the day's message and removes old days. It may raise a `WebhookError`."""
    finish_indexing(store, settings)
    reflag_sites(store, settings)  # Only now, since the sweep has held most sites to new advisories already.
    try:
        if announce(store, ledger, settings):
            say("The webhook has been told.")
    finally:  # a webhook that is down must not let the disk fill up
        if settings.retention_days and isinstance(store, LocalStore):  # on AWS, old days expire by themselves
            say(str(prune(store, settings.retention_days)))
