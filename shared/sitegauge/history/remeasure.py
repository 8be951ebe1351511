"""Compares two days that were measured by different rules, by measuring both captures again with the same ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from sitegauge.capture.serialization import LostCaptureError, unpack
from sitegauge.metrics.metric import Metric
from sitegauge.model.capture import Need, StoredCapture
from sitegauge.model.change import Difference
from sitegauge.model.comparison import Comparison
from sitegauge.model.record import Record
from sitegauge.model.settings import Settings
from sitegauge.page.page import Page, ReferenceData
from sitegauge.scanning.measure import measure
from sitegauge.scanning.reference_data import load_reference_data
from sitegauge.scanning.stored_capture import probe_hash
from sitegauge.store.protocol import Blobs

Summaries = Sequence[Mapping[str, Any]]


def differences_by_same_rules(
    blobs: Blobs, metric: Metric[Any], earlier: Record, later: Record, older: Summaries, settings: Settings
) -> list[Difference] | None:
    """Returns None if the captures cannot tell. `older` holds the summaries of the days before the earlier one."""
    if not (earlier.capture and later.capture):
        return None
    try:
        before, after = unpack(earlier.capture, blobs.get), unpack(later.capture, blobs.get)
    except LostCaptureError:
        return None
    if not (can_serve(before, metric) and can_serve(after, metric)):
        return None
    reference_data = load_reference_data([metric], settings)
    found = _differences(metric, before, after, reference_data, older)
    if not found or before.probes.get(metric.name) == after.probes.get(metric.name):
        return found
    # The browser was asked other questions on the two days, and an answer to a new question is no change of the site.
    shared = _with_shared_answers(before, after, metric), _with_shared_answers(after, before, metric)
    certain = _differences(metric, *shared, reference_data, older) or []
    if fewer := _earlier_reference_data(metric, before, reference_data):
        certain += _differences(metric, before, after, fewer, older) or []
    subjects = {difference.subject for difference in certain}
    return [difference for difference in found if difference.subject in subjects]


def can_serve(kept: StoredCapture, metric: Metric[Any]) -> bool:
    """Whether the load gathered what the metric needs."""
    was_probed = not metric.probe or kept.capture.source == "served" or metric.name in kept.probes
    has_parts = all(gatherer.is_optional or gatherer.name in kept.gatherers for gatherer in metric.gatherers)
    return was_probed and has_parts and (metric.needs & ~Need.STYLE_USAGE) in kept.gathered


def _differences(
    metric: Metric[Any], before: StoredCapture, after: StoredCapture, reference_data: ReferenceData, older: Summaries
) -> list[Difference] | None:
    old, new = (measure(metric, Page(kept.capture, reference_data)) for kept in (before, after))
    if old.status != "ok" or new.status != "ok":
        return None
    if metric.basis and metric.basis(old.value) != metric.basis(new.value):
        return None
    recent = [metric.summarize(old.value), *older]
    return list(metric.differences(Comparison(old.value, new.value, metric.summarize(new.value), recent)))


def _earlier_reference_data(metric: Metric[Any], kept: StoredCapture, today: ReferenceData) -> ReferenceData | None:
    """Returns today's data without the one or two packs that were added since this capture, if that gives its probe."""
    candidates = (
        {**today, kind: fewer}
        for kind, packs in today.items()
        for size in range(len(packs) - 1, max(len(packs) - 3, -1), -1)
        for fewer in combinations(packs, size)
    )
    return next((each for each in candidates if probe_hash(metric, each) == kept.probes.get(metric.name)), None)


def _with_shared_answers(kept: StoredCapture, other: StoredCapture, metric: Metric[Any]) -> StoredCapture:
    """Drops the probe's answers that the other capture lacks, since that one may never have been asked."""
    own, others = kept.capture.rendering, other.capture.rendering
    if own is None or others is None:
        return kept
    shared = _shared(own.probes.get(metric.name), others.probes.get(metric.name))
    rendering = replace(own, probes={**own.probes, metric.name: shared})
    return replace(kept, capture=replace(kept.capture, rendering=rendering))


def _shared(answer: Any, other: Any) -> Any:
    if isinstance(answer, dict) and isinstance(other, dict):
        return {question: _shared(answer[question], other[question]) for question in answer if question in other}
    return answer
