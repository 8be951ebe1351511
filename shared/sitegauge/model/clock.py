"""Dates as the store counts them: always in UTC, and written YYYY-MM-DD."""

from datetime import UTC, date, datetime

from sitegauge.model.failure import UsageError


def today() -> str:
    return datetime.now(UTC).date().isoformat()


def parse_day(text: object) -> str:
    try:
        if isinstance(text, str) and date.fromisoformat(text).isoformat() == text:
            return text
    except ValueError:
        pass
    raise UsageError(f"{str(text)[:40]!r} is not a date of the form YYYY-MM-DD")
