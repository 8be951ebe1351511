"""Checks a plain list of URLs, with the same retries, politeness and findings as a check of a site."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sitegauge.capture.deadline import Deadline
from sitegauge.capture.guard import AddressPolicy
from sitegauge.capture.http.client import HttpClient
from sitegauge.checking.crawler.fetcher import Fetcher, Obeying
from sitegauge.checking.crawler.resource_requests import ResourceRequests, is_small
from sitegauge.checking.link_status import link_finding
from sitegauge.checking.resource import Resource, follow
from sitegauge.frontier.scope import Scope
from sitegauge.model.response import Headers
from sitegauge.model.secrets.credentials import ANONYMOUS, Credentials
from sitegauge.model.target import without_credentials
from sitegauge.page.urls import without_fragment


class LinkState(NamedTuple):
    url: str
    reachable: bool | None
    """None when it could not be verified: a challenge, a rate limit, an address not to contact, or a timeout."""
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
    robots: Obeying = "everywhere",
    robots_option: str = "--ignore-robots",
    credentials: Credentials = ANONYMOUS,
    acting: Mapping[str, str] | None = None,
) -> list[LinkState]:
    """Returns the state of each normalised URL, in order. Only the host of `page` gets `concurrency` at once.

    With `credentials`, links that may act are left alone: those that look so, and those in `acting`.
    """
    addresses = [(url := without_credentials(written), without_fragment(url)) for written in urls]
    own = Scope()
    if page:
        own.add_host_of(page)
    if credentials:
        own.restrain((), [page or ""]).labelled.update(acting or {})
    requested: set[str] = set()

    def request(address: str) -> None:
        if address not in requested and not own.leaves_alone(address):
            requested.add(address)
            requests.request(address, _wants_body)

    with HttpClient(policy, timeout, credentials, concurrency) as client:
        fetcher = Fetcher(client, own, concurrency, robots=robots)
        fetcher.robots_option = robots_option
        requests = ResourceRequests(fetcher)
        for _, address in addresses:
            request(address)
        while fetcher.unanswered and deadline.remaining:
            resource = (answered := fetcher.poll()) and requests.record(*answered)
            if resource and resource.location:
                request(resource.location)
            elif resource and resource.status == 401 and resource.url in own and not credentials:
                resource.doubt = "It asks for a name and password"
    return [_state(url, address, requests.resources, deadline, own) for url, address in addresses]


def _wants_body(status: int, headers: Headers) -> bool:
    """That of a refusal may show it to be a bot challenge."""
    return status in (403, 429, 503) or is_small(status, headers)


def _state(url: str, address: str, resources: Mapping[str, Resource], deadline: Deadline, own: Scope) -> LinkState:
    trail = follow(address, resources)
    last = trail.end or (trail.redirects[-1] if trail.redirects else None)
    status, final_url = ((last.status or None), last.location or last.url) if last else (None, address)
    reachable: bool | None = True
    problem = None
    if finding := link_finding(address, trail):
        reachable, problem = (None if finding.rule == "unverified" else False), finding.message
    elif own.restraint and (reason := own.restraint.left_alone.get(final_url)):
        reachable, problem = None, f"It was not requested, since {reason}"
        url, final_url = own.restraint.without_keys(url), own.restraint.without_keys(final_url)
    elif trail.end is None:
        reachable, problem = None, deadline.missed("It was not checked").message
    return LinkState(url, reachable, status, bool(trail.redirects), final_url, problem)
