"""Notes which script, style sheet or frame asked for each request."""

from typing import Any, TypedDict

from sitegauge.model.gatherer import BrowserTab, Gatherer, ReadPart
from sitegauge.model.response import Response
from sitegauge.model.target import without_credentials
from sitegauge.page.urls import is_web_url, without_fragment

MAX_URL_LENGTH = 500
UNKNOWN = ""
"""The initiator of a request by code that has no address, such as a tag that a tag manager has injected."""

_MAX_REQUESTS = 5_000


class Initiators(TypedDict):
    by_url: dict[str, str]
    """The address of what first asked for each URL. What the page's own markup asked for is left out."""


def short_url(url: str) -> str:
    """Returns a URL in the form in which gatherers note it."""
    return without_credentials(without_fragment(url))[:MAX_URL_LENGTH]


async def _watch(tab: BrowserTab) -> ReadPart[Initiators]:
    by_url: dict[str, str | None] = {}
    by_request: dict[str, str | None] = {}

    def note(event: dict[str, Any]) -> None:
        url, request = event["request"]["url"], event["requestId"]
        if len(by_url) >= _MAX_REQUESTS or not is_web_url(url):
            return
        in_main_frame = event.get("frameId") == tab.main_frame
        initiator = _initiator_of(event, in_main_frame=in_main_frame)
        if request in by_request or len(by_request) < _MAX_REQUESTS:  # each step of a redirect has the same initiator
            by_url.setdefault(short_url(url), by_request.setdefault(request, initiator))

    def note_socket(event: dict[str, Any]) -> None:
        request = {"url": "http" + event["url"].removeprefix("ws")}
        note({"initiator": {}, **event, "request": request, "documentURL": ""})

    async def read(_: Response) -> Initiators:
        return {"by_url": {url: initiator for url, initiator in sorted(by_url.items()) if initiator is not None}}

    tab.on("Network.requestWillBeSent", note)
    tab.on("Network.webSocketCreated", note_socket)
    return read


def _initiator_of(event: dict[str, Any], *, in_main_frame: bool) -> str | None:
    """Returns None for the page's own markup."""
    initiator, document = event["initiator"], short_url(event["documentURL"])
    if frames := initiator.get("stack", {}).get("callFrames"):
        # The innermost caller counts. A tag manager that the page has called still decides for itself what it loads.
        return next((short_url(frame["url"]) for frame in frames if is_web_url(frame["url"])), UNKNOWN)
    source = short_url(initiator.get("url", document))
    if in_main_frame and source == document:
        return None
    return source if is_web_url(source) else UNKNOWN


INITIATORS = Gatherer(name="initiators", rendered=_watch, is_optional=True)
