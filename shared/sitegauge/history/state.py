"""A site's latest state is one small entry, so that the views over all sites read no days."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from sitegauge.history.feed_keys import TECHNOLOGIES
from sitegauge.metrics import key_numbers
from sitegauge.model.failure import Failure
from sitegauge.model.stored.formats import require_known_format
from sitegauge.model.stored.record import Record

STATES = "state"
FORMAT = 1

_ATTEMPT = "attempt:"
_OUTAGE = "outage"
_SHOWN = ("title", "screenshot", "colors", "most_used", "grade", TECHNOLOGIES, "several_versions")


class TechnologyInUse(NamedTuple):
    """A technology that a site was last seen to use."""

    name: str
    version: str | None
    category: str | None
    several_versions: Sequence[str] = ()
    """The versions of its copies, the oldest first. It is empty if `version` says all."""

    @property
    def versions(self) -> Sequence[str]:
        return self.several_versions or ([self.version] if self.version else [])

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, "version": self.version, "category": self.category, "versions": self.versions}


class Outage(NamedTuple):
    """A site is down, or shows a wrong page in place of its own."""

    rule: str
    """This is `down`, or the rule that knew the wrong page, such as `error-page` or `redirects-away`."""
    since: str
    message: str


@dataclass(frozen=True, slots=True)
class SiteState:
    """What is known of a site now. Each part is from the latest day on which its metric succeeded."""

    site: str
    tracked: bool = True
    date: str | None = None
    """The day of the site's last figures, or None if there are none. A day with a wrong page gives none."""
    title: str | None = None
    screenshot: str | None = None
    """The SHA-256 that names the screenshot and its thumbnail."""
    palette: Sequence[str] = ()
    """The screenshot's hex colours, largest first, or else the colours that the CSS uses most."""
    grade: str | None = None
    numbers: Mapping[str, float] = field(default_factory=dict)
    """The key numbers, by name. One that was never measured is absent."""
    technologies: Sequence[TechnologyInUse] = ()
    attempted_on: str | None = None
    failure: Failure | None = None
    """Why the latest attempt, that of `attempted_on`, failed for at least one metric."""
    incomplete: Sequence[str] = ()
    """The names of the numbers that were measured on only a part of the page."""
    outage: Outage | None = None
    """It is set while the site is down or shows a wrong page. The figures are then those of `date`."""
    measured: Sequence[str] = ()
    """The metrics that have succeeded. They tell a site that uses no technology from one that was not looked at."""

    @classmethod
    def from_entry(
        cls, site: str, entry: Mapping[str, Any], is_current: Callable[[str], bool], *, tracked: bool
    ) -> Self:
        """Reads a stored state, leaving out what comes from days that are not current."""
        require_known_format(entry["format"], FORMAT)
        attempts, successes = [], {}
        for name, stored in entry.items():
            if name != "format" and is_current(stored["date"]):
                if name.startswith(_ATTEMPT):
                    attempts.append(stored)
                elif "summary" in stored:
                    successes[name] = stored
        outage = entry.get(_OUTAGE, {})
        attempted_on = max((attempt["date"] for attempt in attempts), default=None)
        errors = [attempt["error"] for attempt in attempts if "error" in attempt and attempt["date"] == attempted_on]
        partial = {metric for metric, success in successes.items() if "incomplete" in success}

        def read(metric: str, name: str) -> Any:
            return successes[metric]["summary"].get(name) if metric in successes else None

        numbers = {key.name: found for key in key_numbers() if (found := read(key.metric, key.entry)) is not None}
        several = read(TECHNOLOGIES, "several_versions") or {}
        return cls(
            site,
            tracked,
            date=max((success["date"] for success in successes.values()), default=None),
            title=read("page", "title"),
            screenshot=read("screenshot-colors", "screenshot"),
            palette=read("screenshot-colors", "colors") or read("css-colors", "most_used") or (),
            grade=read("headers", "grade"),
            numbers=numbers,
            technologies=[
                TechnologyInUse(name, version, category, several.get(name, ()))
                for name, version, category in read(TECHNOLOGIES, TECHNOLOGIES) or ()
            ],
            attempted_on=attempted_on,
            failure=Failure.from_dict(min(errors, key=lambda error: error["code"])) if errors else None,
            incomplete=[key.name for key in key_numbers() if key.metric in partial and key.name in numbers]
            if partial
            else [],
            outage=Outage(outage["rule"], outage["since"], outage["message"]) if "rule" in outage else None,
            measured=sorted(successes),
        )

    @property
    def complete_numbers(self) -> Mapping[str, float]:
        return {name: figure for name, figure in self.numbers.items() if name not in self.incomplete}

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__} | {
            "technologies": [technology.to_dict() for technology in self.technologies],
            "failure": self.failure and self.failure.to_dict(),
            "outage": self.outage and self.outage._asdict(),
        }


def attempt_field(metric: str, date: str, record: Record) -> dict[str, Any]:
    """Returns the field for a metric's latest attempt. Each metric has its own, so no writer touches another's."""
    error = record.outcome.error
    return {_ATTEMPT + metric: {"date": date, **({"error": error.to_dict()} if error else {})}}


def success_field(metric: str, date: str, summary: Mapping[str, Any], *, is_partial: bool) -> dict[str, Any]:
    """Returns the field for a metric's latest success. It is kept small, since the views read those of all sites."""
    shown = {*_SHOWN, *(key.entry for key in key_numbers() if key.metric == metric)}
    kept = {"date": date, "summary": {name: entry for name, entry in summary.items() if name in shown}}
    return {metric: kept | {"incomplete": True} if is_partial else kept}


def no_success_field(metric: str, date: str) -> dict[str, Any]:
    """Returns the field that takes back a metric's only success, because that turned out to be a wrong page's."""
    return {metric: {"date": date}}


def outage_field(date: str, outage: Outage | None) -> dict[str, Any]:
    """Returns the field that says whether the site had an outage on its newest day."""
    return {_OUTAGE: {"date": date, **(outage._asdict() if outage else {})}}


def without_days_before(entry: Mapping[str, Any], date: str) -> dict[str, Any] | None:
    """Returns the entry without the fields of earlier days, or None if no field is left."""
    kept = {name: each for name, each in entry.items() if name != "format" and each["date"] >= date}
    return {"format": entry["format"], **kept} if kept else None
