"""The kinds of work that are done for a site each day. A new kind is declared here, and added to `TASK_KINDS`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sitegauge.metrics import find_metric, select_metrics
from sitegauge.model.failure import UsageError
from sitegauge.model.profile import HistoryKey, Profile, Series

if TYPE_CHECKING:
    from sitegauge.metrics.metric import Metric


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskKind:
    """All that the sweep, the fan-out, the ledger and replay know about one kind of task."""

    name: str
    """A message asks for it by this name, or by its profile or its own metric."""
    series: Series = "desktop"
    """The series of a site's days in which its results are stored."""
    every_days: int = 1
    """It is due when its last success is this many days old."""
    switch: str | None = None
    """The switch of a tracked site that asks for this kind. Without one, every site gets it."""
    own_metric: str | None = None
    """The one metric that it measures, by which messages ask for it. The scan has none, and measures all others."""
    time_limit: float
    """The seconds that one attempt may take."""
    needs_browser: bool = False
    """Whether it starts a browser even for a site that has the browser switched off."""
    runs_alone: bool = False
    """Whether its figures suffer on a busy machine, so that no other task may run beside it."""
    most_at_once: int = 64
    runs_on_request: bool = False
    """Whether it is quick enough for someone to wait for it, on a server that is busy with other things."""

    @property
    def profile(self) -> Profile:
        return HistoryKey("", self.series).profile

    @property
    def is_scan(self) -> bool:
        """Whether it measures all that one load can give."""
        return self.name == "scan"

    def metrics(self) -> "list[Metric[Any]]":
        if self.own_metric:
            return [find_metric(self.own_metric)]
        return select_metrics(profile=self.profile) if self.is_scan else []

    def record_names(self) -> list[str]:
        """Names the records of a finished task. One that measures no metric stores a record under its own name."""
        return [metric.name for metric in self.metrics()] or [self.name]


SCAN = TaskKind(name="scan", time_limit=45, runs_on_request=True)
MOBILE_SCAN = replace(SCAN, switch="mobile", series="mobile")
LIGHTHOUSE = TaskKind(
    name="lighthouse", switch="lighthouse", own_metric="lighthouse", time_limit=100, needs_browser=True, runs_alone=True
)
CHECK = TaskKind(name="check", switch="check", series="check", every_days=7, time_limit=600, most_at_once=4)

TASK_KINDS = (SCAN, MOBILE_SCAN, LIGHTHOUSE, CHECK)
"""A sweep runs the kinds in this order."""


def kinds_wanted(switches: Mapping[str, bool]) -> list[TaskKind]:
    """Returns the kinds that a tracked site with these switches gets."""
    return [kind for kind in TASK_KINDS if kind.switch is None or switches[kind.switch]]


def kind_measuring(metric: str | None) -> TaskKind:
    """Returns the kind that measures this metric, which is the scan unless another kind owns it."""
    return next((kind for kind in TASK_KINDS if kind.own_metric == metric), SCAN)


def kind_asked_for(name: object, profile: object, metric: str | None) -> TaskKind:
    """Returns the kind that a message asks for. Without a name, it is the one that measures the metric."""
    name = kind_measuring(metric).name if name is None else name
    for kind in TASK_KINDS:
        if (kind.name, kind.profile) == (name, profile) and (metric is None or kind_measuring(metric).name == name):
            return kind
    measuring = f" that measures {metric}" if metric else ""
    raise UsageError(f"There is no task {str(name)[:60]!r} on the profile {str(profile)[:60]!r}{measuring}")
