"""Opens a browser window in which a person signs in."""

import asyncio
import threading
from typing import Any

from playwright.async_api import Error

from sitegauge.capture.browser.chromium import Chromium
from sitegauge.capture.browser.proxy import GuardProxy, refusals
from sitegauge.capture.guard import AddressPolicy
from sitegauge.model.failure import ErrorCode, Failure


async def let_user_sign_in(
    chromium: Chromium, url: str, policy: AddressPolicy, finished: threading.Event
) -> tuple[dict[str, Any], list[str]]:
    """Waits until `finished` is set or the window closes, and returns the session and what the guard refused."""
    async with GuardProxy(policy) as proxy, chromium.context(proxy.port, as_browser=True) as context:
        try:
            window = await context.new_page()
            try:
                await window.goto(url, wait_until="commit")
            except Error:
                failures = [route for route in proxy.routes.values() if isinstance(route, Failure)]
                raise failures[-1] if failures else Failure(ErrorCode.CONNECT, f"{url} could not be opened") from None
            while context.pages and not finished.is_set():
                await asyncio.sleep(0.1)
            return dict(await context.storage_state(indexed_db=True)), refusals(proxy.routes)
        except Error:
            raise Failure(ErrorCode.BROWSER_CRASH, "The browser ended before the session was saved") from None
