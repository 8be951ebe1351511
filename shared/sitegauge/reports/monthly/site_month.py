"""Reads all that a report says about one site. It asks the store for nothing but that site's own keys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sitegauge.history.changes import Feed
from sitegauge.history.findings.lists import FindingList
from sitegauge.history.findings.site_calendar import FindingCalendar
from sitegauge.history.findings.stored import StoredFinding
from sitegauge.model.profile import SERIES, HistoryKey
from sitegauge.model.stored.record import Day
from sitegauge.model.text import shortened
from sitegauge.reports.monthly.availability import CHECKED, SHOWED_THE_SITE, Seen, seen_by_day
from sitegauge.reports.monthly.figures import Figure, figures_of, whole_part_of
from sitegauge.reports.monthly.month import Month
from sitegauge.reports.monthly.pictures import BeforeAndAfter, before_and_after
from sitegauge.reports.monthly.plain_words import address_of, without_secrets
from sitegauge.reports.monthly.problems import Problem, problems_of
from sitegauge.reports.monthly.upgrades import SoftwareChange, software_changes
from sitegauge.store.protocol import Store
from sitegauge.tracking.tracked_site import TrackedSite

_LONGEST_NAME = 100


@dataclass(frozen=True, slots=True)
class SiteMonth:
    address: str
    title: str | None
    has_days: bool
    began: str | None
    """The day of the site's first check, if that is in this month and not its first day."""
    seen: Mapping[str, Seen]
    problems: Sequence[Problem]
    dismissed: int
    figures: Sequence[Figure]
    looks: BeforeAndAfter
    software: Sequence[SoftwareChange]

    def dates(self, *states: Seen) -> list[str]:
        return [date for date, state in self.seen.items() if state in states]

    @property
    def states(self) -> list[Seen]:
        return list(dict.fromkeys(self.seen.values()))

    @property
    def checked(self) -> list[str]:
        return self.dates(*CHECKED)

    @property
    def available(self) -> list[str]:
        return self.dates(*SHOWED_THE_SITE)

    @property
    def open(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.is_open]

    @property
    def ended(self) -> list[Problem]:
        return [problem for problem in self.problems if not problem.is_open]

    @property
    def upgrades(self) -> int:
        return sum(change.is_upgrade for change in self.software)


def read_site_month(
    store: Store, site: str, tracked_since: str | None, at_the_end: TrackedSite | None, month: Month, room: int
) -> SiteMonth | None:
    """Returns None for a site that had not been added yet.

    `at_the_end` is how it was tracked on the month's last day. `room` is the number of bytes for its pictures.
    """
    days = {day.date: day.of_the_site() for day in store.days.of_site(site, month.first, month.last) if day.records}
    earliest = next((day.date for day in store.days.of_site(site) if day.records), None)
    start = min(filter(None, (earliest, tracked_since)), default=None)
    if start is None or start > month.last:
        return None
    findings = {series: _findings_of(store, HistoryKey(site, series), month, at_the_end) for series in SERIES}
    seen = seen_by_day(month, days, findings["desktop"], start)
    calendar = FindingCalendar((), findings["desktop"])
    real_days = [day for date, day in days.items() if seen[date] in SHOWED_THE_SITE]
    whole_days = [whole_part_of(day, calendar) for day in real_days]
    told = {series: [each for each in found if not each.dismissed] for series, found in findings.items()}
    # What is wrong on a computer is mostly wrong on a phone too, and that is one problem.
    told["mobile"] = [each for each in told["mobile"] if not any(_covers(other, each) for other in findings["desktop"])]
    return SiteMonth(
        address=shortened(address_of(site), _LONGEST_NAME),
        title=_title_of(real_days),
        has_days=bool(days),
        began=start if start > month.first else None,
        seen=seen,
        problems=problems_of(told, month, seen),
        dismissed=sum(each.dismissed for found in findings.values() for each in found),
        figures=figures_of(whole_days, month),
        looks=before_and_after(store.blobs, whole_days, room),
        software=software_changes(Feed(store, site, "technologies", since=month.first, until=month.last)),
    )


def _findings_of(store: Store, key: HistoryKey, month: Month, at_the_end: TrackedSite | None) -> list[StoredFinding]:
    """Returns the findings that lasted into the month. One that was gone by its first check did not.

    Of a phone or a check that was switched off, nobody knows what is still open, so only what ended is told.
    """
    found = FindingList(store, str(key), include_closed=True, closed_since=month.first)
    lasted = (each for each in found if each.since <= month.last and not each.since < month.first == each.until)
    return [
        each
        for each in lasted
        if not (at_the_end and each.lasts_on(month.last)) or at_the_end.watches(key.series, each.since)
    ]


def _covers(one: StoredFinding, other: StoredFinding) -> bool:
    """Whether two findings are about the same thing, and the first lasted for as long as the other did."""
    lasted_as_long = one.until is None or (other.until is not None and other.until <= one.until)
    return one.finding.key == other.finding.key and one.since <= other.since and lasted_as_long


def _title_of(days: Sequence[Day]) -> str | None:
    titles = (day.records["page"].summary.get("title") for day in reversed(days) if "page" in day.records)
    title = next(filter(None, titles), None)
    return title and shortened(without_secrets(title), _LONGEST_NAME)
