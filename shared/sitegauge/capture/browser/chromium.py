"""Runs one browser for the whole process, on a thread of its own.

Callers are plain threads, so a scan works the same from a script, a server or a running event loop.
"""

import asyncio
import atexit
import threading
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

from playwright.async_api import BrowserContext, Playwright, async_playwright

from sitegauge.capture.browser.launch import RunningBrowser, launch
from sitegauge.capture.browser.programs import SupervisingLoop
from sitegauge.capture.identity import PRODUCT, chrome_user_agent
from sitegauge.model.failure import Failure
from sitegauge.model.profile import Profile
from sitegauge.model.waiting import result_of

Result = TypeVar("Result")

SCREENS: dict[Profile, dict[str, Any]] = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    # The phone that Lighthouse emulates.
    "mobile": {
        "viewport": {"width": 412, "height": 823},
        "device_scale_factor": 1.75,
        "is_mobile": True,
        "has_touch": True,
    },
}

_PAGES_PER_BROWSER = 200  # then a fresh one takes over, which keeps memory flat
_CLOSE_WITHIN = 3.0

_instances: dict[tuple[str | None, bool], "Chromium"] = {}
_instances_lock = threading.Lock()


def shared_chromium(path: str | None, *, headed: bool = False) -> "Chromium":
    with _instances_lock:
        if (path, headed) not in _instances:
            _instances[path, headed] = Chromium(path, headed=headed)
        return _instances[path, headed]


def abandon_browsers() -> None:
    """Ends all browsers at once, for a process that is about to exit without waiting for its threads."""
    for chromium in list(_instances.values()):
        chromium.abandon()


class Chromium:
    """Starts, shares and replaces the browser, and runs coroutines on its event loop."""

    def __init__(self, path: str | None, *, headed: bool) -> None:
        self._path = path
        self._headed = headed
        self._is_abandoned = False
        self._playwright: Playwright | None = None
        self._launching: asyncio.Task[RunningBrowser] | None = None
        self._closing: set[asyncio.Task[object]] = set()
        self._starting = asyncio.Lock()
        self._loop = SupervisingLoop()
        # When a page or the browser dies, playwright fails calls that nobody waits for any more.
        self._loop.set_exception_handler(lambda *_: None)
        threading.Thread(target=self._loop.run_forever, name="chromium", daemon=True).start()
        atexit.register(self.close)

    def run(self, job: Coroutine[Any, Any, Result]) -> Result:
        future = asyncio.run_coroutine_threadsafe(job, self._loop)
        try:
            return result_of(future)
        finally:
            future.cancel()  # on Ctrl-C
            if self._is_abandoned:
                threading.Event().wait()  # the caller would record our own kill as the page's result

    def abandon(self) -> None:
        self._is_abandoned = True
        asyncio.run_coroutine_threadsafe(self._end_programs(), self._loop).result()

    def warm_up(self) -> None:
        """Starts the browser in the background, if it is not running."""
        self._loop.call_soon_threadsafe(self._current_launch)

    def version(self) -> str:
        """Starts the browser and returns its version, or raises why it cannot start."""

        async def launched() -> RunningBrowser:
            return await self._current_launch()

        return self.run(launched()).browser.version

    def close(self) -> None:
        self.run(self._close())

    @asynccontextmanager
    async def context(
        self, proxy_port: int, session: Any = None, *, as_browser: bool, profile: Profile = "desktop"
    ) -> AsyncIterator[BrowserContext]:
        """Opens a profile with an empty cache, and no cookies but those of `session`."""
        try:
            launched, context = await self._new_context(proxy_port, session, as_browser, profile)
        except Failure:
            raise
        except Exception:  # a browser or driver that has just died still counts as connected
            launched, context = await self._new_context(proxy_port, session, as_browser, profile)
        try:
            yield context
        finally:
            self.in_background(self._release(launched, context))

    def in_background(self, closing: Coroutine[Any, Any, object]) -> None:
        """Runs clean-up work that the caller need not wait for."""
        task = asyncio.create_task(closing)
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)

    @asynccontextmanager
    async def separate_browser(self, *arguments: str) -> AsyncIterator[None]:
        """Starts a browser for another program to drive. The `arguments` override our own."""
        launched = await self._launch(*arguments)
        try:
            yield
        finally:
            await try_closing(launched.browser.close())

    async def _new_context(
        self, proxy_port: int, session: Any, as_browser: bool, profile: Profile
    ) -> tuple[RunningBrowser, BrowserContext]:
        launched = await self._take_browser()
        user_agent = chrome_user_agent(launched.browser.version.partition(".")[0], profile)
        try:
            return launched, await launched.browser.new_context(
                proxy={"server": f"socks5://127.0.0.1:{proxy_port}", "bypass": "<-loopback>"},
                user_agent=user_agent if as_browser else f"{user_agent} {PRODUCT}",
                **SCREENS[profile],
                locale="en-US",
                service_workers="block",
                accept_downloads=False,
                storage_state=session,
            )
        except BaseException:
            launched.reusable = False
            self.in_background(self._release(launched, None))
            raise

    async def _take_browser(self) -> RunningBrowser:
        while True:
            # Shielded, so that a scan which runs out of time leaves the browser starting for the next.
            launched = await asyncio.shield(self._current_launch())
            if launched.reusable or not launched.pages_opened:
                launched.pages_opened += 1
                launched.pages_open += 1
                return launched

    def _current_launch(self) -> asyncio.Task[RunningBrowser]:
        task = self._launching
        if task is None or (task.done() and (task.exception() or _is_spent(task.result()))):
            task = self._launching = self._loop.create_task(self._launch())
        return task

    async def _launch(self, *arguments: str) -> RunningBrowser:
        async with self._starting:
            if self._is_abandoned:
                raise asyncio.CancelledError
            if self._playwright:
                with suppress(Exception):
                    return await self._launch_with(self._playwright, arguments)
                await self._stop_driver()  # it may have died, which only a failing call shows
            self._playwright = await async_playwright().start()
            return await self._launch_with(self._playwright, arguments)

    async def _launch_with(self, playwright: Playwright, arguments: tuple[str, ...]) -> RunningBrowser:
        folder = self._loop.temporary_folder_of("run-driver")
        return await launch(playwright, self._path, arguments, folder, headed=self._headed)

    async def _release(self, launched: RunningBrowser, context: BrowserContext | None) -> None:
        closed = context is not None and launched.reusable and await try_closing(context.close())
        if not closed:
            launched.reusable = False
        launched.pages_open -= 1
        if _is_spent(launched) and not launched.pages_open:
            await try_closing(launched.browser.close())

    async def _close(self) -> None:
        for closing in self._closing:
            closing.cancel()
        if self._launching:
            await try_closing(asyncio.wait([self._launching]))
        self._launching = None
        await self._end_programs()  # nothing in a browser's profile is worth an orderly exit
        await self._stop_driver()

    async def _end_programs(self) -> None:
        await try_closing(self._loop.end_programs())

    async def _stop_driver(self) -> None:
        """Stops playwright's driver, which ends its browsers as it goes."""
        playwright, self._playwright = self._playwright, None
        if playwright:
            await try_closing(playwright.stop())


def _is_spent(launched: RunningBrowser) -> bool:
    limit = _PAGES_PER_BROWSER if launched.reusable else 1
    return launched.pages_opened >= limit or not launched.browser.is_connected()


async def try_closing(closing: Coroutine[Any, Any, object], seconds: float = _CLOSE_WITHIN) -> bool:
    """Gives clean-up work a short time, so that a hung browser holds up nothing, and tells whether it succeeded."""
    try:
        await asyncio.wait_for(closing, seconds)
    except Exception:  # a dead driver raises plain Exception
        return False
    return True
