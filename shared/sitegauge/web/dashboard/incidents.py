"""Sets each of a site's findings among its days: the one before it, its first, and the one on which it was gone."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from sitegauge.history.findings.site_calendar import FindingCalendar
from sitegauge.history.findings.stored import StoredFinding
from sitegauge.model.advisories import ADVISORY_RULES
from sitegauge.model.stored.record import Day
from sitegauge.reports.looks import screenshot_of
from sitegauge.store.protocol import Store
from sitegauge.web.dashboard.rendering import days_after


class Moment(NamedTuple):
    label: str
    date: str
    screenshot: str | None


class Incident(NamedTuple):
    """A finding, with those of its days that are still stored."""

    stored: StoredFinding
    moments: list[Moment]

    @property
    def is_visible(self) -> bool:
        """Whether the screenshots of its days differ, so that they are worth showing."""
        return len({moment.screenshot for moment in self.moments} - {None}) > 1


def incidents_of(store: Store, findings: Iterable[StoredFinding], calendar: FindingCalendar) -> list[Incident]:
    @cache
    def latest_by(site: str, date: str, *, must_show_the_site: bool) -> Day | None:
        days = (day for day in store.days.of_site(site, until=date, newest_first=True) if day.records)
        return next(filter(shows_the_site, days) if must_show_the_site else days, None)

    def shows_the_site(day: Day) -> bool:
        is_measured = any(record.outcome.status == "ok" for record in day.of_the_site().records.values())
        return is_measured and not calendar.wrong_page_on(day.date)

    def moments(stored: StoredFinding) -> Iterable[Moment]:
        if stored.series == "check":  # its days have no report to open
            return
        dates = {"Before": days_after(stored.since, -1), "First seen": stored.since}
        if stored.finding.rule in ADVISORY_RULES:  # News may open and close it, on days without any load.
            dates = {"In use": stored.since}
        elif stored.until and stored.until != stored.since:
            dates["After"] = stored.until
        for label, date in dates.items():
            if day := latest_by(stored.history_key, date, must_show_the_site=label == "Before"):
                yield Moment(label, day.date, screenshot_of(day))

    return [Incident(stored, list(moments(stored))) for stored in findings]
