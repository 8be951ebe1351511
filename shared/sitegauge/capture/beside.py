"""Runs the gatherers that send requests of their own while the page loads."""

from concurrent.futures import Future
from threading import Event, Thread
from time import monotonic
from typing import Any, Self

from sitegauge.capture.client import HttpClient
from sitegauge.capture.gathering import contain_faults
from sitegauge.capture.plan import Plan
from sitegauge.capture.transfer import ACCEPT_PAGE, Fetch
from sitegauge.model.failure import Failure
from sitegauge.model.gatherer import Gatherer
from sitegauge.model.response import Response

_POLL_SECONDS = 0.01


class BesideTheLoad:
    """Runs each `beside` hook on a thread of its own. Leaving the block ends the requests that are still under way."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._final_url: Future[str] = Future()
        self._abandoned = Event()
        self._parts: dict[str, Any] = {}
        self._threads = {
            gatherer: Thread(target=self._gather, args=[gatherer], name=f"gatherer-{gatherer.name}", daemon=True)
            for gatherer in plan.gatherers
            if gatherer.beside
        }

    def __enter__(self) -> Self:
        for thread in self._threads.values():
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._abandoned.set()
        if not self._final_url.done():
            self._final_url.set_exception(TimeoutError())

    def parts(self, final_url: str) -> dict[str, Any]:
        """Returns the parts that are ready once each gatherer has had its `wait_seconds`."""
        self._final_url.set_result(final_url)
        loaded_at = monotonic()
        for gatherer, thread in self._threads.items():
            thread.join(min(loaded_at + gatherer.wait_seconds - monotonic(), self._plan.deadline.remaining))
        return dict(sorted(self._parts.copy().items()))

    def _gather(self, gatherer: Gatherer[Any]) -> None:
        with contain_faults(gatherer, self._plan), HttpClient(self._plan.policy, self._plan.deadline) as client:
            client.on_header = self._plan.secrets.note_header
            side = _SideClient(self._plan.url, client, self._final_url, self._abandoned)
            if gatherer.beside and (part := gatherer.beside(side)) is not None:
                self._parts[gatherer.name] = part


class _SideClient:
    def __init__(self, url: str, client: HttpClient, final_url: Future[str], abandoned: Event) -> None:
        self.url = url
        self._client = client
        self._final_url = final_url
        self._abandoned = abandoned

    def final_url(self) -> str:
        return self._final_url.result()

    def get(self, url: str, *, max_bytes: int = 0, follow_redirects: bool = True) -> Response:
        fetch = Fetch(url, ACCEPT_PAGE, max_bytes=max_bytes, follow_redirects=follow_redirects)
        fetch.wants_body = lambda *_: max_bytes > 0
        self._client.start(fetch)
        while not self._abandoned.is_set():
            for _, result in self._client.poll(_POLL_SECONDS):
                if isinstance(result, Failure):
                    raise result
                return result
        raise TimeoutError
