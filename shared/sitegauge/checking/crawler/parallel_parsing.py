"""Shares the parsing of a large site with a second process."""

from collections import deque
from functools import partial
from typing import TYPE_CHECKING

from sitegauge.checking.checker import Item
from sitegauge.checking.crawler.parsing import PageParser
from sitegauge.checking.extraction.facts import PageFacts
from sitegauge.checking.extraction.references import Reference
from sitegauge.model.response import Headers, Response

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

WORTH_A_PROCESS = 2_000_000
"""The bytes of HTML after which enough are likely to follow to pay for starting a process."""

_BATCH_BYTES = 300_000  # A job costs as much as parsing a small page, so pages travel together.
_MAX_BATCHES = 4

_Page = tuple[str, Headers, bytes]
_Parsed = tuple[PageFacts, list[tuple[str, ...]], bytes | None]
"""The facts, their references as plain tuples, which pickle much faster, and the source unless it is the body."""

_as_reference = partial(tuple.__new__, Reference)


class ParallelParser(PageParser):
    """Hands pages to a worker while that has room, and parses the others itself.

    A page from the worker has no `document`, so this is only for checks that need nothing but the facts.
    """

    def __init__(self) -> None:
        self._bytes_seen = 0
        self._may_start_worker = True
        self._worker: Executor | None = None
        self._batch: list[Item] = []
        self._batch_bytes = 0
        self._jobs: deque[tuple[list[Item], Future[list[_Parsed]]]] = deque()
        self._returned: deque[Item] = deque()
        self._pending = 0

    def close(self) -> None:
        if self._worker:
            self._worker.shutdown(cancel_futures=True)
            self._worker = None

    @property
    def pending(self) -> int:
        return self._pending

    def parse(self, item: Item) -> None:
        if not item.facts:
            super().parse(item)

    def hand_over(self, item: Item) -> bool:
        size = len(item.response.body)
        self._bytes_seen += size
        if self._may_start_worker and self._bytes_seen > WORTH_A_PROCESS:
            self._start_worker()
        if not self._worker or sum(not job.done() for _, job in self._jobs) >= _MAX_BATCHES:
            return False
        self._pending += 1
        self._batch.append(item)
        self._batch_bytes += size
        if self._batch_bytes >= _BATCH_BYTES:
            self._send_batch()
        return True

    def finished(self, *, wait: bool) -> Item | None:
        if wait and self._batch and not self._returned:  # This process has nothing else to do.
            self._batch_bytes -= len(self._batch[-1].response.body)
            self._returned.append(self._batch.pop())
        if self._jobs and not self._returned:
            self._receive_batch(0.001 if wait else 0)
        if not self._returned:
            return None
        self._pending -= 1
        return self._returned.popleft()

    def _start_worker(self) -> None:
        from sitegauge.checking.crawler.worker_process import can_fork, start_worker

        if can_fork():  # If not, a later page asks again, since libcurl has a thread while it looks up a name.
            self._may_start_worker = False
            self._worker = start_worker()

    def _send_batch(self) -> None:
        from concurrent.futures import BrokenExecutor

        assert self._worker
        items, self._batch, self._batch_bytes = self._batch, [], 0
        pages = [(item.url, item.response.headers, item.response.body) for item in items]
        try:
            self._jobs.append((items, self._worker.submit(_parse_pages, pages)))
        except BrokenExecutor:
            self._returned += items
            self.close()

    def _receive_batch(self, seconds: float) -> None:
        """Takes back the oldest batch, if it ends in time. What the worker failed at is left to `parse`."""
        items, job = self._jobs[0]
        if not (seconds or job.done()):
            return
        try:
            results = [] if job.exception(seconds) else job.result()
        except TimeoutError:
            return
        self._jobs.popleft()
        for item, (facts, references, source) in zip(items, results, strict=False):
            item.facts = facts._replace(references=list(map(_as_reference, references)))
            item.source = source or item.response.body
        self._returned += items


def _parse_pages(pages: list[_Page]) -> list[_Parsed]:
    """Runs in the worker."""
    results: list[_Parsed] = []
    for url, headers, body in pages:
        item = Item(Response(url, 200, headers, body))
        PageParser().parse(item)
        assert item.facts
        references = list(map(tuple, item.facts.references))
        results.append((item.facts._replace(references=[]), references, None if item.source is body else item.source))
    return results
