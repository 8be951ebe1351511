"""The kinds of work that are done for a site each day. A new kind is declared here, and added to `TASK_KINDS`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sitegauge.metrics import find_metric, select_metrics
from sitegauge.metrics.metric import Metric


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskKind:
    """All that the sweep, the fan-out, the ledger and replay know about one kind of task."""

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

    def metrics(self) -> list[Metric[Any]]:
        return [find_metric(self.own_metric)] if self.own_metric else select_metrics()


SCAN = TaskKind(time_limit=45)
LIGHTHOUSE = TaskKind(switch="lighthouse", own_metric="lighthouse", time_limit=100, needs_browser=True, runs_alone=True)

TASK_KINDS = (SCAN, LIGHTHOUSE)
"""A sweep runs the kinds in this order."""


def kinds_wanted(switches: Mapping[str, bool]) -> list[TaskKind]:
    """Returns the kinds that a tracked site with these switches gets."""
    return [kind for kind in TASK_KINDS if kind.switch is None or switches[kind.switch]]


def kind_measuring(metric: str | None) -> TaskKind:
    """Returns the kind that measures this metric, which is the scan unless another kind owns it."""
    return next((kind for kind in TASK_KINDS if kind.own_metric == metric), SCAN)
