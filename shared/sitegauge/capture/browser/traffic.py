"""Follows the requests of a tab through DevTools' network events."""

import asyncio
import time
from base64 import b64decode
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from sitegauge.capture.browser.devtools import DevTools, Event
from sitegauge.capture.browser.workers import Workers
from sitegauge.capture.deadline import Deadline
from sitegauge.capture.limits import MAX_PAGE_BYTES, MAX_REQUESTS, MAX_RESOURCE_BYTES
from sitegauge.model.capture import Request
from sitegauge.model.target import without_credentials
from sitegauge.page.urls import is_web_url

# These may stay open for ever, so a page counts as settled without them once they are this old.
_OPEN_ENDED = frozenset({"fetch", "xhr", "eventsource", "media", "ping", "other", "preflight", "prefetch"})
_OPEN_ENDED_SECONDS = 1.0
_FLOOD_OF_IMAGES = 1000
_TEXT_FRAME = 1


@dataclass(slots=True)
class Step:
    """One request on the wire."""

    url: str
    method: str
    response: Event | None = None
    has_raw_headers: bool = True


@dataclass(slots=True)
class Exchange:
    """A request with the redirects that it followed."""

    id: str
    type: str
    in_main_frame: bool
    loader: str
    """Names the document that made the request. Empty for workers and WebSockets."""
    started: float
    steps: list[Step] = field(default_factory=list)
    raw_headers: list[Event] = field(default_factory=list)
    """The headers as on the wire, with Set-Cookie. They come in events of their own, in the order of the steps."""
    size: int = 0
    transferred: int = 0
    browser_clock_end: float | None = None
    error: str | None = None

    @property
    def url(self) -> str:
        return self.steps[-1].url

    @property
    def status(self) -> int | None:
        return _status(self.steps[-1])

    @property
    def ended(self) -> bool:
        return self.browser_clock_end is not None

    @property
    def is_navigation(self) -> bool:
        return self.type == "document" and self.in_main_frame


class Traffic:
    def __init__(self, devtools: DevTools, deadline: Deadline) -> None:
        self.listeners: list[Callable[[Exchange], None]] = []
        """Each is called when an exchange starts and when it ends."""
        self.exchanges: dict[str, Exchange] = {}
        self.size = 0
        self._open: dict[str, Exchange] = {}
        self._raw_headers: defaultdict[str, list[Event]] = defaultdict(list)
        self._last_activity = time.monotonic()
        self._open_ended_after = deadline.scaled(_OPEN_ENDED_SECONDS)
        self._devtools = devtools
        handlers = {
            "Network.requestWillBeSent": self._requested,
            "Network.responseReceivedExtraInfo": self._raw_headers_received,
            "Network.responseReceived": self._answered,
            "Network.dataReceived": self._received,
            "Network.loadingFinished": self._ended,
            "Network.loadingFailed": self._ended,
            "Network.webSocketCreated": self._socket_created,
            "Network.webSocketHandshakeResponseReceived": self._socket_answered,
            "Network.webSocketFrameReceived": self._socket_received,
            "Network.webSocketFrameError": self._socket_ended,
            "Network.webSocketClosed": self._socket_ended,
        }
        for name, handler in handlers.items():
            devtools.on(name, handler)
        self._workers = Workers(devtools, handlers)

    async def start(self) -> None:
        enabling = self._devtools.send(
            "Network.enable",
            maxTotalBufferSize=MAX_PAGE_BYTES,
            maxResourceBufferSize=2 * MAX_RESOURCE_BYTES,  # text may be kept as UTF-16
            maxPostDataSize=0,
        )
        await asyncio.gather(enabling, self._workers.start())

    @property
    def is_excessive(self) -> bool:
        return self.size > MAX_PAGE_BYTES or len(self.exchanges) > MAX_REQUESTS

    @property
    def is_runaway(self) -> bool:
        """Whether there is too much traffic even to wait for the end of the markup that asks for it."""
        return self.size > MAX_PAGE_BYTES or len(self.exchanges) > 3 * MAX_REQUESTS

    @property
    def is_flooded(self) -> bool:
        """Whether the page asks for so many images that the browser may fall behind, through no script's fault."""
        return sum(exchange.type == "image" for exchange in self.exchanges.values()) > _FLOOD_OF_IMAGES

    def awaited(self, loader: str) -> list[Exchange]:
        """Returns the requests that the document named by `loader` is still waiting for."""
        old = time.monotonic() - self._open_ended_after
        return [
            exchange
            for exchange in self._open.values()
            if exchange.started > old or (exchange.loader == loader and exchange.type not in _OPEN_ENDED)
        ]

    def quiet_for(self, loader: str) -> float:
        return 0 if self.awaited(loader) else time.monotonic() - self._last_activity

    def requests(self) -> tuple[Request, ...]:
        return tuple(
            _request(exchange, step)
            for exchange in self.exchanges.values()
            for step in exchange.steps
            if is_web_url(step.url)
        )

    async def body(self, exchange: Exchange) -> str | bytes | None:
        """Returns a response's body. Chromium has already decoded one that is text."""
        answer = await self._devtools.attempt("Network.getResponseBody", requestId=exchange.id)
        if answer is None:
            return None
        return b64decode(answer["body"]) if answer["base64Encoded"] else str(answer["body"])

    def _requested(self, event: Event) -> None:
        request, key = event["request"], event["requestId"]
        if key not in self.exchanges:
            if not is_web_url(request["url"]):
                return
            self.exchanges[key] = self._open[key] = Exchange(
                id=key,
                type=event.get("type", "other").lower(),
                in_main_frame=event.get("frameId") == self._devtools.main_frame,
                loader=event["loaderId"],
                started=time.monotonic(),
                raw_headers=self._raw_headers[key],
            )
        exchange = self.exchanges[key]
        if "redirectResponse" in event and exchange.steps:
            exchange.steps[-1].response = event["redirectResponse"]
            exchange.steps[-1].has_raw_headers = event["redirectHasExtraInfo"]
        exchange.steps.append(Step(without_credentials(request["url"]), request["method"]))
        self._last_activity = time.monotonic()
        if len(exchange.steps) == 1:
            self._announce(exchange)

    def _raw_headers_received(self, event: Event) -> None:
        self._raw_headers[event["requestId"]].append(event)

    def _answered(self, event: Event) -> None:
        if exchange := self.exchanges.get(event["requestId"]):
            exchange.steps[-1].response = event["response"]
            exchange.steps[-1].has_raw_headers = event["hasExtraInfo"]

    def _received(self, event: Event) -> None:
        if exchange := self.exchanges.get(event["requestId"]):
            exchange.size += event["dataLength"]
            exchange.transferred += event["encodedDataLength"]
            self.size += event["dataLength"]

    def _ended(self, event: Event) -> None:
        if exchange := self._open.pop(event["requestId"], None):
            exchange.browser_clock_end = event["timestamp"]
            exchange.transferred = int(event.get("encodedDataLength", exchange.transferred))
            if "errorText" in event:
                exchange.error = event["errorText"].removeprefix("net::") or event.get("blockedReason", "blocked")
            self._last_activity = time.monotonic()
            self._announce(exchange)

    def _socket_created(self, event: Event) -> None:
        """Counts a WebSocket's handshake as an HTTP request to the same address."""
        request = {"url": "http" + event["url"].removeprefix("ws"), "method": "GET"}
        self._requested({"requestId": event["requestId"], "request": request, "type": "WebSocket", "loaderId": ""})

    def _socket_answered(self, event: Event) -> None:
        head_size = len(event["response"].get("headersText", ""))
        self._answered(event | {"hasExtraInfo": False})
        self._ended(event | {"encodedDataLength": head_size})  # the page does not wait for the socket to close

    def _socket_received(self, event: Event) -> None:
        frame = event["response"]
        size = len(
            frame["payloadData"].encode(errors="replace")
            if frame["opcode"] == _TEXT_FRAME
            else b64decode(frame["payloadData"])
        )
        self._received(event | {"dataLength": size, "encodedDataLength": size})

    def _socket_ended(self, event: Event) -> None:
        """Counts a WebSocket as failed if it ends before its handshake has been answered."""
        self._ended(event | {"errorText": event.get("errorMessage", "ERR_ABORTED").rpartition("net::")[2]})

    def _announce(self, exchange: Exchange) -> None:
        for listener in self.listeners:
            listener(exchange)


def _status(step: Step) -> int | None:
    return int(step.response["status"]) if step.response else None


def _request(exchange: Exchange, step: Step) -> Request:
    is_last, response = step is exchange.steps[-1], step.response or {}
    return Request(
        url=step.url,
        method=step.method,
        type=exchange.type,
        status=_status(step),
        media_type=response.get("mimeType", "") if is_last else "",
        transferred=exchange.transferred if is_last else int(response.get("encodedDataLength", 0)),
        error=exchange.error if is_last else None,
        in_main_frame=exchange.in_main_frame,
    )
