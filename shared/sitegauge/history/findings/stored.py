"""A finding as the history keeps it, with its life from the day that it opened to the day that it closed."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any, Self

from sitegauge.model.finding import Finding, Place
from sitegauge.model.profile import HistoryKey, Profile, Series
from sitegauge.model.stored.formats import require_known_format
from sitegauge.scanning.failed_loads import DOWN

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Stage:
    """What a finding said from one day onward. A certificate's warning, for example, becomes an error."""

    date: str
    finding: Finding
    confirmed_on: str | None


@dataclass(frozen=True, slots=True)
class StoredFinding:
    """One life of a finding on one site. If it ends and comes back, that is another life."""

    site: str
    finding: Finding
    """The finding as the latest load that could tell gave it."""
    since: str
    """The first day on which it was seen."""
    until: str | None = None
    """The first day on which it was gone, or None while it lasts."""
    dismissed: bool = False
    confirmed_on: str | None = None
    """The day to announce it: for an error, the day on which a second load showed it. A warning needs only one."""
    series: Series = "desktop"
    """Which of the site's days it follows from: those of a profile, or the scheduled checks."""
    is_outage: bool = False
    """Whether it says that the site was down, or showed a wrong page in place of its own."""
    effects: tuple[str, ...] = ()
    """What a failed style sheet did to the page on its first day. These sentences are not told as changes."""
    stages: tuple[Stage, ...] = ()
    """Its last few wordings, oldest first, from which the index goes on when a day is written again."""

    @property
    def history_key(self) -> str:
        return str(HistoryKey(self.site, self.series))

    @property
    def profile(self) -> Profile:
        return HistoryKey(self.site, self.series).profile

    @property
    def confirmed(self) -> bool:
        return self.confirmed_on is not None

    @property
    def is_open(self) -> bool:
        """Whether it needs attention: it lasts, and nobody has dismissed it."""
        return self.until is None and not self.dismissed

    @property
    def is_wrong_page(self) -> bool:
        """Whether the figures of its days are another page's. To dismiss it is to say that they are the site's."""
        return self.is_outage and self.finding.rule != DOWN and not self.dismissed

    def awaits_second_load(self, date: str) -> bool:
        """Whether it is an error that one load of that day has shown, and no other."""
        return self.is_open and not self.confirmed and (self.stages[-1].date if self.stages else self.since) == date

    def lasts_on(self, date: str) -> bool:
        return self.since <= date and (self.until is None or date < self.until)

    def said_on(self, date: str) -> Finding:
        """Returns the finding as it was worded on that day, or else its oldest wording that is kept."""
        stages = [stage for stage in self.stages if stage.date <= date] or self.stages[:1]
        return stages[-1].finding if stages else self.finding

    def as_before(self, date: str) -> Self:
        """Returns the finding as it stood before that day was judged."""
        stages = tuple(stage for stage in self.stages if stage.date < date)
        if not stages:  # its first wordings are no longer kept
            oldest = self.stages[0]
            confirmed_on = oldest.confirmed_on if (oldest.confirmed_on or date) < date else None
            stages = (Stage(self.since, oldest.finding, confirmed_on),)
        return replace(
            self, finding=stages[-1].finding, confirmed_on=stages[-1].confirmed_on, until=None, stages=stages
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "site": self.site,
            "profile": self.profile,
            "rule": self.finding.rule,
            "severity": self.finding.severity,
            "subject": self.finding.subject,
            "message": self.finding.message,
            "advice": self.finding.advice,
            "since": self.since,
            "until": self.until,
            "dismissed": self.dismissed,
            "confirmed": self.confirmed,
            "url": self.finding.url,
            "effects": list(self.effects),
            "task": "check" if self.series == "check" else "scan",
            "found_on": [place._asdict() for place in self.finding.found_on],
        }

    def to_entry(self) -> dict[str, Any]:
        stages = self.stages or (Stage(self.since, self.finding, self.confirmed_on),)
        return {
            "format": FORMAT,
            "series": self.series,
            **{name: getattr(self, name) for name in _PLAIN_FIELDS},
            "effects": list(self.effects),
            "stages": [
                {"date": stage.date, "confirmed_on": stage.confirmed_on, "finding": stage.finding._asdict()}
                for stage in stages
            ],
        }

    @classmethod
    def from_entry(cls, entry: Mapping[str, Any]) -> Self:
        require_known_format(entry["format"], FORMAT)
        stages = tuple(
            Stage(each["date"], finding_from(each["finding"]), each["confirmed_on"]) for each in entry["stages"]
        )
        return cls(
            **{name: entry[name] for name in _PLAIN_FIELDS},
            series=entry.get("series", "desktop"),
            finding=stages[-1].finding,
            confirmed_on=stages[-1].confirmed_on,
            effects=tuple(entry["effects"]),
            stages=stages,
        )


_PLAIN_FIELDS = ("site", "since", "until", "dismissed", "is_outage")


def finding_id(finding: Finding) -> str:
    """Returns a short name for a finding's rule and subject, for use in keys and records."""
    return f"{finding.rule}:{sha256(json.dumps(finding.subject).encode()).hexdigest()[:16]}"


def finding_from(fields: Mapping[str, Any]) -> Finding:
    known: dict[str, Any] = {name: tuple(each) if isinstance(each, list) else each for name, each in fields.items()}
    known["found_on"] = tuple(map(Place._make, known["found_on"]))
    return Finding(**{name: each for name, each in known.items() if name in Finding._fields})
