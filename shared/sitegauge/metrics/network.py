"""Counts the requests that the page made, by type and by owner."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from typing_extensions import TypedDict

from sitegauge.capture.gatherers.initiators import INITIATORS
from sitegauge.metrics.metric import Metric, Summary
from sitegauge.metrics.resources.ownership import Ownership
from sitegauge.metrics.resources.value import Weight
from sitegauge.metrics.resources.weight import has_failed, weigh
from sitegauge.metrics.resources.weight_changes import watch_weight
from sitegauge.model.capture import Need, Request
from sitegauge.model.response import HTML_TYPES, is_json
from sitegauge.model.shapes import Distribution, Fact, KeyNumber, Listing, Shape
from sitegauge.model.watched import MINOR, Figure, Tolerance, Watched
from sitegauge.page.page import Page
from sitegauge.page.urls import host_of, site_of

_SUMMARIZED_TYPES = ("script", "stylesheet", "font", "image")
_MAX_SUMMARIZED = 60


class Load(TypedDict):
    requests: int
    bytes: int


class NetworkValue(TypedDict):
    requests: int
    bytes: int
    failed: int
    html_requests: int
    json_requests: int
    by_type: dict[str, Load]
    by_host: dict[str, Load]
    bytes_by_type_and_host: dict[str, dict[str, int]]
    third_parties: dict[str, Load]
    weight: Weight
    knows_initiators: bool


def measure(page: Page) -> NetworkValue:
    requests = page.rendering.requests
    own_host = host_of(page.url)
    elsewhere = (request for request in requests if host_of(request.url) != own_host)
    third_parties = (request for request in elsewhere if site_of(host_of(request.url)) != site_of(own_host))
    html_requests, json_requests = count_html_and_json(requests)
    return {
        **_load(requests),
        "failed": sum(map(has_failed, requests)),
        "html_requests": html_requests,
        "json_requests": json_requests,
        "by_type": _grouped(requests, lambda request: request.type),
        "by_host": _grouped(requests, lambda request: host_of(request.url)),
        "bytes_by_type_and_host": {
            kind: _bytes_by_host(request for request in requests if request.type == kind)
            for kind in sorted({request.type for request in requests})
        },
        "third_parties": _grouped(third_parties, lambda request: site_of(host_of(request.url))),
        "weight": weigh(page),
        "knows_initiators": page.view(Ownership).knows_initiators,
    }


def count_html_and_json(requests: Sequence[Request]) -> tuple[int, int]:
    fetched = [each.media_type for each in requests if each.method == "GET" and 0 < (each.status or 0) < 400]
    return sum(media_type in HTML_TYPES for media_type in fetched), sum(map(is_json, fetched))


def _load(requests: Sequence[Request]) -> Load:
    return {"requests": len(requests), "bytes": sum(request.transferred for request in requests)}


def _grouped(requests: Iterable[Request], name_of: Callable[[Request], str]) -> dict[str, Load]:
    """Adds up the requests under the name that `name_of` gives each, heaviest group first."""
    groups = defaultdict(list)
    for request in requests:
        groups[name_of(request)].append(request)
    loads = {name: _load(group) for name, group in groups.items()}
    return dict(sorted(loads.items(), key=lambda item: (-item[1]["bytes"], item[0])))


def _bytes_by_host(requests: Iterable[Request]) -> dict[str, int]:
    return {host: load["bytes"] for host, load in _grouped(requests, lambda request: host_of(request.url)).items()}


def summarize(value: NetworkValue) -> Summary:
    return {
        "requests": value["requests"],
        "bytes": value["bytes"],
        **{f"{kind}_bytes": sum(value["bytes_by_type_and_host"].get(kind, {}).values()) for kind in _SUMMARIZED_TYPES},
        "third_parties": len(value["third_parties"]),
        "third_party_sites": list(value["third_parties"])[:_MAX_SUMMARIZED],
    }


def show(value: NetworkValue) -> list[Shape]:
    third_parties = [(site, f"{load['requests']:,}") for site, load in value["third_parties"].items()]
    return [
        Fact("Requests", value["requests"]),
        Fact("Transferred", value["bytes"], "bytes"),
        Fact("Failed", value["failed"], rating="poor" if value["failed"] else None),
        Fact("HTML", value["html_requests"]),
        Fact("JSON", value["json_requests"]),
        Distribution("By type", {kind: load["bytes"] for kind, load in value["by_type"].items()}, "bytes"),
        Listing("Third parties", ("Site", "Requests"), third_parties),
    ]


def watch(value: NetworkValue) -> Iterator[Watched]:
    weight = list(watch_weight(value["weight"]))
    yield from weight
    own = value["requests"] - sum(load["requests"] for load in value["third_parties"].values())
    causes = [thing.subject for thing in weight]
    yield Figure("Own requests", own, tolerance=Tolerance(0.5, 20), importance=MINOR, explained_by=causes)


METRIC = Metric(
    name="network",
    title="Network",
    position=80,
    version=2,
    needs=Need.RENDERING,
    gatherers=[INITIATORS],
    measure=measure,
    summarize=summarize,
    show=show,
    key_numbers=[
        KeyNumber("weight", "Weight", "bytes", "bytes", position=10, history_column=3),
        KeyNumber("requests", "Requests", "requests", position=20, history_column=2),
        KeyNumber("third_parties", "Third parties", "third_parties", position=30, in_ranks_table=False),
    ],
    watch=watch,
    # Captures without initiators, as all older ones are, divide the same requests differently among their owners.
    basis=lambda value: "without initiators" if value.get("knows_initiators") is False else None,
)
