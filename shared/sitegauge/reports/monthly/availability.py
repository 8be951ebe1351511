"""Says what the daily check of a site saw on each day of a month."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

from sitegauge.history.findings.stored import StoredFinding
from sitegauge.model.stored.record import Day
from sitegauge.reports.monthly.month import Month
from sitegauge.scanning.failed_loads import DOWN, down_finding


class Seen(StrEnum):
    """Each value is also the class that colours the day."""

    FINE = "fine"
    FAULTY = "faulty"
    """The site showed its page, and had an error that nobody dismissed."""
    INTERRUPTED = "interrupted"
    """One load of the day failed, and a later one showed the site."""
    UNAVAILABLE = "unavailable"
    PLANNED = "planned"
    """The site was down, and someone dismissed that."""
    UNCHECKED = "unchecked"
    """Nothing is stored, or the load failed for a reason that says nothing of the site."""
    OUTSIDE = "outside"
    """The day is before the site's first check, or still to come."""


SHOWED_THE_SITE = (Seen.FINE, Seen.FAULTY, Seen.INTERRUPTED)
CHECKED = (*SHOWED_THE_SITE, Seen.UNAVAILABLE, Seen.PLANNED)


def seen_by_day(
    month: Month, days: Mapping[str, Day], findings: Sequence[StoredFinding], start: str
) -> dict[str, Seen]:
    """`findings` are those of the daily scan, and `start` is the first day on which a check was due."""
    seen = {}
    for date in month.dates:
        if date in days:
            seen[date] = _seen_on(days[date], findings)
        else:  # today's check may be still to come
            seen[date] = Seen.UNCHECKED if start <= date < month.today else Seen.OUTSIDE
    return seen


def _seen_on(day: Day, findings: Sequence[StoredFinding]) -> Seen:
    lasting = [each for each in findings if each.lasts_on(day.date)]
    # Lighthouse loads the page by itself, and gives an error page a score too.
    loads = [record for name, record in day.records.items() if name != "lighthouse"]
    has_result = any(record.outcome.status == "ok" for record in loads)
    was_down = any(record.outcome.error and down_finding(record.url, record.outcome.error) for record in loads)
    if was_down and any(each.finding.rule == DOWN and each.dismissed for each in lasting):
        return Seen.PLANNED
    if not has_result:
        return Seen.UNAVAILABLE if was_down else Seen.UNCHECKED
    told = [each for each in lasting if not each.dismissed]
    if any(each.is_outage for each in told):
        return Seen.UNAVAILABLE
    if any(each.is_outage and not each.dismissed and each.since == each.until == day.date for each in findings):
        return Seen.INTERRUPTED
    return Seen.FAULTY if any(each.said_on(day.date).severity == "error" for each in told) else Seen.FINE
