"""Works out the life of a site's findings from its days: when each opened, was confirmed and closed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import Any

from sitegauge.history import feed_keys
from sitegauge.history.comparison.memory import differences
from sitegauge.history.expected import expectations_by_day
from sitegauge.history.findings.dismissals import Dismissal, read_dismissals
from sitegauge.history.findings.from_advisories import judge_stored_versions, last_technologies
from sitegauge.history.findings.from_checks import CHECK_RECORD, MAX_PLACES, findings_of_check
from sitegauge.history.findings.from_expectations import ReadCapture, judge_records
from sitegauge.history.findings.lists import FindingList, by_place
from sitegauge.history.findings.site_calendar import FindingCalendar
from sitegauge.history.findings.stored import Stage, StoredFinding, finding_id
from sitegauge.history.task_kinds import SCAN, kind_measuring
from sitegauge.history.timeline import Measured, Timeline
from sitegauge.metrics import find_metric, metric_names
from sitegauge.model import clock
from sitegauge.model.advisories import ADVISORY_RULES, AdvisoryData
from sitegauge.model.finding import Finding
from sitegauge.model.profile import HistoryKey
from sitegauge.model.report import BUDGET, MISSING_TEXT, Outcome, Report
from sitegauge.model.rule import EarlierDay
from sitegauge.model.secrets.logs import get_logger
from sitegauge.model.stored.change import Change
from sitegauge.model.stored.record import Day, Record
from sitegauge.scanning.expectations import Expectations
from sitegauge.scanning.failed_loads import DOWN
from sitegauge.scanning.findings import Judgement, Past, judge
from sitegauge.store.protocol import LAST_DAY, Store

_STAGES_KEPT = 4
_MAX_EFFECTS = 10
_MAX_TEXT_LENGTH = 1000  # so that a finding with all its stages stays far below DynamoDB's limit


class FindingLives:
    """Judges one site's days from `since` onward, going on from the findings that were filed before that day."""

    def __init__(
        self,
        store: Store,
        site: str,
        since: str,
        read_value: Callable[[str | None], Any],
        read_capture: ReadCapture,
        advisories: AdvisoryData | None,
    ) -> None:
        self._store = store
        self._site = site
        self._key = HistoryKey.parse(site)
        self._read_value = read_value
        self._read_capture = read_capture
        self._advisories = advisories
        self._lasting: dict[tuple[str, str], StoredFinding] = {}
        self._closed: list[StoredFinding] = []
        self._known: list[StoredFinding] = []
        self.changes: list[Change] = []
        """The beginnings and ends of outages, for the feed."""

        self.timeline = Timeline(store.days.of_site(site, newest_first=True))
        today = clock.today()  # release 0.1 could store a future day
        days = [(age, day) for age, day in self.timeline.days(since) if day.date <= today and day.records]
        by_date, revised = {day.date: (age, day) for age, day in days}, self._days_of_new_advisories(since)
        # What opened before the oldest stored day cannot be worked out again, so it stands.
        self._start = min([*by_date, *revised], default=LAST_DAY)
        filed, earlier = _split(FindingList(store, site, include_closed=True), self._start)
        self.filed = by_place(filed)
        """The stored findings that `findings` replaces."""
        self.calendar = FindingCalendar(earlier, self._known)

        for stored in sorted(filed, key=lambda each: each.since):
            if stored.since < self._start:
                self._lasting.setdefault(stored.finding.key, self._with_dismissal(stored.as_before(self._start)))
        for date in sorted({*by_date, *revised}):
            if date in by_date:
                age, day = by_date[date]
                # A replay's oldest day may have lost the earlier days against which its findings were new.
                has_lost_past = since < date == self._start and not any(self.timeline.days(start=age + 1))
                self._live_through(age, day, [each.finding for each in filed if has_lost_past and each.since == date])
            if date in revised:
                self._apply_new_advisories(date)
        self._update_calendar()
        self.findings = by_place(map(self._with_few_stages, self._known))

    @property
    def outage(self) -> StoredFinding | None:
        """Why the site is not to be seen now. Even if that it is down was dismissed, its figures are old."""
        outages = [each for each in self._lasting.values() if _hides_the_site(each)]
        return max(outages, key=lambda each: (each.finding.rule == DOWN, each.since, each.finding.key), default=None)

    def _update_calendar(self) -> None:
        self._known[:] = [*self._closed, *self._lasting.values()]

    def _live_through(self, age: int, day: Day, presumed_open: Sequence[Finding]) -> None:
        self._update_calendar()
        before = self.outage
        judgement = self._judge(age, day, presumed_open)
        if not judgement.rules:
            return
        confirmed = {name for record in day.records.values() for name in record.confirmed}
        found = {finding.key: finding for finding in map(_bounded, judgement.findings)}
        if before is None and (passed := _passed_outage(day, confirmed)) and passed.key not in found:
            self._note_passed_outage(passed, day.date, confirmed)
        rules = judgement.rules
        if any(each.is_wrong_page and each.finding.rule not in rules for each in self._lasting.values()):
            # The wrong page may well be there still, so what other rules say is not about the site.
            rules = rules & _outage_rules()
        self._close_others(found, rules, day.date)
        for key, finding in found.items():
            if finding.rule in rules:
                seen = self._seen(finding, day.date, is_confirmed=finding_id(finding) in confirmed)
                is_new = key not in self._lasting
                self._lasting[key] = replace(seen, effects=self._effects(finding, age, day)) if is_new else seen
        self._tell_outage(before, self.outage, day.date)

    def _close_others(self, found: Mapping[tuple[str, str], Finding], rules: set[str], date: str) -> None:
        for key, stored in list(self._lasting.items()):
            if key not in found and stored.finding.rule in rules:
                self._closed.append(self._with_dismissal(replace(self._lasting.pop(key), until=date)))

    def _days_of_new_advisories(self, since: str) -> set[str]:
        """Returns the days on which the advisories changed, as far as the site has a stored day by then."""
        revisions = self._advisories.revisions if self._advisories and self._key.has_scans else ()
        dates = {revision.day for revision in revisions if revision.day >= since}
        return {date for date in dates if any(day.date <= date for _, day in self.timeline.days())}

    def _apply_new_advisories(self, date: str) -> None:
        """Judges the site's last known versions on that day, on which it may have been down or not loaded at all."""
        self._update_calendar()
        if self._advisories and (record := last_technologies(self.timeline, self.calendar, date)):
            lasting = [stored.finding for stored in self._lasting.values()]
            judgement = judge_stored_versions(record, self._read_value(record.blob), lasting, self._advisories.on(date))
            found = {finding.key: finding for finding in map(_bounded, judgement.findings)}
            self._close_others(found, judgement.rules, date)
            self._lasting |= {key: self._seen(finding, date, is_confirmed=True) for key, finding in found.items()}

    def _judge(self, age: int, day: Day, presumed_open: Sequence[Finding]) -> Judgement:
        """Returns all that one day says about the site. The findings of a site's own limits belong here too."""
        if not self._key.has_scans:
            return self._judge_check(day)
        if not (records := _records_to_judge(day)):
            return Judgement()
        past = Past(
            days_of=lambda metric: self._earlier_days(metric, Measured(age, day.date, records[metric])),
            open=[*presumed_open, *(stored.finding for stored in self._lasting.values())],
            is_dismissed=lambda finding: self._seen(finding, day.date, is_confirmed=False).dismissed,
        )
        report = _report(records, {name: self._outcome(name, each) for name, each in records.items()})
        judgement = judge(report, past, self._advisories and self._advisories.on(day.date))
        if in_force := [expected for since, expected in self._expectations.items() if since <= day.date]:
            judgement.rules |= {BUDGET, MISSING_TEXT}
            judgement.findings += judge_records(
                in_force[-1],
                records if judgement.shows_the_site else {},
                self._read_capture,
                lasting={finding.key: finding for finding in past.open},
                as_filed={each.finding.key: each.finding for each in self.filed.values() if each.lasts_on(day.date)},
            )
        return judgement

    def _judge_check(self, day: Day) -> Judgement:
        """A check lists all that holds, so whatever else was open is over. One that failed says nothing."""
        record = day.records.get(CHECK_RECORD)
        if record is None or (value := self._read_value(record.blob)) is None:
            return Judgement()
        findings = findings_of_check(value)
        return Judgement(findings, {rule for rule, _ in self._lasting} | {finding.rule for finding in findings})

    @cached_property
    def _expectations(self) -> dict[str, Expectations]:
        return expectations_by_day(self._store.entries, self._site)

    def _outcome(self, metric: str, record: Record) -> Outcome:
        """Reads the value only for a metric with rules, since each read is a request on AWS."""
        if record.outcome.status != "ok" or not find_metric(metric).rules:
            return record.outcome
        if (value := self._read_value(record.blob)) is None:
            return replace(record.outcome, version=0)  # no rule judges a value of an unknown version
        return replace(record.outcome, value=value)

    def _earlier_days(self, metric: str, measured: Measured) -> Iterator[EarlierDay[Any]]:
        for _, date, record in self._real_days_before(metric, measured):
            yield EarlierDay(date, record.summary, partial(self._read_value, record.blob), record.outcome.is_partial)

    def _real_days_before(self, metric: str, measured: Measured) -> Iterator[Measured]:
        if measured.record.outcome.status == "ok":
            earlier = self.timeline.measured_alike(metric, measured)
        else:  # a failure has no way of measuring that an earlier day could share
            records = self.timeline.records(metric, measured.age + 1)
            earlier = (each for each in records if each.record.outcome.status == "ok")
        return (each for each in earlier if self.calendar.wrong_page_on(each.date) is None)

    def _seen(self, finding: Finding, date: str, *, is_confirmed: bool) -> StoredFinding:
        """Returns the finding's life, continued by a day that shows it."""
        stored = self._lasting.get(finding.key)
        was_error = stored is not None and stored.finding.severity == "error"
        confirmed_on: str | None
        if stored and (was_error or finding.severity == "warning"):
            confirmed_on = stored.confirmed_on or date  # another day's load is a second load too
        else:
            needs_second_load = finding.severity == "error" and finding.rule not in ADVISORY_RULES
            confirmed_on = date if is_confirmed or not needs_second_load else None
        stored = stored or StoredFinding(
            self._key.site, finding, date, series=self._key.series, is_outage=finding.rule in _outage_rules()
        )
        if not stored.stages or (finding, confirmed_on) != (stored.finding, stored.confirmed_on):
            stages = (*stored.stages, Stage(date, finding, confirmed_on))
            stored = replace(stored, finding=finding, confirmed_on=confirmed_on, stages=stages)
        return self._with_dismissal(stored)

    def _note_passed_outage(self, finding: Finding, date: str, confirmed: set[str]) -> None:
        passed = self._seen(_bounded(finding), date, is_confirmed=finding_id(finding) in confirmed)
        self._closed.append(self._with_dismissal(replace(passed, until=date)))
        self._tell_outage(None, passed, date)
        self._tell_outage(passed, None, date)

    def _tell_outage(self, before: StoredFinding | None, after: StoredFinding | None, date: str) -> None:
        old, new = (each and each.finding.rule for each in (before, after))
        if after and new != old:
            summary = f"{'Down' if new == DOWN else 'Wrong page'}: {after.finding.message}"
        elif before and not after:
            outage = "being down" if old == DOWN else "showing a wrong page"
            summary = f"Back after {outage} {'earlier that day' if before.since == date else f'since {before.since}'}"
        else:
            return
        since = before.since if before else date
        change = Change(
            self._site, date, feed_keys.AVAILABILITY, summary, old, new, "Availability", since, importance=99
        )
        self.changes.append(change)

    def _effects(self, finding: Finding, age: int, day: Day) -> tuple[str, ...]:
        """Returns the changes that a new finding explains, in the words that the feed would have used."""
        effects: list[str] = []
        for name in finding.distorts:
            record = day.records.get(name)
            if not record or record.outcome.status != "ok" or record.outcome.version != find_metric(name).version:
                continue
            if (earlier := next(self._real_days_before(name, Measured(age, day.date, record)), None)) is None:
                continue
            before, after = self._read_value(earlier.record.blob), self._read_value(record.blob)
            if before is None or after is None:
                continue
            try:
                effects += [line.summary for line in differences(find_metric(name), before, after)]
            except Exception:  # a fault in one metric must not cost the day
                get_logger(__name__).exception("Comparing %s of %s failed", name, self._site)
        return tuple(effects[:_MAX_EFFECTS])

    @cached_property
    def _dismissals(self) -> list[Dismissal]:
        return list(read_dismissals(self._store, self._site).values())

    def _with_dismissal(self, stored: StoredFinding) -> StoredFinding:
        return replace(stored, dismissed=any(dismissal.covers(stored) for dismissal in self._dismissals))

    def _with_few_stages(self, stored: StoredFinding) -> StoredFinding:
        """Keeps the last stages, and the one from which this run started, so that another run gives the same."""
        first = [stage for stage in stored.stages if stage.date < self._start][-1:]
        last = stored.stages[-_STAGES_KEPT:]
        return replace(stored, stages=(*(stage for stage in first if stage not in last), *last))


def _split(findings: Iterable[StoredFinding], date: str) -> tuple[list[StoredFinding], Iterator[StoredFinding]]:
    """Returns the findings that had not closed before that day, and the others, which are still unread."""
    unread = iter(findings)
    recent: list[StoredFinding] = []
    for stored in unread:
        if stored.until and stored.until < date:
            return recent, chain([stored], unread)
        recent.append(stored)
    return recent, unread


def _hides_the_site(stored: StoredFinding) -> bool:
    return stored.is_wrong_page or stored.finding.rule == DOWN


def _outage_rules() -> set[str]:
    rules = (rule for name in metric_names() for rule in find_metric(name).rules)
    return {DOWN, *(rule.name for rule in rules if rule.means_wrong_page)}


def _records_to_judge(day: Day) -> dict[str, Record]:
    """Leaves it to the scan to say whether the site is up. Lighthouse fails for reasons of its own."""
    known = {name: record for name, record in day.of_the_site().records.items() if name in metric_names()}
    scanned = {name: record for name, record in known.items() if kind_measuring(name) is SCAN}
    return known if any(record.outcome.status == "ok" for record in scanned.values()) else scanned


def _report(records: Mapping[str, Record], outcomes: Mapping[str, Outcome]) -> Report:
    """Describes a day's load by its latest record, preferring a success of the scan."""

    def rank(name: str) -> tuple[object, ...]:
        record = records[name]
        return record.outcome.status == "ok", kind_measuring(name) is SCAN, record.captured_at, record.final_url or ""

    latest = records[max(records, key=rank)]
    return Report(latest.url, latest.final_url, latest.captured_at, dict(sorted(outcomes.items())))


def _passed_outage(day: Day, confirmed: set[str]) -> Finding | None:
    """Returns the finding of an outage that a later load of the same day found to be over."""
    records = {name: record for name, record in _records_to_judge(day).items() if kind_measuring(name) is SCAN}
    if not any(record.outcome.status == "ok" for record in records.values()):
        return None
    failed = {
        name: Outcome("failed", record.outcome.version, error=error)
        for name, record in records.items()
        if (error := record.earlier_failure or record.outcome.error)
    }
    if not failed or not (found := judge(_report(records, failed)).findings):
        return None
    has_all_failed = all(name in failed or each.outcome.status == "skipped" for name, each in records.items())
    return found[0] if has_all_failed or finding_id(found[0]) in confirmed else None


def _bounded(finding: Finding) -> Finding:
    texts: dict[str, Any] = {name: getattr(finding, name)[:_MAX_TEXT_LENGTH] for name in ("message", "advice")}
    return finding._replace(**texts, found_on=finding.found_on[:MAX_PLACES])
