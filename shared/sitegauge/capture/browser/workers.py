"""Passes on the network events of a tab's web workers, each of which has a DevTools session of its own."""

import json
from collections.abc import Callable, Mapping
from itertools import count

from sitegauge.capture.browser.devtools import DevTools, Event

# Playwright drops the events of a flat session that it did not open, so these are wrapped in their parent's.
_ATTACH = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": False, "filter": [{"type": "worker"}]}


class Workers:
    def __init__(self, devtools: DevTools, handlers: Mapping[str, Callable[[Event], None]]) -> None:
        self._devtools = devtools
        self._handlers = handlers
        self._message_ids = count(1)
        devtools.on("Target.attachedToTarget", self._attached)
        devtools.on("Target.receivedMessageFromTarget", self._received)

    async def start(self) -> None:
        await self._devtools.send("Target.setAutoAttach", **_ATTACH)

    def _attached(self, event: Event, parents: tuple[str, ...] = ()) -> None:
        sessions = (*parents, event["sessionId"])
        self._send(sessions, "Network.enable", {"maxTotalBufferSize": 0, "maxPostDataSize": 0})
        self._send(sessions, "Target.setAutoAttach", _ATTACH)  # a worker may start others
        self._send(sessions, "Runtime.runIfWaitingForDebugger", {})

    def _received(self, event: Event, parents: tuple[str, ...] = ()) -> None:
        message, sessions = json.loads(event["message"]), (*parents, event["sessionId"])
        match message.get("method"):
            case "Target.attachedToTarget":
                self._attached(message["params"], sessions)
            case "Target.receivedMessageFromTarget":
                self._received(message["params"], sessions)
            case name if name in self._handlers:
                self._handlers[name](message["params"])

    def _send(self, sessions: tuple[str, ...], method: str, parameters: Event) -> None:
        for session in reversed(sessions):
            message = json.dumps({"id": next(self._message_ids), "method": method, "params": parameters})
            method, parameters = "Target.sendMessageToTarget", {"sessionId": session, "message": message}
        self._devtools.in_background(self._devtools.attempt(method, **parameters))
