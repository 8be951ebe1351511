"""Measures the web vitals of this one load, unthrottled."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from typing_extensions import TypedDict

from sitegauge.capture.gatherers.frame_vitals import FRAME_VITALS, FrameVitals
from sitegauge.metrics.metric import Metric, Summary
from sitegauge.model.capture import Need, Probe
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.shapes import Fact, KeyNumber, Shape, Unit
from sitegauge.model.watched import Figure, Tolerance, Watched
from sitegauge.page.page import Page

_LONG_TASK_MS = 50
_SHIFT_GAP_MS = 1000
_SHIFT_WINDOW_MS = 5000


class VitalsValue(TypedDict):
    """A paint time is null when the page painted no text or image."""

    ttfb_ms: float
    fcp_ms: float | None
    lcp_ms: float | None
    cls: float
    tbt_ms: float
    load_ms: float | None


def measure(page: Page) -> VitalsValue:
    entries = page.rendering.probes.get("vitals")
    if entries is None:
        raise Failure(ErrorCode.BROWSER_CRASH, "The browser gave no timings")
    part = FRAME_VITALS.part_of(page.capture) or FrameVitals(own_largest_size=0, frames=[])
    documents: list[Mapping[str, Any]] = [{**entries, "largest_size": part["own_largest_size"]}, *part["frames"]]
    first_paint = min((each["first_paint"] for each in documents if each["first_paint"]), default=None)
    largest_paint = max(documents, key=lambda each: each["largest_size"])["largest_paint"]
    return {
        "ttfb_ms": round(entries["first_byte"], 1),
        "fcp_ms": first_paint and round(first_paint, 1),
        "lcp_ms": largest_paint and round(largest_paint, 1),
        "cls": round(worst_shift_window(sorted(shift for each in documents for shift in each["shifts"])), 4),
        # The page's long tasks include those of its frames, which share its thread.
        "tbt_ms": round(blocking_time(entries["long_tasks"], first_paint or 0), 1),
        "load_ms": entries["load"] and round(entries["load"], 1),
    }


def worst_shift_window(shifts: Sequence[Sequence[float]]) -> float:
    """Returns CLS: shifts less than a second apart add up, for at most five seconds, and the largest sum counts."""
    worst = window = 0.0
    opened = previous = float("-inf")
    for time, shift in shifts:
        if time - previous >= _SHIFT_GAP_MS or time - opened >= _SHIFT_WINDOW_MS:
            opened, window = time, 0.0
        previous, window = time, window + shift
        worst = max(worst, window)
    return worst


def blocking_time(tasks: Sequence[Sequence[float]], first_paint: float) -> float:
    """Returns TBT: the sum of what exceeds 50 ms in each task's part after the first paint."""
    return sum(max(0.0, start + length - max(start, first_paint) - _LONG_TASK_MS) for start, length in tasks)


def summarize(value: VitalsValue) -> Summary:
    return {"ttfb_ms": value["ttfb_ms"], "lcp_ms": value["lcp_ms"], "cls": value["cls"], "tbt_ms": value["tbt_ms"]}


def show(value: VitalsValue) -> list[Shape]:
    return [
        _rated("TTFB", value["ttfb_ms"], "ms", 800, 1800),
        _rated("FCP", value["fcp_ms"], "ms", 1800, 3000),
        _rated("LCP", value["lcp_ms"], "ms", 2500, 4000),
        _rated("CLS", value["cls"], "", 0.1, 0.25),
        _rated("Blocking time", value["tbt_ms"], "ms", 200, 600),
    ]


def _rated(label: str, value: float | None, unit: Unit, good: float, fair: float) -> Fact:
    if value is None:
        return Fact(label, None)
    return Fact(label, value, unit, "good" if value <= good else "fair" if value <= fair else "poor")


def watch(value: VitalsValue) -> Iterator[Watched]:
    """Watches for large moves that last, since one load is a rough sample. `headers` watches the first byte."""
    yield Figure("LCP", value["lcp_ms"], "ms", days=3, explained_by=["First byte"])
    yield Figure("CLS", value["cls"], tolerance=Tolerance(1.0, 0.1))
    yield Figure("Blocking time", value["tbt_ms"], "ms", Tolerance(1.0, 500), days=3)


METRIC = Metric(
    name="vitals",
    title="Vitals",
    position=20,
    version=2,
    needs=Need.RENDERING,
    gatherers=[FRAME_VITALS],
    measure=measure,
    summarize=summarize,
    show=show,
    key_numbers=[
        KeyNumber("lcp", "LCP", "lcp_ms", "ms", position=40, history_column=4),
        KeyNumber("cls", "CLS", "cls", position=50, in_ranks_table=False),
    ],
    watch=watch,
    probe=lambda _: Probe(Path(__file__).with_name("entries.js").read_text(encoding="utf-8"), after_paint=True),
)
