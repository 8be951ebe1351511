"""Talks to one tab over the Chrome DevTools Protocol."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from playwright.async_api import CDPSession, Error

Event = dict[str, Any]
Result = TypeVar("Result")


class DevTools:
    def __init__(self, session: CDPSession, main_frame: str) -> None:
        self.main_frame = main_frame
        self._session = session
        self._background: set[asyncio.Task[Any]] = set()

    def on(self, event: str, handler: Callable[[Event], None]) -> None:
        self._session.on(event, handler)

    async def send(self, method: str, **parameters: Any) -> Event:
        answer: Event = await self._session.send(method, parameters)
        return answer

    async def attempt(self, method: str, **parameters: Any) -> Event | None:
        """Like `send`, but returns None if the browser refuses, as it does just after a navigation."""
        with suppress(Error):
            return await self.send(method, **parameters)
        return None

    def in_background(self, job: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        task = asyncio.create_task(job)
        self._background.add(task)
        task.add_done_callback(self._background.discard)
        return task

    async def evaluate(self, script: str, context: int | None = None) -> Any:
        """Returns an expression's JSON value, or None if it throws. It runs in the page's world, or in `context`."""
        world = {"contextId": context} if context else {}
        answer = await self.attempt(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True, silent=True, **world
        )
        return answer["result"].get("value") if answer and "exceptionDetails" not in answer else None

    async def evaluate_isolated(self, script: str, frame: str | None = None) -> Any:
        """Like `evaluate`, in a world where the page cannot have redefined anything."""
        world = await self.attempt("Page.createIsolatedWorld", frameId=frame or self.main_frame)
        return await self.evaluate(script, world["executionContextId"]) if world else None

    async def responds(self, within: float) -> bool:
        """Tells whether the page answers in time, which it does not while a script occupies its thread."""
        try:
            await asyncio.wait_for(self.evaluate("0"), within)
        except TimeoutError:
            return False
        return True

    def close(self) -> None:
        for task in self._background:
            task.cancel()
