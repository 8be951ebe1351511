"""Follows a tab from the first request to a settled page, through any page that only redirects."""

import asyncio
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from sitegauge.capture.browser.answers import failure_of, response_of
from sitegauge.capture.browser.devtools import DevTools, Event
from sitegauge.capture.browser.proxy import Routes
from sitegauge.capture.browser.traffic import Exchange, Traffic
from sitegauge.capture.challenges import challenge_vendor
from sitegauge.capture.deadline import Deadline
from sitegauge.capture.failures import redirect_loop, too_large
from sitegauge.capture.limits import MAX_DOCUMENT_BYTES, MAX_PAGE_REDIRECTS
from sitegauge.capture.page_failures import may_be_html, why_not_a_page
from sitegauge.model.failure import Failure
from sitegauge.model.response import Redirect, Response
from sitegauge.page.refresh import MAX_INTERSTITIAL_SECONDS
from sitegauge.page.urls import without_fragment

_TIMERS_SCRIPT = Path(__file__).with_name("timers.js").read_text(encoding="utf-8")
_PENDING_TIMERS = 'window[Symbol.for("sitegauge.timers")]'

_QUIET_SECONDS = 0.15
_SETTLE_WITHIN = 4.0
"""Seconds after the load event at which a page that never rests is measured as it is."""
_LOAD_WITHIN = 10.0
"""Seconds after the end of parsing at which stalled images and fonts are given up."""
_TIMER_POLL_SECONDS = 0.05


@dataclass(slots=True)
class DocumentVisit:
    """One document that the tab went to."""

    exchange: Exchange
    body: str | bytes | None = None
    body_read: bool = False
    parsed_at: float | None = None
    loaded_at: float | None = None
    painted: asyncio.Event = field(default_factory=asyncio.Event)
    leaving_until: float = 0
    leaves_by: Literal["refresh", "script"] = "script"


class NotAPage(Exception):  # noqa: N818 - it ends the wait, and is no error of ours
    """The tab arrived at an error page, a bot challenge or a file."""

    def __init__(self, response: Response, failure: Failure) -> None:
        self.response = response
        self.failure = failure


class Navigation:
    def __init__(self, devtools: DevTools, traffic: Traffic, routes: Routes, deadline: Deadline) -> None:
        self.visits: list[DocumentVisit] = []
        self._devtools = devtools
        self._traffic = traffic
        self._routes = routes
        self._scaled = deadline.scaled
        self._judged = 0
        self._news = asyncio.Event()
        devtools.on("Page.lifecycleEvent", self._progressed)
        devtools.on("Page.frameScheduledNavigation", self._scheduled)
        devtools.on("Page.frameStoppedLoading", self._stopped)
        traffic.listeners.append(self._changed)

    async def start(self) -> None:
        await asyncio.gather(
            self._devtools.send("Page.enable"),
            self._devtools.send("Page.setLifecycleEventsEnabled", enabled=True),
            self._devtools.send("Page.addScriptToEvaluateOnNewDocument", source=_TIMERS_SCRIPT),
        )

    def go(self, url: str) -> None:
        self._devtools.in_background(self._devtools.attempt("Page.navigate", url=url))

    async def settle(self) -> bool:
        """Waits until the page is at rest, or returns False on giving up. Raises `NotAPage` or the load's failure."""
        while True:
            self.judge()
            visit, now = self.visits[-1] if self.visits else None, time.monotonic()
            # A page that is stopped before its markup has been read would pass for one that does not answer.
            is_read = visit and visit.body_read and visit.parsed_at
            if self._traffic.is_excessive and (is_read or self._traffic.is_runaway):
                return False
            if visit and visit.body_read and now > visit.leaving_until:
                if visit.loaded_at and await self._is_at_rest(visit, now - visit.loaded_at):
                    return True
                if not visit.loaded_at and visit.parsed_at and now - visit.parsed_at > self._scaled(_LOAD_WITHIN):
                    return False
            await self._next_change(visit)

    async def _next_change(self, visit: DocumentVisit | None) -> None:
        """Waits for an event, or for the moment at which the page will have been quiet for long enough."""
        quiet_for = self._traffic.quiet_for(visit.exchange.loader) if visit else 0
        alarm = asyncio.get_running_loop().call_later(
            _QUIET_SECONDS - quiet_for if quiet_for < _QUIET_SECONDS else _TIMER_POLL_SECONDS, self._news.set
        )
        await self._news.wait()
        self._news.clear()
        alarm.cancel()

    def response(self, visit: DocumentVisit) -> Response | None:
        """Returns the visit's response, with every redirect and refresh that led to it."""
        response = response_of(visit.exchange, visit.body, self._routes)
        redirects: list[Redirect] = []
        for earlier, later in zip(self.visits, self.visits[1:], strict=False):
            if earlier is visit:
                break
            if page := response_of(earlier.exchange, None, self._routes):
                onward = later.exchange.steps[0].url
                redirects += [*page.redirects, Redirect(page.url, page.status, page.headers, onward, earlier.leaves_by)]
        return response and replace(response, redirects=(*redirects, *response.redirects))

    def judge(self) -> None:
        """Raises if any document so far is not a page, so that a challenge which solves itself still counts as one."""
        if len(self.visits) > MAX_PAGE_REDIRECTS + 1:
            raise redirect_loop(self.visits[0].exchange.steps[0].url)
        for visit in self.visits[self._judged :]:
            self._judge(visit)
            if visit.body_read and visit is self.visits[self._judged]:
                self._judged += 1

    def _judge(self, visit: DocumentVisit) -> None:
        exchange = visit.exchange
        if exchange.size > MAX_DOCUMENT_BYTES:
            raise too_large(exchange.url, MAX_DOCUMENT_BYTES)
        # Until its body comes, a later navigation may still turn out to be a download.
        has_answer = exchange.ended or exchange.size or (exchange.status and visit is self.visits[0])
        response = self.response(visit) if has_answer else None
        was_left = visit is not self.visits[-1]
        if response is None or (exchange.error and 300 <= response.status < 400 and response.headers.first("location")):
            if exchange.error and not was_left:
                raise failure_of(exchange, self._routes)
            return
        refused_by_head = challenge_vendor(response) or not may_be_html(response.headers)
        refused_by_status = response.status >= 300 or response.status in (204, 205)
        if refused_by_head or visit.body is not None or (refused_by_status and (visit.body_read or was_left)):
            if failure := why_not_a_page(response):
                raise NotAPage(response, failure)
        elif exchange.error and not was_left:
            raise failure_of(exchange, self._routes)

    async def _is_at_rest(self, visit: DocumentVisit, since_load: float) -> bool:
        if since_load > self._scaled(_SETTLE_WITHIN):
            return True
        if self._traffic.quiet_for(visit.exchange.loader) < _QUIET_SECONDS:
            return False
        if await self._devtools.evaluate(_PENDING_TIMERS):
            return False
        # The answer came after any event that the page had sent by then.
        is_staying = visit is self.visits[-1] and time.monotonic() > visit.leaving_until
        return is_staying and self._traffic.quiet_for(visit.exchange.loader) >= _QUIET_SECONDS

    def _changed(self, exchange: Exchange) -> None:
        if not exchange.is_navigation:
            return
        visit = next((visit for visit in self.visits if visit.exchange is exchange), None)
        if visit is None:
            if not exchange.ended:
                self.visits.append(DocumentVisit(exchange))
        elif exchange.error == "ERR_ABORTED" and not exchange.size and visit is not self.visits[0]:
            self.visits.remove(visit)  # a download or a 204: the visitor stays on the page that asked for it
            self._judged = min(self._judged, len(self.visits))
            self.visits[-1].leaving_until = 0
        elif exchange.ended:
            self._devtools.in_background(self._read_body(visit))

    async def _read_body(self, visit: DocumentVisit) -> None:
        """Reads the document's body at once, since it is gone after the next navigation."""
        if not visit.exchange.error and visit.exchange.size <= MAX_DOCUMENT_BYTES:
            visit.body = await self._traffic.body(visit.exchange)
        visit.body_read = True
        self._news.set()

    def _progressed(self, event: Event) -> None:
        for visit in self.visits:
            match event["name"] if visit.exchange.loader == event["loaderId"] else None:
                case "DOMContentLoaded":
                    visit.parsed_at = time.monotonic()
                case "load":
                    visit.loaded_at = time.monotonic()
                    self._news.set()
                case "firstContentfulPaint":
                    visit.painted.set()

    def _stopped(self, event: Event) -> None:
        """Counts the page as loaded, since one that calls `stop()` or starts a download gets no load event."""
        visit = self.visits[-1] if self.visits else None
        if event["frameId"] == self._devtools.main_frame and visit and visit.exchange.ended:
            visit.parsed_at = visit.parsed_at or time.monotonic()
            visit.loaded_at = visit.loaded_at or time.monotonic()

    def _scheduled(self, event: Event) -> None:
        if event["frameId"] != self._devtools.main_frame or not self.visits:
            return
        visit = self.visits[-1]
        visit.leaves_by = "refresh" if event["reason"] in ("metaTagRefresh", "httpHeaderRefresh") else "script"
        if event["delay"] <= MAX_INTERSTITIAL_SECONDS and without_fragment(event["url"]) != visit.exchange.url:
            visit.leaving_until = time.monotonic() + event["delay"] + self._scaled(0.5)
