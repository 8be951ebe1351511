"""Chooses the sites of a monthly report, and writes the file."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from sitegauge.model import clock
from sitegauge.model.failure import UsageError
from sitegauge.model.target import Target
from sitegauge.reports.html import long_day, self_contained, template_environment
from sitegauge.reports.monthly import summary
from sitegauge.reports.monthly.month import Month
from sitegauge.reports.monthly.plain_words import address_of
from sitegauge.reports.monthly.site_month import read_site_month
from sitegauge.scanning.concurrency import in_order
from sitegauge.store.protocol import Store
from sitegauge.tracking.sites import Sites

MAX_SITES = 200
_PICTURE_BYTES = 2_800_000  # of all sites together. Base64 adds a third, and Lambda's answers end at 6 MB.
_WORKERS = 8
_WORST_FIRST = ("poor", "fair", None, "good")
_TEMPLATES = template_environment()


class MonthlyReport(NamedTuple):
    html: str
    file_name: str


class _Subject(NamedTuple):
    """What a report is about."""

    name: str
    tracked_since: Mapping[str, str | None]
    """For the key of each site, the day from which it is tracked, if it is."""


def monthly_report(store: Store, month: str, site: str | None = None, group: str | None = None) -> MonthlyReport:
    """Returns the report on a site, on a group, or else on all tracked sites. It checks what the user typed."""
    period = Month.parse(month, clock.today())
    subject = _subject(Sites(store.entries), site, group)
    if period.first > period.today:
        raise UsageError(f"{period.name} has not begun. Today is {long_day(period.today)} in UTC")
    room = _PICTURE_BYTES // len(subject.tracked_since)
    at_the_end = Sites(store.entries).tracked_on(period.last)
    read = in_order(
        lambda key: read_site_month(store, key, subject.tracked_since[key], at_the_end.get(key), period, room),
        list(subject.tracked_since),
        _WORKERS,
    )
    sites = sorted(filter(None, read), key=lambda each: _WORST_FIRST.index(summary.verdict_on(each).rating))
    if not any(each.has_days for each in sites):
        raise UsageError(f"Nothing is stored for {subject.name} in {period.name}. {_what_is_stored(store, subject)}")
    html = self_contained(
        _TEMPLATES.get_template("monthly.html"),
        ("base.css", "monthly.css"),
        name=subject.name,
        month=period,
        sites=sites,
        summary=summary,
    )
    slug = "-".join(re.findall("[a-z0-9]+", subject.name.lower()))[:60]
    return MonthlyReport(html, f"{slug or 'report'}-{period.key}.html")


def _subject(sites: Sites, site: str | None, group: str | None) -> _Subject:
    # An empty name, as from a shell variable that is not set, must never widen the report to other clients' sites.
    if site is not None and group is not None:
        raise UsageError("A report is about a site or about a group. Give only one of them")
    if site is not None:
        tracked = sites.get(key := Target.parse(site).key)
        return _Subject(address_of(key), {key: tracked.since if tracked else None})
    members = list(sites.all()) if group is None else sites.in_group(group)
    if not members:
        raise UsageError("No site is tracked. `sitegauge sites add URL` adds one")
    if len(members) > MAX_SITES:
        raise UsageError(f"A report covers at most {MAX_SITES} sites, not {len(members):,}. Choose a smaller group")
    name = "all sites" if group is None else members[0].group or group
    return _Subject(name, {each.key: each.since for each in members})


def _what_is_stored(store: Store, subject: _Subject) -> str:
    ends = [
        day.date
        for key in subject.tracked_since
        for newest_first in (False, True)
        if (day := next(store.days.of_site(key, newest_first=newest_first), None))
    ]
    if ends:
        return f"The stored days run from {long_day(min(ends))} to {long_day(max(ends))}"
    if any(subject.tracked_since.values()):
        return "No day has been collected yet. `sitegauge daily` collects today"
    return "The site is not tracked, and has no history"
