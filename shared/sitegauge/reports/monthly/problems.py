"""Turns a month's findings into the few lines that a client reads."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from sitegauge.history.findings.from_checks import NOT_ALL_LISTED
from sitegauge.history.findings.stored import StoredFinding
from sitegauge.model.profile import Series
from sitegauge.model.text import counted, shortened
from sitegauge.reports.html import long_day, short_day
from sitegauge.reports.monthly.availability import CHECKED, SHOWED_THE_SITE, Seen
from sitegauge.reports.monthly.month import Month
from sitegauge.reports.monthly.plain_words import Wording, without_secrets, wording_of

_MOST_LISTED = 3
"""More findings of one kind than this become one line, with this many as examples."""
_LONGEST_DETAIL = 240
_FEWEST_CAPPED = 10
"""A scheduled check keeps only so many warnings of a rule, and not all of very many errors."""


@dataclass(frozen=True, slots=True)
class Problem:
    """One finding, or many of one kind."""

    rule: str
    wording: Wording
    series: Series
    is_serious: bool
    is_open: bool
    """Whether it lasted on the report's last day. It may have ended since."""
    since: str
    count: int
    details: Sequence[str]
    duration: str
    dates: str
    true_number: str = ""
    """What a check said of its number of errors, if it did not list them all."""

    @property
    def headline(self) -> str:
        on_phones = " on phones" if self.series == "mobile" else ""
        at_least = "at least " if self.series == "check" and self.count >= _FEWEST_CAPPED else ""
        return self.wording.headline + on_phones + (f" ({at_least}{self.count:,})" if self.count > 1 else "")


def problems_of(
    findings: Mapping[Series, Iterable[StoredFinding]], month: Month, seen: Mapping[str, Seen]
) -> list[Problem]:
    """Returns the serious problems first, and otherwise the oldest."""
    kinds: defaultdict[tuple[Series, Wording, bool, bool], list[StoredFinding]] = defaultdict(list)
    for series, of_series in findings.items():
        for stored in of_series:
            finding = stored.said_on(month.last)
            kinds[series, wording_of(finding), finding.severity == "error", stored.lasts_on(month.last)].append(stored)
    problems = []
    for (series, wording, is_serious, is_open), alike in kinds.items():
        alike.sort(key=lambda each: each.since)
        is_one_line = series == "check" or len(alike) > _MOST_LISTED
        for line in [alike] if is_one_line else [[each] for each in alike]:
            details = dict.fromkeys(_detail(each, series, month) for each in line[:_MOST_LISTED])
            times = _times_of_many(line, month) if len(line) > 1 else _times_of_one(line[0], series, month, seen)
            rule, since = line[0].finding.rule, line[0].since
            problems.append(Problem(rule, wording, series, is_serious, is_open, since, len(line), [*details], *times))
    return sorted(_with_true_numbers(problems), key=lambda problem: (not problem.is_serious, problem.since))


def _with_true_numbers(problems: Sequence[Problem]) -> list[Problem]:
    """Moves a check's note that it lists only some errors into its longest line, since that is no further problem."""
    lines = [problem for problem in problems if problem.rule != NOT_ALL_LISTED]
    for note in (problem for problem in problems if problem.rule == NOT_ALL_LISTED):
        alike = [each for each in lines if each.series == "check" and each.is_serious and each.is_open == note.is_open]
        if longest := max(alike, key=lambda each: each.count, default=None):
            lines[lines.index(longest)] = replace(longest, true_number=note.details[-1])
        else:
            lines.append(note)
    return lines


def _detail(stored: StoredFinding, series: Series, month: Month) -> str:
    finding = stored.said_on(month.last)
    where = f" · found on {finding.found_on[0].page}" if series == "check" and finding.found_on else ""
    return shortened(without_secrets(finding.message + where), _LONGEST_DETAIL)


def _times_of_one(stored: StoredFinding, series: Series, month: Month, seen: Mapping[str, Seen]) -> tuple[str, str]:
    """Returns how long a finding lasted, and a sentence with its dates."""
    since = _day(stored.since, month)
    if stored.until == stored.since:
        return "Part of a day", f"Seen on {since}, and gone later that day."
    if stored.until and stored.until <= month.last:
        duration, dates = (
            _about(stored.since, stored.until),
            f"First seen {since}, gone by {_day(stored.until, month)}.",
        )
    else:
        duration, dates = f"Since {since}", f"Ended later, by {_day(stored.until, month)}." if stored.until else ""
    # A site that is down shows none of its other faults, so those days say nothing about them.
    telling = (*(CHECKED if stored.is_outage else SHOWED_THE_SITE), Seen.OUTSIDE)
    unknown = sum(stored.lasts_on(day) and state not in telling for day, state in seen.items())
    if unknown and series != "check":
        dates += f" It could not be checked on {counted(unknown, 'day')} of that time."
    if stored.finding.severity == "error" and not stored.confirmed:
        dates += " Seen only once."
    return duration, dates.strip()


def _times_of_many(line: Sequence[StoredFinding], month: Month) -> tuple[str, str]:
    first, newest = line[0].since, line[-1].since
    if line[0].lasts_on(month.last):
        return f"Since {_day(first, month)}", "" if newest == first else f"The newest is from {_day(newest, month)}."
    ends = {each.until or month.last for each in line}
    if newest == first and len(ends) == 1:
        return _about(first, max(ends)), f"First seen {_day(first, month)}, gone by {_day(max(ends), month)}."
    return "At various times", f"The first was seen {_day(first, month)}, the last gone by {_day(max(ends), month)}."


def _about(since: str, until: str) -> str:
    days = (date.fromisoformat(until) - date.fromisoformat(since)).days
    return f"About {counted(days, 'day')}" if days else "Part of a day"


def _day(day: str, month: Month) -> str:
    return short_day(day) if day[:4] == month.key[:4] else long_day(day)
