"""Renders pages behind the guard proxy, each within its deadline, whatever a page or the browser does."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any, Self

from playwright.async_api import BrowserContext, CDPSession, Error
from playwright.async_api import Page as Window

from sitegauge.capture.browser.chromium import Chromium, try_closing
from sitegauge.capture.browser.devtools import DevTools
from sitegauge.capture.browser.proxy import GuardProxy
from sitegauge.capture.browser.tab import Tab
from sitegauge.capture.guard import AddressPolicy
from sitegauge.capture.plan import Plan
from sitegauge.model.capture import Capture
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.failure_reason import FailureReason
from sitegauge.model.profile import Profile
from sitegauge.page.page import Page

_PAGES_PER_WINDOW = 50  # playwright remembers every request of a window until it closes


def load_rendered(chromium: Chromium, plan: Plan) -> Page:
    """Renders a page for a visitor who has never been to the site."""
    with Visitor(
        chromium, plan.policy, plan.credentials.session, reuses_windows=False, profile=plan.profile
    ) as visitor:
        return visitor.load(plan)


@dataclass(slots=True)
class _Context:
    """A browser context, with its cookies and cache, its proxy, and the windows that are free."""

    context: BrowserContext
    proxy: GuardProxy
    idle: list[tuple[Window, int]]


class Visitor:
    """Keeps cookies and cache from page to page, as a person would. Any number of threads may call `load`."""

    def __init__(
        self,
        chromium: Chromium,
        policy: AddressPolicy,
        session: Mapping[str, Any] | None = None,
        *,
        reuses_windows: bool = True,
        profile: Profile = "desktop",
    ) -> None:
        self._chromium = chromium
        self._policy = policy
        self._session = session
        self._profile = profile
        self._reuses_windows = reuses_windows
        self._contexts: dict[bool, _Context] = {}
        self._opening = asyncio.Lock()
        self._exits = AsyncExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._chromium.run(self._exits.aclose())

    def load(self, plan: Plan) -> Page:
        return Page(self._chromium.run(self._render(plan)))

    async def _render(self, plan: Plan) -> Capture:
        async with browser_faults(plan, "rendered"):
            opened = await self._context(plan.as_browser)
            window, uses = opened.idle.pop() if opened.idle else (await self._new_window(opened, plan), 0)
            try:
                session = await opened.context.new_cdp_session(window)
                capture = await _capture_unless_crashed(window, session, opened.proxy, plan)
            except BaseException:
                if self._reuses_windows:
                    self._chromium.in_background(try_closing(window.close()))
                raise
        if self._reuses_windows:
            is_fit = uses < _PAGES_PER_WINDOW and await try_closing(_clear(window, session, plan), 1)
            if is_fit:
                opened.idle.append((window, uses + 1))
            else:
                self._chromium.in_background(try_closing(window.close()))
        return capture

    async def _context(self, as_browser: bool) -> _Context:
        """Returns the context for one of the two user agents, and opens it if need be."""
        async with self._opening:
            opened = self._contexts.get(as_browser)
            if opened is None or not (opened.context.browser and opened.context.browser.is_connected()):
                proxy = await self._exits.enter_async_context(GuardProxy(self._policy))
                opening = self._chromium.context(
                    proxy.port, self._session, as_browser=as_browser, profile=self._profile
                )
                opened = self._contexts[as_browser] = _Context(
                    await self._exits.enter_async_context(opening), proxy, []
                )
            return opened

    async def _new_window(self, opened: _Context, plan: Plan) -> Window:
        try:
            window = await opened.context.new_page()
        except Exception:
            self._contexts.pop(plan.as_browser, None)  # the next page gets a new one
            raise
        window.on("popup", lambda popup: popup.close())
        return window


@asynccontextmanager
async def browser_faults(plan: Plan, done: str) -> AsyncIterator[None]:
    """Turns browser errors into failures, and enforces the deadline, which playwright cannot while a script loops."""
    try:
        async with asyncio.timeout(plan.deadline.remaining):
            yield
    except TimeoutError:
        raise plan.deadline.missed(f"{plan.url} could not be {done}", FailureReason.THIS_MACHINE) from None
    except Exception as error:
        if isinstance(error, Error) or type(error) is Exception:  # the latter when playwright's driver has died
            raise Failure(ErrorCode.BROWSER_CRASH, f"The browser failed: {str(error).splitlines()[0]}") from None
        raise


async def _capture_unless_crashed(window: Window, session: CDPSession, proxy: GuardProxy, plan: Plan) -> Capture:
    frames = await session.send("Page.getFrameTree")
    devtools = DevTools(session, frames["frameTree"]["frame"]["id"])
    crashed = asyncio.Event()

    def alarm(_: Window) -> None:
        crashed.set()

    window.on("crash", alarm)
    window.on("close", alarm)
    capturing = devtools.in_background(Tab(devtools, proxy.routes, plan).capture())
    alarms = [devtools.in_background(crashed.wait()), devtools.in_background(_until_driver_dies(devtools))]
    try:
        await asyncio.wait([capturing, *alarms], return_when=asyncio.FIRST_COMPLETED)
        if not capturing.done():
            raise Failure(ErrorCode.BROWSER_CRASH, f"The browser crashed on {plan.url}")
        return capturing.result()
    finally:
        devtools.close()


async def _until_driver_dies(devtools: DevTools) -> None:
    """Polls playwright's driver until a call fails, since no event reports its death."""
    while True:
        await asyncio.sleep(1)
        await devtools.send("Browser.getVersion")


async def _clear(window: Window, session: CDPSession, plan: Plan) -> None:
    """Empties a window, so that nothing of this page counts for the next, even if only their fragments differ."""
    leaving = window.goto("about:blank", wait_until="commit")
    if plan.refuses:  # the page's requests are held back only while the session lasts
        await leaving
        await session.detach()
    else:
        await asyncio.gather(session.detach(), leaving)
