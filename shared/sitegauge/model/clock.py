"""The day as the store counts it."""

from datetime import UTC, datetime


def today() -> str:
    return datetime.now(UTC).date().isoformat()
