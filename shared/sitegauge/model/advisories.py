"""What is known of vulnerable and unsupported software, and from which day to which it was known."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

VULNERABLE_VERSION = "vulnerable-version"
END_OF_LIFE = "end-of-life"
ADVISORY_RULES = frozenset({VULNERABLE_VERSION, END_OF_LIFE})

SourceName = Literal["retire.js", "endoflife.date"]
RETIRE: SourceName = "retire.js"
ENDOFLIFE: SourceName = "endoflife.date"

SEVERITIES = ("low", "medium", "high", "critical")


class Advisory(NamedTuple):
    """One range of a library's versions that has one flaw."""

    at_or_above: str | None
    below: str | None
    excludes: tuple[str, ...]
    severity: str
    identifiers: tuple[str, ...]
    link: str | None
    means_unsupported: bool = False
    """It names no flaw, and only says that these versions are no longer maintained."""


class Cycle(NamedTuple):
    """A line of releases that is supported as one, such as PHP 8.2."""

    name: str
    ends: str | None
    """The first day without support. It is empty if that day is past but unknown, and None if none is planned."""
    link: str | None

    def has_ended(self, day: str) -> bool:
        return self.ends is not None and self.ends <= day


class Known(NamedTuple):
    """An advisory or a cycle, with the day on which an update brought it and the day on which one took it away."""

    fact: Advisory | Cycle
    since: str
    until: str | None = None


class Source(NamedTuple):
    address: str
    """The URL or the file from which it is read."""
    updated: str | None = None
    """The last day on which that succeeded."""


class Revision(NamedTuple):
    """An update that changed what is known."""

    day: str
    token: str


class AdvisoryData(NamedTuple):
    """All that the updates have brought. Withdrawn facts are kept, so that each day is judged by its own knowledge."""

    sources: Mapping[SourceName, Source] = {}
    facts: Mapping[str, Sequence[Known]] = {}
    """The facts about each technology, under the `technology_key` of its name."""
    revisions: Sequence[Revision] = ()

    def on(self, day: str) -> "Advisories":
        return Advisories(self, day)


class Advisories(NamedTuple):
    """What was known on one day."""

    data: AdvisoryData
    day: str

    def about(self, technology: str) -> list[Advisory | Cycle]:
        known = self.data.facts.get(technology_key(technology), ())
        return [fact for fact, since, until in known if since <= self.day and (until is None or self.day < until)]


def technology_key(name: str) -> str:
    """Drops the case and the punctuation in which names differ, so that `jquery-ui` is `jQuery UI`."""
    return re.sub(r"[^a-z0-9]", "", name.lower())
