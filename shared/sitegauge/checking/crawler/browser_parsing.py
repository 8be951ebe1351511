"""Takes each page's document from the browser, for sites whose links exist only after their scripts have run."""

from concurrent import futures
from dataclasses import replace
from html import escape

from sitegauge.capture.browser.chromium import Chromium
from sitegauge.capture.browser.visitor import Visitor
from sitegauge.capture.deadline import Deadline
from sitegauge.capture.guard import AddressPolicy
from sitegauge.capture.http.client import HttpClient
from sitegauge.capture.plan import Plan
from sitegauge.checking.checker import Item
from sitegauge.checking.crawler.cookie_relay import CookieRelay
from sitegauge.checking.crawler.parsing import PageParser
from sitegauge.checking.extraction.anchors import names_a_view
from sitegauge.frontier.restraint import Restraint
from sitegauge.model.capture import Need
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.response import Response
from sitegauge.model.secrets.credentials import Credentials
from sitegauge.model.secrets.redaction import Secrets
from sitegauge.page.document import Document
from sitegauge.page.login import sign_in_failure
from sitegauge.page.urls import without_fragment

_WAITING_PER_WINDOW = 8


class BrowserParser(PageParser):
    """Opens pages in browser windows. The browser is given the fetched response, so each page is requested once."""

    runs_scripts = True

    def __init__(
        self,
        chromium: Chromium,
        policy: AddressPolicy,
        credentials: Credentials,
        timeout: float,
        windows: int,
        secrets: Secrets,
        restraint: Restraint | None,
    ) -> None:
        super().__init__()
        chromium.version()  # no page is blamed for a browser that is missing
        refuses = restraint.refuses_in_browser if restraint else None
        self._plan = Plan(
            "", Need.DOCUMENT, policy, Deadline(timeout), credentials=credentials, refuses=refuses, secrets=secrets
        )
        self._visitor = Visitor(chromium, policy, credentials.session)
        self._windows = futures.ThreadPoolExecutor(windows)
        self._room = windows * _WAITING_PER_WINDOW
        self._items: dict[futures.Future[Document], Item] = {}
        self._documents: dict[str, futures.Future[Document]] = {}
        self._cookies = CookieRelay()

    def listen_to(self, client: HttpClient) -> None:
        client.on_cookie = self._cookies.note

    def close(self) -> None:
        self._windows.shutdown(wait=False, cancel_futures=True)
        self._visitor.close()

    @property
    def pending(self) -> int:
        return len(self._items)

    @property
    def is_full(self) -> bool:
        return self.pending >= self._room

    def hand_over(self, item: Item) -> bool:
        rendering = self._documents[item.url] = self._windows.submit(self._render, self._cookies.add_to(item.response))
        self._items[rendering] = item
        return True

    def finished(self, *, wait: bool) -> Item | None:
        ended = futures.wait(self._items, 0.01 if wait else 0, futures.FIRST_COMPLETED).done
        return self._items.pop(ended.pop()) if ended else None

    def document_of(self, response: Response) -> Document:
        rendering = self._documents.pop(response.url, None)
        return rendering.result() if rendering else self._render(self._cookies.add_to(response))

    def _render(self, response: Response, attempts: int = 2) -> Document:
        url, deadline = response.url, Deadline(self._plan.deadline.seconds)
        try:
            page = self._visitor.load(replace(self._plan, url=url, answer=response, deadline=deadline))
        except Failure as failure:
            if failure.code is ErrorCode.BROWSER_CRASH and attempts > 1:  # it may be another page's doing
                return self._render(response, attempts - 1)
            raise
        if self._plan.credentials and (turned_back := sign_in_failure(page)):
            raise turned_back
        if page.url != without_fragment(url) or _has_left_route(url, page.location):
            # What the browser shows is another page, which is checked under its own URL.
            onward = page.location if names_a_view(url) or names_a_view(page.location) else page.url
            return Document(
                f'<title>Redirect</title><meta http-equiv=refresh content="0;url={escape(onward)}">'.encode(), url
            )
        if page.capture.failure:
            raise page.capture.failure
        return page.document


def _has_left_route(url: str, location: str) -> bool:
    """Whether an app's router sent the visitor on. A view that only notes its state in a query stays the same."""
    route, final_route = (address.partition("#")[2].partition("?")[0] for address in (url, location))
    return bool(route) and route != final_route
