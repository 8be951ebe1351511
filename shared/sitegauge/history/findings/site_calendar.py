"""Says which of a site's findings lasted on a day, and so whether that day's figures are the site's own."""

from collections.abc import Iterable
from dataclasses import replace

from sitegauge.history.findings.stored import StoredFinding
from sitegauge.model.stored.record import Day

# A page that lacks a file is lighter and quicker than the real one. Without a script it may be emptier, too.
_FLATTERED_WITHOUT_A_SCRIPT = ("network", "vitals", "lighthouse", "html", "screenshot-colors")


def is_missing_file(stored: StoredFinding) -> bool:
    """Whether a finding says that a style sheet or a script of the site's own did not load."""
    return stored.finding.rule == "failed-resource" and stored.finding.severity == "error"


def _flattered_by(stored: StoredFinding) -> tuple[str, ...]:
    """A style sheet's finding names the metrics itself."""
    return stored.finding.distorts or _FLATTERED_WITHOUT_A_SCRIPT


class FindingCalendar:
    """A site's findings by day. It reads the closed ones no further back than it is asked to."""

    def __init__(self, findings: Iterable[StoredFinding], known: Iterable[StoredFinding] = ()) -> None:
        """`findings` come in the order of their stored list. `known` are further ones, in any order."""
        self._unread = iter(findings)
        self._read: list[StoredFinding] = []
        self._known = known

    def wrong_page_on(self, date: str) -> StoredFinding | None:
        """Returns the finding that says that this day's load showed another page in place of the site's."""
        return next((each for each in self._lasting_on(date) if each.is_wrong_page), None)

    def of_the_site(self, day: Day) -> Day:
        """Returns the day for use in trends and tables: if it showed a wrong page, it has no figures."""
        if self.wrong_page_on(day.date) is None:
            return day.of_the_site()
        return replace(day, records={name: replace(record, summary={}) for name, record in day.records.items()})

    def faults(self, metric: str, date: str) -> frozenset[tuple[str, ...]]:
        """Names what distorted a metric's value on that day. Two days compare only if that is the same."""
        lasting = self._lasting_on(date)
        distorting = (each for each in lasting if each.is_wrong_page or metric in each.finding.distorts)
        return frozenset((*each.finding.key, each.since) for each in distorting)

    def missed_a_file(self, metric: str, date: str) -> bool:
        """Whether a style sheet or a script of the site's own failed that day, and so flatters this metric's figures.

        To dismiss the finding does not bring the file back, so it counts all the same.
        """
        return any(is_missing_file(each) and metric in _flattered_by(each) for each in self._lasting_on(date))

    def _lasting_on(self, date: str) -> list[StoredFinding]:
        while not self._read or self._read[-1].until is None or self._read[-1].until > date:
            if (following := next(self._unread, None)) is None:
                break
            self._read.append(following)
        return [each for each in (*self._known, *self._read) if each.lasts_on(date)]
