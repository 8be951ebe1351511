"""Reads a day of all sites from the store as rows, a few sites at a time."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date as calendar_date
from datetime import timedelta
from functools import partial
from itertools import islice
from typing import NamedTuple

from sitegauge.exporting.rows import MEASUREMENTS, change_row, finding_row, row_of, site_cells
from sitegauge.exporting.schema import Columns, Row, Schema, TableName
from sitegauge.history.changes import Feed
from sitegauge.history.days import History, in_report_order
from sitegauge.history.findings.lists import FindingList
from sitegauge.history.findings.stored import StoredFinding
from sitegauge.history.replay import sites_with_history
from sitegauge.model.profile import HistoryKey
from sitegauge.model.stored.record import Day, Record
from sitegauge.store.protocol import Store
from sitegauge.tracking.lists.own_columns import headings_of
from sitegauge.tracking.sites import Labels, Sites

_SITES_AT_ONCE = 64
_REQUESTS_AT_ONCE = 32
_DAYS_TRIED_BLINDLY = 31
_NO_LABELS = Labels(None, {})


class _SiteDay(NamedTuple):
    key: HistoryKey
    records: Mapping[str, Record]
    wrong_page: str | None


class DayReader:
    """Reads the days of all sites or of one group. Ask it for the newest day first, and for each day only once."""

    def __init__(self, history: History, group: str | None = None, earlier: Columns | None = None) -> None:
        """`earlier` has the columns of `sites` in the export that is being added to."""
        self._history = history
        sites = Sites(history.store.entries)
        self._members = sites.keys_in(group)
        self._labels = {key: labels for key, labels in sites.labels().items() if self._admits(key)}
        self.schema = Schema(headings_of(labels.columns for labels in self._labels.values()), earlier)
        self._unread_findings = iter(FindingList(history.store, include_closed=True, among=self._members))
        self._findings: list[StoredFinding] = []
        self._read_back_to: str | None = None
        self.lost: list[str] = []
        """Names each value that the store should have had, and had not."""

    def dates(self, since: str | None, until: str) -> list[str]:
        """Returns the days that may have something stored, the newest first."""
        if since is None or _days_between(since, until) > _DAYS_TRIED_BLINDLY:
            since, until = _stored_period(self._history.store, since or calendar_date.min.isoformat(), until)
        last = calendar_date.fromisoformat(until)
        return [str(last - timedelta(age)) for age in range(_days_between(since, until) + 1)]

    def rows(self, date: str, tables: Collection[TableName]) -> Iterator[tuple[TableName, Iterable[Row]]]:
        """Yields the day's rows in small batches, each with its table. A day without a stored site yields none."""
        findings = self._findings_on(date)
        stored: set[str] = set()
        for day in self._with_values(self._site_days(date, findings), date, tables):
            stored.add(day.key.site)
            yield from self._rows_of_site(day, tables)
        if stored and "changes" in tables:
            changes = Feed(self._history.store, since=date, until=date, among=self._members)
            yield from (("changes", [change_row(each, self.schema.tables["changes"])]) for each in changes)
        if "findings" in tables:
            # A removed site's findings never close, so only the sites of this day count.
            lasting = self._still_watched([each for each in findings if each.site in stored], date)
            columns = self.schema.tables["findings"]
            yield from (("findings", [finding_row(each, date, columns)]) for each in lasting)

    def _still_watched(self, findings: list[StoredFinding], date: str) -> list[StoredFinding]:
        """Leaves out the findings of a phone or a check that was switched off on that day."""
        if all(each.series == "desktop" for each in findings):
            return findings
        tracked = Sites(self._history.store.entries).tracked_on(date)
        return [
            each for each in findings if each.site not in tracked or tracked[each.site].watches(each.series, each.since)
        ]

    def _admits(self, site: str) -> bool:
        return self._members is None or site in self._members

    def _findings_on(self, date: str) -> list[StoredFinding]:
        """Keeps only one day's findings in memory. The list has the closed ones last, the last to close first."""
        self._findings = [each for each in self._findings if each.since <= date]
        while self._read_back_to is None or self._read_back_to > date:
            if (following := next(self._unread_findings, None)) is None:
                break
            self._read_back_to = following.until
            if following.since <= date:
                self._findings.append(following)
        return [each for each in self._findings if each.lasts_on(date)]

    def _site_days(self, date: str, findings: Iterable[StoredFinding]) -> Iterator[_SiteDay]:
        wrong_pages = {each.history_key: each.finding.rule for each in findings if each.is_wrong_page}
        for day in map(Day.of_the_site, self._history.store.days.on_date(date)):
            key = HistoryKey.parse(day.site)
            if day.records and key.has_scans and self._admits(key.site):
                yield _SiteDay(
                    key, {name: day.records[name] for name in in_report_order(day)}, wrong_pages.get(day.site)
                )

    def _with_values(self, days: Iterator[_SiteDay], date: str, tables: Collection[TableName]) -> Iterator[_SiteDay]:
        """Each value in S3 is a request, so many are made at once. On a disk, threads would only cost time."""
        read = partial(self._read_values, date, [name for name, (table, _) in MEASUREMENTS.items() if table in tables])
        if not self._history.settings.bucket:
            yield from map(read, days)
            return
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            while batch := list(islice(days, _SITES_AT_ONCE)):
                yield from pool.map(read, batch)

    def _read_values(self, date: str, metrics: Iterable[str], day: _SiteDay) -> _SiteDay:
        records = dict(day.records)
        for name in () if day.wrong_page else metrics:
            if (record := records.get(name)) and record.outcome.status == "ok":
                records[name] = replace(record, outcome=self._history.outcome(record))
                if records[name].outcome.error:
                    self.lost.append(f"{name} of {day.key.label} on {date}")
        return day._replace(records=records)

    def _rows_of_site(self, day: _SiteDay, tables: Collection[TableName]) -> Iterator[tuple[TableName, Iterable[Row]]]:
        site, profile = day.key.site, day.key.profile
        for name, (table, rows_of) in MEASUREMENTS.items():
            if name in day.records and (value := day.records[name].outcome.value) is not None:
                yield table, [(site, profile, *row) for row in rows_of(value)]
        if "sites" in tables:
            group, own = self._labels.get(site, _NO_LABELS)
            cells = {"site": site, "profile": profile, "group": group, **site_cells(day.records, day.wrong_page)}
            cells |= {self.schema.column_of[heading]: cell for heading, cell in own.items()}
            yield "sites", [row_of(cells, self.schema.tables["sites"])]


def _stored_period(store: Store, since: str, until: str) -> tuple[str, str]:
    """Narrows a period to its first and last stored day. If it has none, the first comes after the last.

    Neither store lists its dates, so each site is asked for a day outside of those that were found so far.
    """
    first, last = until, since
    for key in sites_with_history(store):
        first = next((day.date for day in store.days.of_site(key, since, first)), first)
        if last < until:
            last = next((day.date for day in store.days.of_site(key, last, until, newest_first=True)), last)
    return first, last


def _days_between(first: str, last: str) -> int:
    return (calendar_date.fromisoformat(last) - calendar_date.fromisoformat(first)).days
