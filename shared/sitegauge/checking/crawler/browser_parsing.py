"""Takes each page's document from the browser, for sites whose links exist only after their scripts have run."""

from concurrent import futures
from dataclasses import replace
from html import escape

from sitegauge.capture.browser.chromium import Chromium
from sitegauge.capture.browser.visitor import Visitor
from sitegauge.capture.deadline import Deadline
from sitegauge.capture.guard import AddressPolicy
from sitegauge.capture.plan import Plan
from sitegauge.checking.checker import Item
from sitegauge.checking.crawler.parsing import PageParser
from sitegauge.frontier.restraint import Restraint
from sitegauge.model.capture import Need
from sitegauge.model.credentials import Credentials
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.redaction import Secrets
from sitegauge.model.response import Response
from sitegauge.page.document import Document
from sitegauge.page.login import sign_in_failure

_WAITING_PER_WINDOW = 8


class BrowserParser(PageParser):
    """Opens pages in browser windows, after a plain fetch has settled their status, redirects and robots.txt."""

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
        rendering = self._documents[item.url] = self._windows.submit(self._render, item.url)
        self._items[rendering] = item
        return True

    def finished(self, *, wait: bool) -> Item | None:
        ended = futures.wait(self._items, 0.01 if wait else 0, futures.FIRST_COMPLETED).done
        return self._items.pop(ended.pop()) if ended else None

    def document_of(self, response: Response) -> Document:
        rendering = self._documents.pop(response.url, None)
        return rendering.result() if rendering else self._render(response.url)

    def _render(self, url: str, attempts: int = 2) -> Document:
        try:
            page = self._visitor.load(replace(self._plan, url=url, deadline=Deadline(self._plan.deadline.seconds)))
        except Failure as failure:
            if failure.code is ErrorCode.BROWSER_CRASH and attempts > 1:  # it may be another page's doing
                return self._render(url, attempts - 1)
            raise
        if self._plan.credentials and (turned_back := sign_in_failure(page)):
            raise turned_back
        if page.url != url:  # what the browser shows is another page, which is checked under its own URL
            return Document(
                f'<title>Redirect</title><meta http-equiv=refresh content="0;url={escape(page.url)}">'.encode(), url
            )
        if page.capture.failure:
            raise page.capture.failure
        return page.document
