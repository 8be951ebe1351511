"""Picks the key numbers that a client is shown, from the days whose figures can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_low

from sitegauge.history.findings.site_calendar import FindingCalendar
from sitegauge.history.timeline import have_same_rules
from sitegauge.model.stored.record import Day, Record
from sitegauge.reports.monthly.month import Month
from sitegauge.reports.monthly.plain_words import FIGURES, Wording
from sitegauge.reports.trends import Trend, trends_of


@dataclass(frozen=True, slots=True)
class Figure:
    wording: Wording
    trend: Trend
    by_day: Sequence[tuple[str, float]]
    """The figures that were measured in the same way as the last one, and so compare with it, oldest first."""

    @property
    def is_timing(self) -> bool:
        """A timing differs with each load, so its typical value says more than its first and last."""
        return self.trend.key.unit == "ms" or self.trend.key.name == "performance"

    @property
    def typical(self) -> float:
        return median_low(figure for _, figure in self.by_day)


def whole_part_of(day: Day, calendar: FindingCalendar) -> Day:
    """Returns the day without the metrics that failed, or that were measured on a page with something missing."""
    whole = {
        name: record
        for name, record in day.records.items()
        if record.outcome.status == "ok"
        and not record.outcome.is_partial
        and not calendar.missed_a_file(name, day.date)
    }
    return replace(day, records=whole)


def figures_of(days: Sequence[Day], month: Month) -> list[Figure]:
    """`days` hold only whole records. Each chart spans the month, and has a gap for each day that is missing."""
    by_date = {day.date: day for day in days}
    every_day = [by_date.get(day, Day("", day, {})) for day in month.dates if day <= month.last]
    trends = {trend.key.name: trend for trend in trends_of(every_day)}
    figures = []
    for name in filter(trends.__contains__, FIGURES):
        trend = replace(trends[name], bridges_gaps=False)
        records = {point.date: by_date[point.date].records[trend.key.metric] for point in trend.points}
        last = records[trend.points[-1].date]
        by_day = [(day, each.summary[trend.key.entry]) for day, each in records.items() if _compares(each, last)]
        figures.append(Figure(FIGURES[name], trend, by_day))
    return figures


def _compares(one: Record, other: Record) -> bool:
    return have_same_rules(one, other) and one.outcome.source == other.outcome.source
