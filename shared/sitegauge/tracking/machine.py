"""Tells this installation from others that share its store."""

import secrets

from sitegauge.model.failure import StoreError
from sitegauge.model.settings import Settings


def machine_id(settings: Settings) -> str:
    """Random, and kept in the home folder, which no request or message can write to."""
    path = settings.home / "machine-id"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with path.open("a+", encoding="ascii") as file:
            if not file.tell():
                file.write(secrets.token_hex(16) + "\n")
            file.seek(0)
            return file.readline().strip()  # of two that began at once, both read the first
    except OSError as error:
        raise StoreError(f"{path} cannot be used: {error.strerror}") from error
