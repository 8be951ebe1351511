"""Prepares a capture to be stored, and measured again later."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Any

from sitegauge.capture.plan import Plan
from sitegauge.metrics.metric import Metric
from sitegauge.model.capture import NEEDS_BROWSER, Need, StoredCapture
from sitegauge.model.report import Outcome
from sitegauge.page.page import Page, ReferenceData
from sitegauge.scanning.measure import measure


def prepare_for_storage(
    page: Page, plan: Plan, metrics: Sequence[Metric[Any]], outcomes: Mapping[str, Outcome]
) -> tuple[StoredCapture, list[str]]:
    """Returns the capture with its secrets masked, and the metrics that give their outcome again when run on it.

    A mask can shift a figure, such as a compressed size. The true figure is stored then, and no replay replaces it.
    """
    masked = Page(plan.secrets.mask(page.capture), page.reference_data)
    masked.reuse = page.reuse
    agreeing = [
        metric.name
        for metric in metrics
        if masked.capture is page.capture
        or metric.has_own_load
        or measure(metric, masked).to_dict() == outcomes[metric.name].to_dict()
    ]
    return _describe(masked, plan, metrics), agreeing


def _describe(page: Page, plan: Plan, metrics: Sequence[Metric[Any]]) -> StoredCapture:
    capture = page.capture
    if capture.lighthouse is not None:
        return StoredCapture(capture, Need.LIGHTHOUSE)
    gathered = plan.needs | Need.HEADERS | Need.DOCUMENT
    gatherers = frozenset(gatherer.name for gatherer in plan.gatherers)
    if capture.source == "served":
        return StoredCapture(capture, gathered & ~NEEDS_BROWSER, gatherers=gatherers)
    probes = {metric.name: digest for metric in metrics if (digest := probe_hash(metric, page.reference_data))}
    return StoredCapture(capture, gathered | Need.RENDERING, probes, gatherers)


def probe_hash(metric: Metric[Any], reference_data: ReferenceData) -> str | None:
    return sha256(metric.probe(reference_data).script.encode()).hexdigest()[:16] if metric.probe else None
