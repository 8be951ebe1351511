"""Counts the requests that the page made, by type and by owner."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from typing_extensions import TypedDict

from sitegauge.metrics.metric import Metric, Summary
from sitegauge.model.capture import Need, Request
from sitegauge.model.change import Difference
from sitegauge.model.comparison import Comparison, Tolerance, exchanged, listed
from sitegauge.model.response import HTML_TYPES
from sitegauge.model.shapes import Distribution, Fact, KeyNumber, Listing, Shape, format_amount
from sitegauge.page.page import Page
from sitegauge.page.urls import host_of, site_of

_CODE, _CONTENT = Tolerance(0.05, 10_000), Tolerance(0.5, 100_000)
_WATCHED_TYPES = {
    "script": ("Scripts", _CODE),
    "stylesheet": ("Style sheets", _CODE),
    "font": ("Font files", _CODE),
    "image": ("Images", _CONTENT),
}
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


def measure(page: Page) -> NetworkValue:
    requests = page.rendering.requests
    own_host = host_of(page.url)
    elsewhere = (request for request in requests if host_of(request.url) != own_host)
    third_parties = (request for request in elsewhere if site_of(host_of(request.url)) != site_of(own_host))
    fetched = [
        request.media_type for request in requests if request.method == "GET" and 0 < (request.status or 0) < 400
    ]
    return {
        **_load(requests),
        "failed": sum(map(_has_failed, requests)),
        "html_requests": sum(media_type in HTML_TYPES for media_type in fetched),
        "json_requests": sum(map(is_json, fetched)),
        "by_type": _grouped(requests, lambda request: request.type),
        "by_host": _grouped(requests, lambda request: host_of(request.url)),
        "bytes_by_type_and_host": {
            kind: _bytes_by_host(request for request in requests if request.type == kind)
            for kind in sorted({request.type for request in requests})
        },
        "third_parties": _grouped(third_parties, lambda request: site_of(host_of(request.url))),
    }


def is_json(media_type: str) -> bool:
    return media_type.endswith(("/json", "+json"))


def _has_failed(request: Request) -> bool:
    # A page aborts requests whose body it does not want, such as beacons and the rest of a video.
    return (request.status or 0) >= 400 or request.error not in (None, "ERR_ABORTED")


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
        **{f"{kind}_bytes": sum(value["bytes_by_type_and_host"].get(kind, {}).values()) for kind in _WATCHED_TYPES},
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


def compare(days: Comparison[NetworkValue]) -> Iterator[Difference]:
    by_type = [
        _with_cause(moved, kind, days)
        for kind, (label, tolerance) in _WATCHED_TYPES.items()
        for moved in days.figure(f"{kind}_bytes", label, "bytes", tolerance)
    ]
    yield from by_type
    if not by_type:
        yield from days.figure("bytes", "Page weight", "bytes", _CONTENT)
        yield from days.figure("requests", "Requests", tolerance=Tolerance(0.3, 10))
    # Advertisers take turns. So one is new if no recent day had it, and gone if all of them had.
    recent = [set(summary.get("third_party_sites", ())) for summary in days.recent]
    old, new = days.before["third_parties"], days.after["third_parties"]
    gone = [site for site in old if site not in new and all(site in sites for sites in recent)]
    added = [site for site in new if site not in old and not any(site in sites for sites in recent)]
    yield from exchanged("Third parties", gone, added)


def _with_cause(moved: Difference, kind: str, days: Comparison[NetworkValue]) -> Difference:
    """Names the hosts that came or went, or else one of several, if they make up most of the move."""
    growth = moved.after - moved.before
    with_more, with_less = (days.after, days.before) if growth > 0 else (days.before, days.after)
    more, less = (value["bytes_by_type_and_host"].get(kind, {}) for value in (with_more, with_less))
    shares = {host: (size - less.get(host, 0)) / abs(growth) for host, size in more.items()}
    hosts = [host for host in more if host not in with_less["by_host"]]
    cause = f"to {format_amount(moved.after, 'bytes')}"
    if sum(shares[host] for host in hosts) > 0.5:
        new = f"from {'a new host' if len(hosts) == 1 else 'new hosts'}, {listed(hosts)}"
        cause = new if growth > 0 else f"with none from {listed(hosts)} any more"
    elif len(shares) > 1 and shares[host := max(shares, key=shares.__getitem__)] > 0.5:
        cause = f"mostly from {host}"
    way = "up" if growth > 0 else "down"
    return moved._replace(summary=f"{moved.subject} {way} {format_amount(abs(growth), 'bytes')}, {cause}")


METRIC = Metric(
    name="network",
    title="Network",
    position=80,
    version=1,
    needs=Need.RENDERING,
    measure=measure,
    summarize=summarize,
    show=show,
    key_numbers=[
        KeyNumber("weight", "Weight", "bytes", "bytes", position=10, history_column=3),
        KeyNumber("requests", "Requests", "requests", position=20, history_column=2),
        KeyNumber("third_parties", "Third parties", "third_parties", position=30, in_ranks_table=False),
    ],
    compare=compare,
)
