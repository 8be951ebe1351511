"""Asks the site's robots.txt whether search engines may fetch the page."""

from contextlib import suppress
from typing import TypedDict

from sitegauge.capture.challenges import challenge_vendor
from sitegauge.model.failure import Failure
from sitegauge.model.gatherer import Gatherer, SideClient
from sitegauge.model.response import Response
from sitegauge.page.robots import MAX_ROBOTS_BYTES, Robots
from sitegauge.page.signals import SEARCH_ENGINES
from sitegauge.page.urls import origin_of

# These may be meant for us alone, so they do not show what a search engine is given.
_REFUSALS = (401, 403, 406, 407, 408, 429)


class RobotsTxt(TypedDict):
    """The verdict of the robots.txt that applies to the page's final address."""

    disallowed_for: list[str]
    """The major search engines that may not fetch the page."""


def _read_verdict(client: SideClient) -> RobotsTxt | None:
    response = None
    with suppress(Failure):  # the page may still end on another host, whose file can be read
        response = _fetch(client, client.url)
    page = client.final_url()
    # A site that redirects its pages to another host mostly redirects this file too.
    asked = {_file_of(client.url), *([response.url, *(hop.url for hop in response.redirects)] if response else [])}
    if _file_of(page) not in asked:
        response = _fetch(client, page)
    if response is None or not _is_conclusive(response):
        return None
    robots = Robots(response)
    return {"disallowed_for": [name for crawler, name in SEARCH_ENGINES.items() if not robots.allows(page, crawler)]}


def _file_of(page: str) -> str:
    return f"{origin_of(page)}/robots.txt"


def _fetch(client: SideClient, page: str) -> Response:
    return client.get(_file_of(page), max_bytes=4 * MAX_ROBOTS_BYTES)


def _is_conclusive(response: Response) -> bool:
    """Tells whether the answer is the file, or says that there is none."""
    return response.status // 100 in (2, 4) and response.status not in _REFUSALS and not challenge_vendor(response)


ROBOTS_TXT = Gatherer(name="robots_txt", beside=_read_verdict, wait_seconds=1.5, is_optional=True)
