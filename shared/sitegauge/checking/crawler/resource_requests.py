"""Requests each URL once, and records its answer as a `Resource`. A redirect's location is another URL."""

import re
from collections.abc import Callable

from sitegauge.capture.challenges import challenge_vendor
from sitegauge.capture.failures import UnreadableAnswer, redirect_loop
from sitegauge.capture.http.transfer import ACCEPT_PAGE, Fetch
from sitegauge.capture.limits import MAX_REDIRECTS
from sitegauge.capture.page_failures import is_html
from sitegauge.capture.redirects import redirect_location
from sitegauge.capture.retries import is_rate_limit
from sitegauge.checking.crawler.fetcher import Answer, Fetcher
from sitegauge.checking.resource import Resource, follow
from sitegauge.frontier.scope import Scope
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.response import Headers, Response
from sitegauge.page.urls import resolve

_SMALL_BODY = 128 * 1024
_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF|\0\0\x01\0|....ftyp", re.S)
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*+<(?:(!doctype html|html[\s>]))?", re.I)
_LINKEDIN_REFUSAL = 999


class ResourceRequests:
    def __init__(self, fetcher: Fetcher, rewrite: Callable[[str], str] = str, timed: Scope | None = None) -> None:
        """A timeout is a failure for the URLs in `timed`. Elsewhere it proves nothing: a browser waits longer."""
        self._timed = timed or Scope()
        self.resources: dict[str, Resource] = {}
        self._fetcher = fetcher
        self._rewrite = rewrite
        self._hops: dict[str, int] = {}
        self._redirected: dict[str, Fetch] = {}
        self._sent_twice: set[Fetch] = set()

    def request(self, url: str, wants_body: Callable[[int, Headers], bool] | None, accept: str = ACCEPT_PAGE) -> None:
        self._fetcher.add(Fetch(url, accept, follow_redirects=False, wants_body=wants_body))

    def record(self, fetch: Fetch, answer: Answer) -> Resource | None:
        """Records an answer, or returns None if the URL is asked again. The caller requests a new `location`."""
        resource = self.resources[fetch.url] = Resource(fetch.url)
        if isinstance(answer, str):
            resource.doubt = answer
        elif isinstance(answer, Response):
            describe(resource, answer)
            if 300 <= answer.status < 400 and not self._redirect(resource, fetch, answer):
                return None
        elif self._is_inconclusive(fetch.url, answer):
            resource.doubt, resource.failure = answer.message, answer
        else:
            resource.failure = answer
        return resource

    def _is_inconclusive(self, url: str, failure: Failure) -> bool:
        """Whether the failure comes from a limit of ours, so that a visitor may not meet it."""
        if failure.code is ErrorCode.TIMEOUT:
            return url not in self._timed
        is_refused_by_us = failure.code in (ErrorCode.FORBIDDEN_ADDRESS, ErrorCode.TOO_LARGE)
        return is_refused_by_us or isinstance(failure, UnreadableAnswer)

    def _redirect(self, resource: Resource, fetch: Fetch, response: Response) -> bool:
        """Records where a redirect leads, and returns False if its own URL is being asked again."""
        try:
            location = redirect_location(response)
        except Failure as failure:
            if resolve(response.url, response.headers.first("location")) is None:  # `mailto:` or an app is fine
                resource.failure = failure
            return True
        if location is None:
            if response.status not in (300, 304):
                resource.failure = Failure(ErrorCode.INVALID_URL, f"It answers {response.status} without a Location")
            return True
        if "#" in (written := response.headers.first("location")):
            resource.location_fragment = (resolve(response.url, written) or "").partition("#")[2]
        elif route := resource.url.partition("#")[2]:  # A browser takes it along.
            location = f"{location}#{route}"
        hops = self._hops.get(resource.url, 0) + 1
        if hops > MAX_REDIRECTS:
            resource.failure = redirect_loop("It")
            return True
        resource.location = location = self._rewrite(location)
        self._hops.setdefault(location, hops)
        if fetch not in self._sent_twice:
            self._redirected[resource.url] = fetch
        # A site may send a visitor round once, to set a cookie. So each URL in a loop gets a second request.
        if follow(resource.url, self.resources).loops and (again := self._redirected.pop(location, None)):
            self._sent_twice.add(again)
            self._fetcher.add(again)
            del self.resources[location]
        return resource.url in self.resources


def is_small(_status: int, headers: Headers) -> bool:
    """Whether the body is so small that reading it costs less than the new connection that leaving it would."""
    length = headers.first("content-length")
    return length.isascii() and length.isdigit() and len(length) < 10 and int(length) <= _SMALL_BODY


def describe(resource: Resource, response: Response) -> None:
    """Notes in the resource what the response says about it."""
    resource.status = response.status
    resource.content_type = response.headers.content_type
    resource.first_byte_ms, resource.total_ms = response.timings.first_byte, response.timings.total
    resource.transferred = response.transferred
    markup = _MARKUP.match(response.body)
    if is_html(response) and not _IMAGE.match(response.body):
        resource.content = "html" if markup else "labelled as html"
    elif markup and markup[1]:
        resource.content = "html"
    # A challenge is made for each visitor, so a file that may be cached need not be searched for one.
    is_file = response.status == 200 and response.headers.first("etag") and response.headers.first("last-modified")
    if not is_file and (vendor := challenge_vendor(response)):
        resource.doubt = f"It answers with a bot challenge from {vendor}"
    elif response.status == _LINKEDIN_REFUSAL:
        resource.doubt = "It answers 999, which turns crawlers away"
    elif is_rate_limit(response):
        resource.doubt = f"It is rate-limited ({response.status})"
