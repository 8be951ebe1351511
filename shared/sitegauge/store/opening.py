"""Opens the store that the settings name."""

from functools import lru_cache

from sitegauge.model.failure import UsageError
from sitegauge.model.settings import Settings
from sitegauge.store.protocol import Store


@lru_cache(maxsize=1)  # a warm Lambda or server keeps its connections
def open_store(settings: Settings) -> Store:
    if settings.table and settings.bucket:
        from sitegauge.store.cloud import CloudStore

        return CloudStore(settings.table, settings.bucket, settings.retention_days)
    if settings.table or settings.bucket:
        raise UsageError("Set both SITEGAUGE_TABLE and SITEGAUGE_BUCKET, or neither")
    from sitegauge.store.local import LocalStore

    return LocalStore(settings.home)
