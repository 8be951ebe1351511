"""Asks the settled page what a visitor can see of its outside links, and of its images and fonts that failed."""

import json
from pathlib import Path
from typing import Any, TypedDict

from sitegauge.model.gatherer import BrowserTab, Gatherer, ReadPart
from sitegauge.model.response import Response
from sitegauge.page.hiding import NAVIGATION, WIDGETS


class LinkedHost(TypedDict):
    """The most visible link to one host."""

    url: str
    text: str
    hidden_by: str | None
    """It is None if a visitor can see the link, or can open the menu, tab or dialog that holds it."""


class Visibility(TypedDict):
    links: list[LinkedHost]
    has_all_links: bool
    broken_images: list[str]
    """The addresses of the `<img>` elements that show no picture where a visitor would see one."""
    backgrounds: list[str]
    """The addresses of visible background images. They are looked for only if the request for some image failed."""
    has_failed_font: bool
    """Whether there is a font face none of whose sources could be used."""


async def _watch(tab: BrowserTab) -> ReadPart[Visibility]:
    options = {"widgets": WIDGETS, "navigation": NAVIGATION, "wantsBackgrounds": False}

    def note(event: dict[str, Any]) -> None:
        if event.get("type") == "Image" and ("errorText" in event or event["response"]["status"] >= 400):
            options["wantsBackgrounds"] = True

    async def read(_: Response) -> Visibility | None:
        script = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
        seen: Visibility | None = await tab.evaluate_isolated(f"({script})({json.dumps(options)})")
        return seen

    tab.on("Network.responseReceived", note)
    tab.on("Network.loadingFailed", note)
    return read


VISIBILITY = Gatherer(name="visibility", rendered=_watch, is_optional=True)
