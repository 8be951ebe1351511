"""Arranges a report in sections. The terminal and the HTML templates both draw this layout."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from sitegauge.metrics import find_metric, metric_names
from sitegauge.model.failure import Failure
from sitegauge.model.finding import Finding, worst_first
from sitegauge.model.report import BUDGET, Outcome, Report
from sitegauge.model.shapes import Fact, Listing, Shape


class Run(NamedTuple):
    """Neighbouring shapes of one kind, which can share a row."""

    kind: str
    """One of `fact`, `distribution`, `palette` and `listing`."""
    shapes: Sequence[Shape]


class Section(NamedTuple):
    """What one metric measured."""

    name: str
    title: str
    outcome: Outcome
    runs: Sequence[Run] | None
    """This is None for a stored value that this release cannot read."""


class NotMeasured(NamedTuple):
    """One failure, or one reason to skip, with the names of all the metrics that it stopped."""

    failure: Failure | None
    reason: str | None
    metrics: list[str]


class Notice(NamedTuple):
    """A finding, as it is shown at the top of a report."""

    finding: Finding
    about: str | None
    """The finding's subject, unless that is the page itself or the message names it already."""
    cause: NotMeasured | None
    """The failure that says the same as the finding. The two are shown as one."""


class Layout(NamedTuple):
    """A report, arranged for drawing."""

    report: Report
    sections: Sequence[Section]
    not_measured: Sequence[NotMeasured]

    @property
    def notices(self) -> list[Notice]:
        """The findings, worst first."""
        causes = {cause.failure.message: cause for cause in self.not_measured if cause.failure}
        pages = (self.report.url, self.report.final_url)
        return [
            Notice(finding, unsaid_subject(finding, pages), causes.get(finding.message))
            for finding in sorted(self.report.findings, key=worst_first)
        ]

    @property
    def other_causes(self) -> list[NotMeasured]:
        """What stopped metrics, apart from the failures that a finding tells."""
        told = [notice.cause for notice in self.notices]
        return [cause for cause in self.not_measured if cause not in told]

    @property
    def redirected_to(self) -> str | None:
        """The address at which the load ended, if it is not the one that was asked for."""
        return self.report.final_url if self.report.final_url != self.report.url.partition("#")[0] else None


def lay_out(report: Report) -> Layout:
    """Gives each measured metric a section, and groups the others by what stopped them."""
    sections = []
    causes: dict[object, NotMeasured] = {}
    for name, outcome in report.metrics.items():
        if outcome.status == "ok":
            sections.append(Section(name, metric_title(name), outcome, _runs_of(name, outcome)))
        else:
            cause = (outcome.error.code, outcome.error.message) if outcome.error else outcome.reason
            causes.setdefault(cause, NotMeasured(outcome.error, outcome.reason, [])).metrics.append(name)
    return Layout(report, sections, list(causes.values()))


def unsaid_subject(finding: Finding, pages: Iterable[str | None]) -> str | None:
    """Returns a finding's subject, or None if it is one of the pages or its message names it."""
    is_said = finding.rule == BUDGET or finding.subject in finding.message
    return None if is_said or finding.subject in pages else finding.subject


def metric_title(name: str) -> str:
    return find_metric(name).title if name in metric_names() else name.capitalize()


def most_used(amounts: Mapping[str, float], limit: int) -> dict[str, float]:
    """Keeps the most used colours of a palette, in the palette's own order."""
    kept = set(sorted(amounts, key=lambda color: -amounts[color])[:limit])
    return {color: amount for color, amount in amounts.items() if color in kept}


def in_runs(shapes: Iterable[Shape]) -> list[Run]:
    """Groups neighbouring shapes of one kind, and leaves out those with nothing to show."""
    return [Run(kind.__name__.lower(), list(alike)) for kind, alike in groupby(filter(_has_content, shapes), type)]


def _has_content(shape: Shape) -> bool:
    return isinstance(shape, Fact) or bool(shape.rows if isinstance(shape, Listing) else shape.amounts)


def _runs_of(name: str, outcome: Outcome) -> list[Run] | None:
    if name not in metric_names():
        return None
    metric = find_metric(name)
    try:
        return in_runs(metric.show(outcome.value))
    except (LookupError, TypeError):
        if outcome.version == metric.version:
            raise
        return None
