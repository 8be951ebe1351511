"""Everything that is stored carries the number of its format, so that an old release never misreads newer data."""

from sitegauge.model.failure import StoreError


def require_known_format(version: int, known: int) -> None:
    """Raises a `StoreError` if the data has a newer format than the `known` one."""
    if version > known:
        raise StoreError(f"The store has format {version}, and this release reads up to {known}. Upgrade sitegauge")
