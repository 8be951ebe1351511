"""Reads the uncaught errors of a page, and the files that the browser refused to use, from its console.

The browser keeps the last 1,000 messages, and repeats them to whoever switches the console on. That is done only when
the page has settled, so the page runs undisturbed, and one that throws or logs in a loop costs no more than any other.
"""

import re
from typing import Any, TypedDict

from sitegauge.capture.gatherers.initiators import short_url
from sitegauge.model.gatherer import BrowserTab, Gatherer, ReadPart
from sitegauge.model.response import Response
from sitegauge.model.text import shortened
from sitegauge.page.urls import is_web_url

_KEPT_BY_THE_BROWSER = 1_000
_MAX_ERRORS = 100
_MAX_MESSAGE_LENGTH = 300
_URL = r"(https?://\S+?)"
# The network events of these files show a success, or no cause.
_REFUSALS = {
    "integrity": re.compile(rf"Failed to find a valid digest in the 'integrity' attribute for resource '{_URL}' "),
    "integrity_without_cors": re.compile(rf"Subresource Integrity: The resource '{_URL}' has an integrity attribute"),
    "type": re.compile(rf"Refused to (?:execute script|apply style) from '{_URL}' because its MIME type"),
    "cors": re.compile(rf"Access to [\w ]+ at '{_URL}' .*blocked by CORS policy"),
    "not_a_font": re.compile(rf"Failed to decode downloaded font: {_URL}$"),
}


class UncaughtError(TypedDict):
    message: str
    url: str
    """The script that threw, or the page if the script is inline."""
    line: int
    column: int


class Console(TypedDict):
    errors: list[UncaughtError]
    """Each distinct error of the main frame, in the order in which they were thrown."""
    is_complete: bool
    """It is false if the page cleared the console, or wrote more to it than is kept."""
    refused: dict[str, str]
    """Why the browser did not use a file that it had received, by URL."""


class _Listener:
    def __init__(self, tab: BrowserTab) -> None:
        self._tab = tab
        self._contexts: set[int] = set()
        self._exceptions: dict[int, dict[str, Any]] = {}
        self._refused: dict[str, str] = {}
        self._messages = 0
        self._was_cleared = False
        tab.on("Runtime.executionContextCreated", self._note_context)
        tab.on("Runtime.exceptionThrown", self._note_exception)
        tab.on("Runtime.exceptionRevoked", self._note_late_handler)
        tab.on("Runtime.consoleAPICalled", self._note_message)
        tab.on("Log.entryAdded", self._note_refusal)

    async def read(self, response: Response) -> Console | None:
        self._exceptions, self._refused, self._messages, self._was_cleared = {}, {}, 0, False
        import asyncio

        commands = ("Runtime.enable", "Runtime.disable", "Log.enable", "Log.disable")
        if None in await asyncio.gather(*map(self._tab.attempt, commands)):
            return None
        thrown = filter(None, (_error_of(details, response.url) for details in self._exceptions.values()))
        errors = list({tuple(error.values()): error for error in thrown}.values())
        is_whole = self._messages < _KEPT_BY_THE_BROWSER and len(errors) <= _MAX_ERRORS and not self._was_cleared
        return {"errors": errors[:_MAX_ERRORS], "is_complete": is_whole, "refused": self._refused}

    def _note_context(self, event: dict[str, Any]) -> None:
        about = event["context"].get("auxData", {})
        if about.get("frameId") == self._tab.main_frame and about.get("isDefault"):
            self._contexts.add(event["context"]["id"])

    def _note_exception(self, event: dict[str, Any]) -> None:
        self._messages += 1
        details = event["exceptionDetails"]
        if details.get("executionContextId") in self._contexts and len(self._exceptions) < _KEPT_BY_THE_BROWSER:
            self._exceptions[details["exceptionId"]] = details

    def _note_late_handler(self, event: dict[str, Any]) -> None:
        self._messages += 1
        self._exceptions.pop(event["exceptionId"], None)

    def _note_message(self, event: dict[str, Any]) -> None:
        self._messages += 1
        self._was_cleared |= event["type"] == "clear"

    def _note_refusal(self, event: dict[str, Any]) -> None:
        for reason, pattern in _REFUSALS.items():
            if (match := pattern.match(event["entry"]["text"][:5_000])) and len(self._refused) < _KEPT_BY_THE_BROWSER:
                self._refused.setdefault(short_url(match[1]), reason)


def _error_of(details: dict[str, Any], page_url: str) -> UncaughtError | None:
    """Returns None for an error in code that has no address, since nobody can tell whose it is."""
    places = [*details.get("stackTrace", {}).get("callFrames", ()), details]
    place = next((place for place in places if place.get("url")), None)
    # An inline script may name itself in a `sourceURL` comment, as those of WordPress do.
    if place is None or (":" in place["url"] and not is_web_url(place["url"])):
        return None
    thrown = details.get("exception", {})
    text = str(thrown.get("description", thrown.get("value", details["text"])))[: 10 * _MAX_MESSAGE_LENGTH]
    return {
        "message": shortened(" ".join(text.partition("\n    at ")[0].split()), _MAX_MESSAGE_LENGTH),
        "url": short_url(place["url"] if is_web_url(place["url"]) else page_url),
        "line": place["lineNumber"] + 1,
        "column": place["columnNumber"] + 1,
    }


async def _watch(tab: BrowserTab) -> ReadPart[Console]:
    return _Listener(tab).read


CONSOLE = Gatherer(name="console", rendered=_watch, is_optional=True)
