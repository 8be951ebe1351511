"""Compares two days that were measured by different rules, by measuring both captures again with the same ones."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

from sitegauge.capture.serialization import LostCaptureError, unpack
from sitegauge.metrics.metric import Metric
from sitegauge.model.capture import Need, StoredCapture
from sitegauge.model.change import Difference
from sitegauge.model.comparison import Comparison
from sitegauge.model.record import Record
from sitegauge.model.settings import Settings
from sitegauge.page.page import Page
from sitegauge.scanning.measure import measure
from sitegauge.scanning.packs import installed_packs
from sitegauge.scanning.stored_capture import probe_hash
from sitegauge.store.protocol import Blobs

Packs = tuple[Path, ...]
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
    packs = installed_packs(settings)
    found = _differences(metric, before, after, packs, older)
    if not found or before.probes.get(metric.name) == after.probes.get(metric.name):
        return found
    # The browser was asked other questions on the two days, and an answer to a new question is no change of the site.
    shared = _with_shared_answers(before, after, metric), _with_shared_answers(after, before, metric)
    certain = _differences(metric, *shared, packs, older) or []
    for fewer in _packs_asked_about(metric, before, packs):
        certain += _differences(metric, before, after, fewer, older) or []
    subjects = {difference.subject for difference in certain}
    return [difference for difference in found if difference.subject in subjects]


def can_serve(kept: StoredCapture, metric: Metric[Any]) -> bool:
    """Whether the load gathered what the metric needs."""
    was_probed = not metric.probe or kept.capture.source == "served" or metric.name in kept.probes
    return was_probed and (metric.needs & ~Need.STYLE_USAGE) in kept.gathered


def _differences(
    metric: Metric[Any], before: StoredCapture, after: StoredCapture, packs: Packs, older: Summaries
) -> list[Difference] | None:
    old, new = (measure(metric, Page(kept.capture, packs)) for kept in (before, after))
    if old.status != "ok" or new.status != "ok":
        return None
    if metric.basis and metric.basis(old.value) != metric.basis(new.value):
        return None
    recent = [metric.summarize(old.value), *older]
    return list(metric.differences(Comparison(old.value, new.value, metric.summarize(new.value), recent)))


def _packs_asked_about(metric: Metric[Any], kept: StoredCapture, packs: Packs) -> Iterator[Packs]:
    """Yields the installed packs without the one or two added since this capture, if that explains its probe."""
    for size in range(len(packs) - 1, max(len(packs) - 3, -1), -1):
        for fewer in combinations(packs, size):
            if probe_hash(metric, fewer) == kept.probes.get(metric.name):
                yield fewer
                return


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
