"""Places a site's key numbers over time for drawing. Positions are in percent, so a chart takes any width."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from sitegauge.metrics import key_numbers
from sitegauge.model.shapes import KeyNumber, format_amount
from sitegauge.model.stored.record import Day

_TOP, _BOTTOM = 12, 94  # room for the points at either end


class Point(NamedTuple):
    date: str
    x: float
    y: float | None
    """This is None on a day on which the metric failed, or the site showed a wrong page."""
    text: str


@dataclass(frozen=True, slots=True)
class Trend:
    key: KeyNumber
    points: Sequence[Point]
    lowest: float
    highest: float
    step: float
    """The width of one day."""
    bridges_gaps: bool = True
    """Whether the line runs on across the days that have no point."""

    def on(self, day: str) -> Point | None:
        return next((point for point in self.points if point.date == day), None)

    @property
    def line(self) -> str:
        return "".join(f"M{_corners(run)}" for run in self._runs())

    @property
    def area(self) -> str:
        return "".join(f"M{run[0].x},100 {_corners(run)} {run[-1].x},100z" for run in self._runs())

    def _runs(self) -> Iterator[list[Point]]:
        """Splits the points at each failed day, which breaks the line."""
        run: list[Point] = []
        for point in self.points:
            if run and (point.y is None or (not self.bridges_gaps and point.x - run[-1].x > 1.5 * self.step)):
                yield run
                run = []
            if point.y is not None:
                run.append(point)
        if run:
            yield run


def trends_of(days: Sequence[Day], wrong_page_dates: Collection[str] = ()) -> list[Trend]:
    """Returns a trend for each key number that any of the days, given oldest first, has. Every scale starts at zero."""
    if not days:
        return []
    ordinals = [date.fromisoformat(day.date).toordinal() for day in days]
    step = 100 / (ordinals[-1] - ordinals[0] + 1)
    places = [round((ordinal - ordinals[0] + 0.5) * step, 2) for ordinal in ordinals]
    return [trend for key in key_numbers() if (trend := _trend(key, days, places, round(step, 2), wrong_page_dates))]


def _trend(
    key: KeyNumber, days: Sequence[Day], places: Sequence[float], step: float, wrong_page_dates: Collection[str]
) -> Trend | None:
    records = [
        (day.date, x, day.records[key.metric]) for day, x in zip(days, places, strict=True) if key.metric in day.records
    ]
    figures = [figure for *_, record in records if (figure := record.summary.get(key.entry)) is not None]
    if not figures:
        return None
    scale = (_BOTTOM - _TOP) / (max(figures) or 1)
    points = []
    for day, x, record in records:
        if (figure := record.summary.get(key.entry)) is not None:
            text = format_amount(figure, key.unit) + (", incomplete" if record.outcome.is_partial else "")
            points.append(Point(day, x, round(_BOTTOM - figure * scale, 1), text))
        elif record.outcome.error:
            points.append(Point(day, x, None, "Failed"))
        elif day in wrong_page_dates:
            points.append(Point(day, x, None, "Wrong page"))
    return Trend(key, points, min(figures), max(figures), step)


def _corners(run: Sequence[Point]) -> str:
    # The last is repeated, so that a day without neighbours is drawn as a dot.
    return " ".join(f"{point.x},{point.y}" for point in (*run, run[-1]))
