"""Finds the metric that can write its value in a given file format."""

from collections.abc import Sequence
from typing import Any

from sitegauge.metrics.metric import Export, Metric
from sitegauge.model.failure import UsageError


def find_export(metrics: Sequence[Metric[Any]], name: str) -> tuple[Metric[Any], Export[Any]]:
    for metric in metrics:
        if name in metric.exports:
            return metric, metric.exports[name]
    offered = ", ".join(f"{export} (of {metric.name})" for metric in metrics for export in metric.exports)
    raise UsageError(f"There is no export {name[:60]!r}. The chosen metrics offer: {offered or 'none'}")
