"""Holds a site's last stored technologies to the advisories of a later day, so that news needs no new load."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from sitegauge.history.feed_keys import TECHNOLOGIES
from sitegauge.history.findings.site_calendar import FindingCalendar
from sitegauge.history.timeline import Timeline
from sitegauge.model.advisories import Advisories
from sitegauge.model.finding import Finding
from sitegauge.model.report import Report
from sitegauge.model.stored.record import Record
from sitegauge.scanning.findings import Judgement, Past, judge_versions


def last_technologies(timeline: Timeline, calendar: FindingCalendar, date: str) -> Record | None:
    """Returns the record of the last day, up to this one, that showed what the site itself is built with."""
    for _, measured_on, record in timeline.records(TECHNOLOGIES):
        is_usable = measured_on <= date and record.outcome.status == "ok" and not record.is_error_page
        if is_usable and calendar.wrong_page_on(measured_on) is None:
            return record
    return None


def judge_stored_versions(record: Record, value: Any, lasting: Collection[Finding], known: Advisories) -> Judgement:
    """`value` is the record's, or None if that is lost."""
    outcomes = {TECHNOLOGIES: replace(record.outcome, value=value)}
    return judge_versions(Report(record.url, record.final_url, record.captured_at, outcomes), Past(open=lasting), known)
