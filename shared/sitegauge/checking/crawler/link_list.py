"""Checks a plain list of URLs, with the same retries, politeness and findings as a check of a site."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sitegauge.capture.client import HttpClient
from sitegauge.capture.deadline import Deadline
from sitegauge.capture.guard import AddressPolicy
from sitegauge.checking.crawler.fetcher import Fetcher
from sitegauge.checking.crawler.resource_requests import ResourceRequests, is_small
from sitegauge.checking.link_status import link_finding
from sitegauge.checking.resource import Resource, follow
from sitegauge.frontier.scope import Scope
from sitegauge.model.response import Headers
from sitegauge.model.target import without_credentials
from sitegauge.page.urls import without_fragment


class LinkState(NamedTuple):
    url: str
    reachable: bool | None
    """None when it could not be verified: a challenge, a rate limit, an address not to contact, or no time left."""
    status: int | None
    """Of the last answer."""
    redirected: bool
    final_url: str
    problem: str | None = None


def check_links(
    urls: Iterable[str],
    policy: AddressPolicy,
    deadline: Deadline,
    *,
    page: str | None = None,
    concurrency: int = 8,
    timeout: float = 15,
    obey_robots: bool = True,
) -> list[LinkState]:
    """Returns the state of each normalised URL, in order. Only the host of `page` gets `concurrency` at once."""
    addresses = [(url := without_credentials(written), without_fragment(url)) for written in urls]
    own = Scope()
    if page:
        own.add_host_of(page)
    with HttpClient(policy, timeout, connections_per_host=concurrency) as client:
        fetcher = Fetcher(client, own, concurrency, robots="everywhere" if obey_robots else "nowhere")
        requests = ResourceRequests(fetcher)
        requested = dict.fromkeys(address for _, address in addresses)
        for address in requested:
            requests.request(address, _wants_body)
        while fetcher.unanswered and deadline.remaining:
            resource = (answered := fetcher.poll()) and requests.record(*answered)
            if resource and resource.location and resource.location not in requested:
                requested[resource.location] = None
                requests.request(resource.location, _wants_body)
    return [_state(url, address, requests.resources, deadline) for url, address in addresses]


def _wants_body(status: int, headers: Headers) -> bool:
    """That of a refusal may show it to be a bot challenge."""
    return status in (403, 429, 503) or is_small(status, headers)


def _state(url: str, address: str, resources: Mapping[str, Resource], deadline: Deadline) -> LinkState:
    trail = follow(address, resources)
    last = trail.end or (trail.redirects[-1] if trail.redirects else None)
    status, final_url = ((last.status or None), last.location or last.url) if last else (None, address)
    reachable: bool | None = True
    problem = None
    if finding := link_finding(address, trail):
        reachable, problem = (None if finding.rule == "unverified" else False), finding.message
    elif trail.end is None:
        reachable, problem = None, deadline.missed("It was not checked").message
    return LinkState(url, reachable, status, bool(trail.redirects), final_url, problem)
