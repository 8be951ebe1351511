"""Lets a few slow requests run and a few more wait, and turns the rest away at once."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from fastapi import HTTPException, Request
from starlette.concurrency import run_in_threadpool

from sitegauge.scanning.concurrency import default_concurrency

Result = TypeVar("Result")

_WAITING_PER_RUNNING = 4


class Admission:
    """Limits how many loads of one kind, with or without a browser, run and wait."""

    def __init__(self, *, browser: bool) -> None:
        running = default_concurrency(browser=browser)
        self._running = asyncio.Semaphore(running)
        self._room = running * (1 + _WAITING_PER_RUNNING)

    async def run(self, job: Callable[[], Result]) -> Result:
        if not self._room:
            raise HTTPException(429, "Too many requests are under way", {"Retry-After": "5"})
        self._room -= 1
        try:
            async with self._running:
                return await run_in_threadpool(job)
        finally:
            self._room += 1


async def run_in_turn(request: Request, job: Callable[[], Result], *, browser: bool) -> Result:
    """Runs the job in a thread when its turn comes, or answers 429 if too many are waiting."""
    admission: Admission = request.app.state.admissions[browser]
    return await admission.run(job)
