"""Hides a page's consent banner for the screenshot. It never clicks, so the banner stays unanswered."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from sitegauge.capture.browser.consent.words import PATTERNS
from sitegauge.capture.browser.devtools import DevTools

_MAX_FRAMES = 4


class ConsentBanner:
    """The banner that one document may show."""

    def __init__(self, devtools: DevTools) -> None:
        self._devtools = devtools
        self._world: int | None = None

    async def is_shown(self) -> bool | None:
        """Looks for a banner without changing the page. It returns None if the page could not be asked."""
        self._world = await self._isolated_world(self._devtools.main_frame)
        counts = await self._find("[]") if self._world else None
        if counts and counts["unreadFrames"]:
            contents = [await self._read_frame(index) for index in range(min(counts["unreadFrames"], _MAX_FRAMES))]
            pairs = (
                f"[found.unreadFrames[{index}], {json.dumps(each)}]" for index, each in enumerate(contents) if each
            )
            counts = await self._find(f"[{','.join(pairs)}]")
        return counts["banners"] > 0 if counts else None

    async def hide(self) -> bool:
        """Hides what `is_shown` found, and tells whether that worked. Nothing else may be measured after this."""
        return bool(await self._devtools.evaluate(f"({_file('hide.js')})(found)", self._world))

    async def _find(self, frames_read: str) -> Any:
        """Leaves the elements in the variable `found` of our own world, and returns their counts."""
        script = f"""var found = ({_file("find.js")})({_options()}, ({_file("read.js")})({frames_read}));
            ({{banners: found.banners.length, unreadFrames: found.unreadFrames.length}})"""
        return await self._devtools.evaluate(script, self._world)

    async def _read_frame(self, index: int) -> Any:
        """Returns what a frame of another origin shows, or None if it has gone."""
        attempt = self._devtools.attempt
        element = await attempt("Runtime.evaluate", expression=f"found.unreadFrames[{index}]", contextId=self._world)
        described = element and await attempt("DOM.describeNode", objectId=element["result"].get("objectId", ""))
        world = described and await self._isolated_world(described["node"].get("frameId", ""))
        script = f"({_file('read.js')})([]).contentOf(document.body)"
        return await self._devtools.evaluate(script, world) if isinstance(world, int) else None

    async def _isolated_world(self, frame: str) -> int | None:
        world = await self._devtools.attempt("Page.createIsolatedWorld", frameId=frame)
        return world["executionContextId"] if world else None


@cache
def _options() -> str:
    selectors = [line for line in _file("selectors.txt").splitlines() if not line.startswith("!")]
    # `:is()` skips a selector that this Chromium does not understand, where a plain list would fail as a whole.
    return json.dumps({"listed": f":is({','.join(selectors)})", "patterns": PATTERNS})


@cache
def _file(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
