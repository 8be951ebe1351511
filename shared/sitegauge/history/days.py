"""Saves reports as a site's days, and reads days back as reports."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple, Self

from sitegauge.capture.serialization import Manifest, pack
from sitegauge.history.due import note_success
from sitegauge.history.findings.lists import FindingList
from sitegauge.history.findings.site_calendar import FindingCalendar
from sitegauge.history.findings.stored import StoredFinding
from sitegauge.history.last_load import read_last_load
from sitegauge.history.values import read_value, stored_value
from sitegauge.metrics import find_metric, metric_names
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.finding import worst_first
from sitegauge.model.profile import HistoryKey, Profile
from sitegauge.model.report import Outcome, Report
from sitegauge.model.settings import Settings
from sitegauge.model.stored.blob_names import screenshot_blob
from sitegauge.model.stored.change import Change
from sitegauge.model.stored.record import Day, Record
from sitegauge.model.target import MAX_URL_LENGTH, Target
from sitegauge.store.opening import open_store
from sitegauge.store.protocol import FIRST_DAY, LAST_DAY, Store

_MAX_TEXT_LENGTH = 400  # a site decides how long its messages are, and an item in DynamoDB has a limit


class SecondLoad(NamedTuple):
    """Describes a load that was made to check what an earlier load of the same day showed."""

    number: int
    errors: tuple[str, ...]
    """The `finding_id` of each error that is confirmed if this load shows it too."""
    repeats_errors: bool = False
    """Whether it came right after the earlier load, and shows all those errors again."""


class Saved(NamedTuple):
    """What follows from a day that was saved."""

    open_findings: list[StoredFinding]
    changes: list[Change]


class History:
    """The stored days of all sites."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self.store = store
        self.settings = settings

    @classmethod
    def open(cls, settings: Settings) -> Self:
        return cls(open_store(settings), settings)

    def save_scan(self, report: Report) -> None:
        """Saves a scan that someone asked to keep, in place of the day's earlier results."""
        if _is_url(report.url):
            self.save(report, report.captured_at[:10], refresh=True)

    def save(self, report: Report, date: str, *, refresh: bool = False, second_load: SecondLoad | None = None) -> Saved:
        """Saves a report under a date."""
        site = str(HistoryKey(Target.parse(report.url).key, report.profile))
        last = read_last_load(self.store, site, date, report, is_second_load=second_load is not None)
        records, blobs = records_of(report, last.manifests)
        if second_load:
            number, confirmed, repeats = second_load
            records = {
                name: replace(each, load_number=number, confirmed=confirmed, repeats_errors=repeats)
                for name, each in records.items()
            }
        return self.save_records(site, date, records, blobs, refresh=refresh, known=last.blobs)

    def save_records(
        self,
        site: str,
        date: str,
        records: Mapping[str, Record],
        blobs: Mapping[str, bytes],
        *,
        refresh: bool = False,
        known: Collection[str] = (),
    ) -> Saved:
        """Saves records under this key, with the plain content of the blobs that they name. `known` ones are there."""
        from sitegauge.history.change_index import updating_index  # Reading days needs none of what it loads.

        # First, so that no record ever names a blob that is not there.
        self.store.blobs.put_compressed({name: content for name, content in blobs.items() if name not in known})
        with self.store.together(), updating_index(self.store, self.settings, site, date, records, blobs) as index:
            self.store.days.write(site, date, records, refresh=refresh)
            note_success(self.store, site, date, records)
        return Saved(index.open_findings, [change for change in index.changes if change.date == date])

    def calendar(self, site: str) -> FindingCalendar:
        """Returns what says which days of the site with this key showed a wrong page, and so have no figures."""
        return FindingCalendar(FindingList(self.store, site, include_closed=True))

    def days(
        self, site: str, since: str | None = None, until: str | None = None, profile: Profile = "desktop"
    ) -> Iterator[Day]:
        """Yields a site's days, oldest first, with summaries in place of values."""
        key = str(HistoryKey(Target.parse(site).key, profile))
        return self.store.days.of_site(key, since or FIRST_DAY, until or LAST_DAY)

    def findings_since(self, site: str, date: str) -> list[StoredFinding]:
        """Returns the findings of the site with this key that lasted on that day or later."""
        return list(FindingList(self.store, site, include_closed=True, closed_since=date))

    def report(self, day: Day, known: Iterable[StoredFinding] | None = None) -> Report:
        """Returns a stored day as a report, with its open findings and the full value of every metric.

        For many days, read `known` once with `findings_since`.
        """
        known = self.findings_since(day.site, day.date) if known is None else known
        findings = (each.said_on(day.date) for each in known if each.lasts_on(day.date) and not each.dismissed)
        latest = max(day.records.values(), key=lambda record: (record.captured_at, record.final_url or ""))
        outcomes = {name: self.outcome(day.records[name]) for name in in_report_order(day)}
        return Report(
            latest.url,
            latest.final_url,
            latest.captured_at,
            outcomes,
            date=day.date,
            profile=HistoryKey.parse(day.site).profile,
            findings=sorted(findings, key=worst_first),
        )

    def outcome(self, record: Record) -> Outcome:
        """Returns a record's outcome with its full value, or a failure if that value is lost."""
        if record.blob is None:
            return record.outcome
        if (value := read_value(self.store.blobs, record.blob)) is None:
            lost = Failure(ErrorCode.INTERNAL, f"The stored value {record.blob} is missing or damaged")
            return Outcome("failed", record.outcome.version, error=lost)
        return replace(record.outcome, value=value)


def records_of(
    report: Report, earlier: Mapping[str, Manifest] | None = None
) -> tuple[dict[str, Record], dict[str, bytes]]:
    """Returns a report's records by metric, and the plain content of the blobs that they name.

    `earlier` has the manifest of each metric's last load, if `pack` is to go by that.
    """
    records, blobs = {}, {}
    final_url = report.final_url and report.final_url[:MAX_URL_LENGTH]
    for name, outcome in report.of_the_site().metrics.items():
        record = Record(_short(outcome), report.url, final_url, report.captured_at)
        if outcome.status == "ok":
            value = stored_value(find_metric(name), outcome.value)
            blobs[value.blob] = value.content
            record = replace(record, summary=value.summary, blob=value.blob, basis=value.basis)
        records[name] = record
    for kept, names in report.captures:
        manifest, parts = pack(kept, next(filter(None, map((earlier or {}).get, names)), None))
        blobs |= parts
        records |= {name: replace(records[name], capture=manifest) for name in names}
    if report.screenshot:
        blobs[screenshot_blob(sha256(report.screenshot).hexdigest())] = report.screenshot
    return records, blobs


def in_report_order(day: Day) -> list[str]:
    """Sorts the names of a day's metrics. One that this release does not know goes last."""
    return sorted(day.records, key=lambda name: find_metric(name).position if name in metric_names() else 1000)


def _is_url(text: str) -> bool:
    try:
        return Target.parse(text).url == text
    except Failure:
        return False


def _short(outcome: Outcome) -> Outcome:
    """Returns the outcome without its value, and with its texts cut to a length that a record may have."""
    error = outcome.error
    return replace(
        outcome,
        value=None,
        incomplete=tuple(gap[:_MAX_TEXT_LENGTH] for gap in outcome.incomplete),
        error=error and error.with_message(error.message[:_MAX_TEXT_LENGTH]),
    )
