"""The keys under which changes are filed, so that each feed is one range, newest first.

A key is `FEED DAY SITE RANK METRIC NUMBER`, where the most important change has the lowest rank.
The keys that release 0.1 wrote have no rank. The spaces sort before anything that a part can hold.
"""

from hashlib import sha256
from urllib.parse import quote

from sitegauge.model.stored.change import Change

TECHNOLOGIES = "technologies"
AVAILABILITY = "availability"
"""Stands in place of a metric in the changes that tell of an outage and of its end."""

ALL = "all "

_MAX_NAME_LENGTH = 200  # a key holds two names, and DynamoDB takes 1,024 bytes
_BACKWARDS = str.maketrans("0123456789", "9876543210")


def of_site(site: str) -> str:
    return f"site:{_short(site)} "


def of_metric(metric: str) -> str:
    return f"metric:{metric} "


def of_technology(name: str) -> str:
    return f"technology:{_short(quote(name.casefold(), errors='replace'))} "


def start_of(date: str) -> str:
    """Returns the place in a feed after which that day's changes come, and then those of earlier days."""
    return date.translate(_BACKWARDS)


def place_of(change: Change, number: int) -> str:
    """Returns the part of a change's key that is the same in every feed."""
    rank = 99 - change.importance
    return f"{start_of(change.date)} {_short(change.history_key)} {rank:02} {change.metric} {number:03}"


def other_feeds(change: Change) -> list[str]:
    """Returns the feeds that hold a copy of this change, besides the site's own."""
    return [ALL, of_metric(change.metric), *([of_technology(change.subject)] if change.metric == TECHNOLOGIES else [])]


def _short(name: str) -> str:
    return name if len(name) <= _MAX_NAME_LENGTH else f"{name[:_MAX_NAME_LENGTH]}~{sha256(name.encode()).hexdigest()}"
