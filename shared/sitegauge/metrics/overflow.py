"""Measures whether a page is wider than a phone's screen."""

from collections.abc import Iterable

from typing_extensions import TypedDict

from sitegauge.capture.gatherers.page_width import PAGE_WIDTH
from sitegauge.metrics.metric import Metric
from sitegauge.model.capture import Need
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.failure_reason import FailureReason
from sitegauge.model.finding import Finding
from sitegauge.model.rule import Evidence, Rule
from sitegauge.model.shapes import Fact, Shape
from sitegauge.page.page import Page

_UNNOTICED_PIXELS = 4


class Overflow(TypedDict):
    screen_width: int
    page_width: int
    element: str | None


def measure(page: Page) -> Overflow:
    if (width := PAGE_WIDTH.part_of(page.capture)) is None:
        raise Failure(ErrorCode.TIMEOUT, "The page did not tell its width in time", reason=FailureReason.THIS_MACHINE)
    return {"screen_width": width["screen"], "page_width": width["page"], "element": width["element"]}


def show(value: Overflow) -> list[Shape]:
    facts: list[Shape] = [Fact("Screen", f"{value['screen_width']:,} px"), Fact("Page", f"{value['page_width']:,} px")]
    return [*facts, Fact("Reaches furthest", value["element"])] if value["element"] else facts


def overflow(evidence: Evidence[Overflow]) -> Iterable[Finding] | None:
    screen, page, element = (evidence.value["screen_width"], evidence.value["page_width"], evidence.value["element"])
    if page - screen <= _UNNOTICED_PIXELS:
        return []
    cause = f", because of {element}" if element else ""
    return [
        Finding(
            "overflow",
            evidence.url,
            f"The page scrolls sideways: it is {page:,} px wide on a screen of {screen:,} px{cause}",
            "warning",
            advice="Give the element max-width: 100%, let its text wrap, or put it in a box with overflow-x: auto.",
            name=element or "",
        )
    ]


METRIC = Metric(
    name="overflow",
    title="Width",
    position=87,
    version=1,
    needs=Need.DOCUMENT | Need.RENDERING,
    only_on="mobile",
    gatherers=[PAGE_WIDTH],
    measure=measure,
    summarize=lambda value: {"page_width": value["page_width"]},
    show=show,
    rules=[Rule("overflow", overflow)],
    watch=lambda _: (),
)
