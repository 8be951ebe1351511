"""Runs the gatherers that send requests of their own while the page loads."""

from threading import Event, Thread
from time import monotonic
from typing import Any, Self

from sitegauge.capture.gathering import contain_faults
from sitegauge.capture.http.client import HttpClient
from sitegauge.capture.http.transfer import ACCEPT_PAGE, Fetch
from sitegauge.capture.plan import Plan
from sitegauge.model.failure import Failure
from sitegauge.model.gatherer import Chain, Gatherer
from sitegauge.model.response import Response

_POLL_SECONDS = 0.01


class _LoadState:
    """What the gatherers' threads know of the page's load."""

    def __init__(self) -> None:
        self.ended = Event()
        self.final_url = ""
        self.is_abandoned = False


class BesideTheLoad:
    """Runs each `beside` hook on a thread of its own. Leaving the block ends the requests that are still under way."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._load = _LoadState()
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
        self._load.is_abandoned = True
        self._load.ended.set()

    def parts(self, final_url: str) -> dict[str, Any]:
        """Returns the parts that are ready once each gatherer has had its `wait_seconds`."""
        self._load.final_url = final_url
        self._load.ended.set()
        loaded_at = monotonic()
        for gatherer, thread in self._threads.items():
            thread.join(min(loaded_at + gatherer.wait_seconds - monotonic(), self._plan.deadline.remaining))
        return dict(sorted(self._parts.copy().items()))

    def _gather(self, gatherer: Gatherer[Any]) -> None:
        with contain_faults(gatherer, self._plan), HttpClient(self._plan.policy, self._plan.deadline) as client:
            client.on_header = self._plan.secrets.note_header
            side = _SideClient(self._plan.url, client, self._load)
            if gatherer.beside and (part := gatherer.beside(side)) is not None:
                self._parts[gatherer.name] = part


class _SideClient:
    def __init__(self, url: str, client: HttpClient, load: _LoadState) -> None:
        self.url = url
        self._client = client
        self._load = load

    def final_url(self) -> str:
        self._load.ended.wait()
        if self._load.is_abandoned:
            raise TimeoutError
        return self._load.final_url

    def get(self, url: str, *, max_bytes: int = 0, follow_redirects: bool = True) -> Response:
        fetch = Fetch(url, ACCEPT_PAGE, max_bytes=max_bytes, follow_redirects=follow_redirects)
        fetch.wants_body = lambda *_: max_bytes > 0
        return self._result_of(fetch)

    def chain_of(self, origin: str) -> Chain:
        try:
            self._result_of(Fetch(f"{origin}/", handshake="verified"))
        except Failure:
            if origin not in self._client.chains:  # a browser may trust an authority that we do not
                raise
        return self._client.chains[origin]

    def _result_of(self, fetch: Fetch) -> Response:
        self._client.start(fetch)
        while not self._load.is_abandoned:
            for _, result in self._client.poll(_POLL_SECONDS):
                if isinstance(result, Failure):
                    raise result
                return result
        raise TimeoutError
