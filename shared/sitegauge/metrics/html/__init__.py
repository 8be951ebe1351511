"""Counts how often each element and attribute occurs."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from typing_extensions import TypedDict

from sitegauge.metrics.html.census import Census, take_census
from sitegauge.metrics.metric import Metric, Summary
from sitegauge.model.capture import Need, Probe
from sitegauge.model.counts import largest_first
from sitegauge.model.shapes import Distribution, Fact, KeyNumber, Shape
from sitegauge.model.watched import MINOR, Figure, Move, Tolerance, Watched
from sitegauge.page.page import Page


class HtmlValue(TypedDict):
    total: int
    max_depth: int
    elements: dict[str, int]
    attributes: dict[str, int]
    attributes_by_element: dict[str, dict[str, int]]


def measure(page: Page) -> HtmlValue:
    census = _census(page)
    elements: dict[str, int] = {}
    attributes: dict[str, int] = {}
    by_element: dict[str, dict[str, int]] = {}
    for kind, count in census.kinds.items():
        tag = kind[0]
        elements[tag] = elements.get(tag, 0) + count
        for name in kind[1:]:
            attributes[name] = attributes.get(name, 0) + count
            own = by_element.setdefault(tag, {})
            own[name] = own.get(name, 0) + count
    return {
        "total": sum(elements.values()),
        "max_depth": census.depth,
        "elements": largest_first(elements),
        "attributes": largest_first(attributes),
        "attributes_by_element": {tag: largest_first(by_element[tag]) for tag in sorted(by_element)},
    }


def _census(page: Page) -> Census:
    rendering = page.capture.rendering
    if live := rendering and rendering.probes.get("html"):
        return Census({tuple(kind.split(" ")): count for kind, count in live["kinds"]}, live["depth"])
    return take_census(page.document)


def summarize(value: HtmlValue) -> Summary:
    return {"total": value["total"], "max_depth": value["max_depth"], "distinct": len(value["elements"])}


def show(value: HtmlValue) -> list[Shape]:
    return [
        Fact("Elements", value["total"]),
        Fact("Distinct", len(value["elements"])),
        Fact("Depth", value["max_depth"]),
        Distribution("Top elements", value["elements"]),
        Distribution("Top attributes", value["attributes"]),
    ]


def watch(value: HtmlValue) -> Iterator[Watched]:
    def tell(move: Move) -> str:
        old, new = move.detail_before, move.detail_after
        shares = {tag: (new.get(tag, 0) - old.get(tag, 0)) / (move.after - move.before) for tag in old | new}
        tag = max(shares, key=shares.__getitem__)
        return elements.sentence(move) + (f", mostly <{tag}>" if shares[tag] > 0.5 else "")

    commonest = {tag[:40]: count for tag, count in list(value["elements"].items())[:20]}
    elements = Figure("Elements", value["total"], "", Tolerance(0.2, 20), importance=MINOR, tell=tell, detail=commonest)
    yield replace(elements, explained_by=["HTML", "Page weight"])


METRIC = Metric(
    name="html",
    title="HTML",
    position=70,
    version=1,
    needs=Need.DOCUMENT,
    measure=measure,
    depends_on=lambda page: (page.markup_inputs, page.capture.rendering and page.rendering.probes.get("html")),
    summarize=summarize,
    show=show,
    key_numbers=[KeyNumber("elements", "Elements", "total", position=80, history_column=1)],
    watch=watch,
    probe=lambda _: Probe(Path(__file__).with_name("census.js").read_text(encoding="utf-8")),
    prefers_served=True,
)
