"""Scrolls through a page, so that it loads what it holds back until a visitor gets there."""

import asyncio
import time

from sitegauge.capture.browser.devtools import DevTools
from sitegauge.capture.browser.navigation import Navigation
from sitegauge.capture.deadline import Deadline

_MAX_SCREENS = 40
_MAX_SECONDS = 6.0

# Two frames pass, so that observers see each screen. It gives whether the page moved.
_NEXT_SCREEN = """(async () => {
  const before = scrollY;
  scrollBy({top: innerHeight, behavior: "instant"});
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  return scrollY > before;
})()"""


async def scroll_through(devtools: DevTools, navigation: Navigation, deadline: Deadline) -> bool:
    """Tells whether it reached the end of the page within the limits. On an endless feed it does not."""
    reached_end = False
    try:
        async with asyncio.timeout(min(deadline.remaining, deadline.scaled(_MAX_SECONDS))):
            has_rested = True
            for _ in range(_MAX_SCREENS):
                if await devtools.evaluate(_NEXT_SCREEN):
                    has_rested = False
                elif has_rested:
                    reached_end = True
                    break
                else:
                    navigation.visits[-1].loaded_at = time.monotonic()
                    await asyncio.sleep(0.1)
                    has_rested = await navigation.settle()
    except TimeoutError:
        pass
    return reached_end
