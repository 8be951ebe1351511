"""Compares two days that were measured by different rules, by measuring both captures again with the same ones."""

from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

from sitegauge.capture.serialization import LostCaptureError, unpack
from sitegauge.history.comparison.memory import differences
from sitegauge.history.values import basis_of
from sitegauge.metrics.metric import Metric
from sitegauge.model.capture import Need, StoredCapture
from sitegauge.model.settings import Settings
from sitegauge.model.stored.record import Record
from sitegauge.page.page import Page, ReferenceData
from sitegauge.scanning.measure import measure
from sitegauge.scanning.reference_data import load_reference_data
from sitegauge.scanning.stored_capture import probe_hash
from sitegauge.store.protocol import Blobs


class Remeasured(NamedTuple):
    earlier_value: Any
    """The earlier day's value by today's rules."""
    unsure: set[str]
    """The subjects that may differ only because the browser was asked other questions on the two days."""


def measured_by_same_rules(
    blobs: Blobs, metric: Metric[Any], earlier: Record, later: Record, settings: Settings
) -> Remeasured | None:
    """Makes the earlier record comparable with the later one, or returns None if their captures cannot."""
    if not (earlier.capture and later.capture):
        return None
    try:
        before, after = unpack(earlier.capture, blobs.get), unpack(later.capture, blobs.get)
    except LostCaptureError:
        return None
    if not (can_serve(before, metric) and can_serve(after, metric)):
        return None
    reference_data = load_reference_data([metric], settings)
    old = measure(metric, Page(before.capture, reference_data))
    # Today's rules must be those of the later record too, or the two still differ in more than the site.
    if old.status != "ok" or str(later.basis).partition("/")[0] != str(basis_of(metric, old.value)):
        return None
    if before.probes.get(metric.name) == after.probes.get(metric.name):
        return Remeasured(old.value, set())
    # An answer to a new question is no change of the site.
    shared = _with_shared_answers(before, after, metric), _with_shared_answers(after, before, metric)
    certain = _changed_subjects(metric, *shared, reference_data)
    if fewer := _earlier_reference_data(metric, before, reference_data):
        certain |= _changed_subjects(metric, before, after, fewer)
    return Remeasured(old.value, _changed_subjects(metric, before, after, reference_data) - certain)


def can_serve(kept: StoredCapture, metric: Metric[Any]) -> bool:
    """Whether the load gathered what the metric needs."""
    was_probed = not metric.probe or kept.capture.source == "served" or metric.name in kept.probes
    has_parts = all(gatherer.is_optional or gatherer.name in kept.gatherers for gatherer in metric.gatherers)
    return was_probed and has_parts and (metric.needs & ~Need.STYLE_USAGE) in kept.gathered


def _changed_subjects(
    metric: Metric[Any], before: StoredCapture, after: StoredCapture, reference_data: ReferenceData
) -> set[str]:
    old, new = (measure(metric, Page(kept.capture, reference_data)) for kept in (before, after))
    if old.status != "ok" or new.status != "ok":
        return set()
    return {line.subject for line in differences(metric, old.value, new.value)}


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
