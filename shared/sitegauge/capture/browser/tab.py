"""Loads one page in one tab: waits for it, stops it if it will not finish, and reads what the plan asks for."""

import asyncio
from base64 import b64decode
from collections.abc import Awaitable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sitegauge.capture.browser.answers import failure_of, response_of
from sitegauge.capture.browser.consent import ConsentBanner
from sitegauge.capture.browser.devtools import DevTools
from sitegauge.capture.browser.interception import intercept
from sitegauge.capture.browser.navigation import DocumentVisit, Navigation, NotAPage
from sitegauge.capture.browser.proxy import Routes, refusals
from sitegauge.capture.browser.scrolling import scroll_through
from sitegauge.capture.browser.sheets import Sheets
from sitegauge.capture.browser.traffic import Exchange, Traffic
from sitegauge.capture.deadline import Deadline
from sitegauge.capture.gathering import contain_faults
from sitegauge.capture.limits import MAX_PAGE_BYTES, MAX_REQUESTS, MAX_RESOURCE_BYTES, MAX_SCRIPTS, MB
from sitegauge.capture.page_failures import why_unusable
from sitegauge.capture.plan import Plan
from sitegauge.model.capture import NEEDS_BROWSER, NEEDS_PAGE, Capture, Gap, Need, Probe, Rendering, Script
from sitegauge.model.failure import ErrorCode
from sitegauge.model.failure_reason import FailureReason
from sitegauge.model.gatherer import Gatherer, ReadPart
from sitegauge.model.response import Response
from sitegauge.model.target import without_credentials
from sitegauge.page.urls import host_of, is_web_url

_PARTS = {"stylesheet": Need.STYLES, "script": Need.SCRIPTS}
_LOOPING_AFTER = 0.5
_PAINT_REPORTED_WITHIN = 0.5


class Tab:
    def __init__(self, devtools: DevTools, routes: Routes, plan: Plan) -> None:
        self._devtools = devtools
        self._routes = routes
        self._plan = plan
        self._traffic = Traffic(devtools, plan.deadline)
        self._navigation = Navigation(devtools, self._traffic, routes, plan.deadline)
        self._sheets = Sheets(devtools, track_usage=Need.STYLE_USAGE in plan.needs)
        self._scripts: dict[str, asyncio.Task[str | bytes | None]] = {}
        self._gaps: list[Gap] = []
        self._part_readers: dict[Gatherer[Any], ReadPart[Any]] = {}
        if Need.SCRIPTS in plan.needs:
            self._traffic.listeners.append(self._read_script)
        devtools.on("Network.responseReceivedExtraInfo", self._note_secrets)

    def _note_secrets(self, answer: dict[str, Any]) -> None:
        for name, values in answer["headers"].items():
            for value in values.split("\n"):
                self._plan.secrets.note_header(name, value)

    async def capture(self) -> Capture:
        await asyncio.gather(
            self._traffic.start(),
            self._navigation.start(),
            intercept(self._devtools, self._plan),
            *map(self._start_gatherer, self._plan.gatherers),
            *([self._sheets.start()] if Need.STYLES in self._plan.needs else []),
        )
        self._navigation.go(self._plan.url)
        patience = self._plan.deadline.reserving(0.35, at_most=self._plan.deadline.scaled(5))
        try:
            while True:
                settled = False
                with suppress(TimeoutError):
                    settled = await asyncio.wait_for(self._navigation.settle(), patience.remaining)
                if (
                    settled
                    and self._plan.scrolls
                    and not await scroll_through(self._devtools, self._navigation, patience)
                ):
                    self._gaps.append(Gap(NEEDS_PAGE, "The page went on beyond the part that was scrolled through"))
                await self._ensure_readable(settled, patience)
                visit = self._navigation.visits[-1]
                capture = await self._read(visit)
                if capture and visit is self._navigation.visits[-1]:
                    return capture
                await asyncio.sleep(0.05)  # the page moved on while it was read
        except NotAPage as refusal:
            parts = await self._gathered_parts(refusal.response)
            return Capture(refusal.response, "rendered", self._plan.as_browser, failure=refusal.failure, parts=parts)

    async def _start_gatherer(self, gatherer: Gatherer[Any]) -> None:
        if gatherer.rendered:
            with contain_faults(gatherer, self._plan):
                self._part_readers[gatherer] = await gatherer.rendered(self._devtools)

    async def _gathered_parts(self, response: Response) -> dict[str, Any]:
        async def read(gatherer: Gatherer[Any]) -> Any:
            with contain_faults(gatherer, self._plan):
                return await asyncio.wait_for(self._part_readers[gatherer](response), self._time_for_a_part)

        parts = zip(self._part_readers, await asyncio.gather(*map(read, self._part_readers)), strict=True)
        return {gatherer.name: part for gatherer, part in parts if part is not None}

    async def _ensure_readable(self, settled: bool, patience: Deadline) -> None:
        """Stops a page that did not finish and marks it incomplete, or raises if it shows nothing."""
        url, deadline, visits = self._plan.url, self._plan.deadline, self._navigation.visits
        if not settled:
            self._navigation.judge()
            if not visits or not (visits[-1].exchange.ended or visits[-1].exchange.status):
                raise patience.missed(f"{url} did not answer")
        visit = visits[-1]
        is_looping = not await self._devtools.responds(deadline.remaining / 4)
        if is_looping and not visit.parsed_at and self._traffic.is_flooded:
            raise patience.missed(f"{url} could not be rendered", FailureReason.THIS_MACHINE)
        if is_looping and not visit.parsed_at:  # such a script also keeps the end of the answer from being reported
            raise patience.missed(f"A script on {url} did not end", FailureReason.SCRIPT_LOOP)
        if not settled and not visit.exchange.ended:
            raise patience.missed(f"{url} did not finish its answer")
        if settled and not is_looping:
            return
        self._gaps += self._unfinished(visit, is_looping=is_looping)
        self._devtools.in_background(self._devtools.attempt("Emulation.setScriptExecutionDisabled", value=True))
        while is_looping:
            self._devtools.in_background(self._devtools.attempt("Runtime.terminateExecution"))
            is_looping = not await self._devtools.responds(deadline.scaled(_LOOPING_AFTER))
        if not visit.parsed_at and not await self._devtools.evaluate("document.body?.innerText.trim().length"):
            raise patience.missed(f"{url} showed nothing", FailureReason.NOTHING_SHOWN)
        await self._devtools.attempt("Page.stopLoading")

    def _unfinished(self, visit: DocumentVisit, *, is_looping: bool) -> Iterator[Gap]:
        if is_looping:
            yield Gap(NEEDS_PAGE, "A script did not end, and was stopped")
        if self._traffic.is_excessive:
            yield Gap(NEEDS_PAGE, f"The page was stopped at {MAX_REQUESTS:,} requests or {MAX_PAGE_BYTES // MB} MB")
        elif awaited := self._traffic.awaited(visit.exchange.loader):
            more = f" and {len(awaited) - 1} more" if len(awaited) > 1 else ""
            yield Gap(NEEDS_PAGE, f"The page had not finished loading: {awaited[0].url[:300]}{more}")
        elif not is_looping:
            yield Gap(NEEDS_PAGE, "The page had not finished loading")

    async def _read(self, visit: DocumentVisit) -> Capture | None:
        """Reads the capture, or returns None if the document went away meanwhile."""
        exchanges = [item for item in self._traffic.exchanges.values() if item.loader == visit.exchange.loader]
        usable = [exchange for exchange in exchanges if exchange.type == "stylesheet" and not self._problem(exchange)]
        final_urls = {step.url: exchange.url for exchange in usable for step in exchange.steps}
        banner = ConsentBanner(self._devtools)
        drawing = self._devtools.in_background(self._draw(visit, banner))
        probes, (dom, location), cookies, (screenshot, has_banner), sheets, scripts = await asyncio.gather(
            self._probes(drawing),
            self._dom(),
            self._devtools.attempt("Network.getCookies", urls=[visit.exchange.url]),
            drawing,
            self._sheets.read(final_urls),
            self._script_files(exchanges),
        )
        response = self._navigation.response(visit)
        if dom is None or response is None:
            return None
        cookie_names = tuple(sorted({cookie["name"] for cookie in (cookies or {}).get("cookies", ())}))
        for cookie in (cookies or {}).get("cookies", ()):  # scripts may have set some
            self._plan.secrets.note_cookie(cookie["name"], cookie["value"])
        rendering = Rendering(dom, self._traffic.requests(), cookie_names, probes, screenshot, location, has_banner)
        capture = Capture(
            response,
            "rendered",
            self._plan.as_browser,
            sheets=sheets,
            scripts=scripts,
            rendering=rendering,
            parts=await self._gathered_parts(response),
            gaps=(*self._gaps, *self._sheets.gaps, *self._failed_resources(exchanges)),
        )
        if not has_banner:
            return capture
        # This comes last, so that every other part is that of a visitor who has not answered the banner.
        return replace(capture, rendering=replace(rendering, screenshot=await self._screenshot_without(banner)))

    async def _probes(self, drawing: Awaitable[object]) -> dict[str, Any]:
        if not self._plan.probes:
            return {}
        world = await self._devtools.attempt("Page.createIsolatedWorld", frameId=self._devtools.main_frame)
        if world is None:
            return {}

        async def run(probe: Probe) -> Any:
            if probe.after_paint:
                await drawing
            context = None if probe.sees_page_globals else world["executionContextId"]
            with suppress(TimeoutError):  # a page can make its globals do anything
                return await asyncio.wait_for(self._devtools.evaluate(probe.script, context), self._time_for_a_part)

        results = await asyncio.gather(*map(run, self._plan.probes.values()))
        return {name: result for name, result in zip(self._plan.probes, results, strict=True) if result is not None}

    @property
    def _time_for_a_part(self) -> float:
        """Returns less than all the time that is left, so that the other parts count even if one hangs."""
        return self._plan.deadline.remaining * 0.8

    async def _dom(self) -> tuple[str | None, str]:
        """Returns the document's markup and address."""
        document = await self._devtools.attempt("DOM.getDocument", depth=0)
        node = document and document["root"]["backendNodeId"]
        markup = node and await self._devtools.attempt("DOM.getOuterHTML", backendNodeId=node, includeShadowDOM=True)
        if not (document and markup):
            return None, ""
        address = document["root"]["documentURL"]
        return markup["outerHTML"], without_credentials(address) if is_web_url(address) else ""

    async def _draw(self, visit: DocumentVisit, banner: ConsentBanner) -> tuple[bytes | None, bool | None]:
        """Returns the screenshot, unless a consent banner is in its way, and whether one is."""
        awaits_paint = any(probe.after_paint for probe in self._plan.probes.values())
        screenshot = has_banner = None
        with suppress(TimeoutError):
            async with asyncio.timeout(self._time_for_a_part):
                if Need.SCREENSHOT in self._plan.needs and not (has_banner := await banner.is_shown()):
                    screenshot = await self._screenshot()
                elif awaits_paint:  # a screenshot is the only way to know that a frame has been drawn
                    await self._devtools.attempt("Page.captureScreenshot", format="jpeg", quality=0)
            if awaits_paint:
                await asyncio.wait_for(visit.painted.wait(), self._plan.deadline.scaled(_PAINT_REPORTED_WITHIN))
        return screenshot, has_banner

    async def _screenshot_without(self, banner: ConsentBanner) -> bytes | None:
        with suppress(TimeoutError):
            async with asyncio.timeout(self._time_for_a_part):
                return await self._screenshot() if await banner.hide() else None
        return None

    async def _screenshot(self) -> bytes | None:
        shot = await self._devtools.attempt("Page.captureScreenshot", format="png", optimizeForSpeed=True)
        return b64decode(shot["data"]) if shot else None

    def _read_script(self, exchange: Exchange) -> None:
        is_script = exchange.type == "script" and exchange.in_main_frame and exchange.ended
        if is_script and not self._problem(exchange) and len(self._scripts) < MAX_SCRIPTS:
            self._scripts[exchange.id] = self._devtools.in_background(self._traffic.body(exchange))

    async def _script_files(self, exchanges: list[Exchange]) -> tuple[Script, ...]:
        bodies = {item.url: await self._scripts[item.id] for item in exchanges if item.id in self._scripts}
        if len(self._scripts) >= MAX_SCRIPTS:
            self._gaps.append(Gap.of_resource(Need.SCRIPTS, f"files beyond the first {MAX_SCRIPTS}", "too many"))
        return tuple(
            Script(body if isinstance(body, str) else body.decode(errors="replace"), url)
            for url, body in sorted(bodies.items())
            if body is not None
        )

    def _failed_resources(self, exchanges: list[Exchange]) -> Iterator[Gap]:
        for exchange in exchanges:
            problem = self._problem(exchange)
            if problem and exchange.type in _PARTS:
                yield Gap.of_resource(_PARTS[exchange.type], exchange.steps[0].url, problem)
        # The proxy may serve other pages too.
        hosts = {host_of(request.url).strip("[]") for request in self._traffic.requests() if request.error}
        own_routes = {place: route for place, route in self._routes.items() if place[0] in hosts}
        yield from (Gap(NEEDS_BROWSER, reason) for reason in refusals(own_routes))

    def _problem(self, exchange: Exchange) -> str | None:
        """Returns why a style sheet or script is unusable, if it is."""
        if exchange.status and exchange.status >= 400:
            return f"status {exchange.status}"
        if exchange.size > MAX_RESOURCE_BYTES:
            return ErrorCode.TOO_LARGE
        if exchange.error:
            return failure_of(exchange, self._routes).code if "SOCKS" in exchange.error else exchange.error
        is_sheet = exchange.type == "stylesheet"
        response = response_of(exchange, None, self._routes) if is_sheet else None
        return why_unusable(response, as_sheet=True) if response else None
