"""Opens one page of a crawl in the browser, and counts its requests."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Self

from sitegauge.capture.browser.chromium import Chromium
from sitegauge.capture.browser.visitor import Visitor
from sitegauge.capture.deadline import Deadline
from sitegauge.capture.guard import AddressPolicy
from sitegauge.capture.load import load_page
from sitegauge.capture.plan import Plan
from sitegauge.capture.retries import is_refusal
from sitegauge.crawling.config import CrawlConfig
from sitegauge.crawling.state import RequestCounts
from sitegauge.frontier.actions import without_keys
from sitegauge.frontier.restraint import Restraint
from sitegauge.metrics import network
from sitegauge.model.capture import Need
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.response import is_json
from sitegauge.model.secrets.credentials import Credentials
from sitegauge.model.secrets.redaction import Secrets
from sitegauge.page.document import Document
from sitegauge.page.login import sign_in_failure
from sitegauge.page.page import Page
from sitegauge.page.urls import host_of, page_address, without_fragment


@dataclass(frozen=True, slots=True)
class CountedPage:
    """What opening one page gave: its counts, and its document or its failure."""

    count: RequestCounts
    document: Document | None = None
    failure: Failure | None = None
    secrets: Secrets = field(default_factory=Secrets)
    """Those that the document may repeat."""

    @property
    def saw_crash(self) -> bool:
        return self.failure is not None and self.failure.code is ErrorCode.BROWSER_CRASH


class RequestCounter:
    """Opens pages. Rows that sign in and rows that do not share no cookies and no cache."""

    def __init__(
        self,
        chromium: Chromium,
        config: CrawlConfig,
        policy: AddressPolicy,
        logins: Mapping[str | None, Credentials],
        restraint: Restraint,
    ) -> None:
        self._config = config
        self._policy = policy
        self._logins = logins
        self._restraint = restraint
        self._exits = ExitStack()
        self._visitors = {
            login: self._exits.enter_context(Visitor(chromium, policy, credentials.session))
            for login, credentials in logins.items()
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def visit(self, url: str, login: str | None) -> CountedPage:
        secrets = Secrets(*self._logins.values())
        secrets.note_public([host_of(url)])
        for _ in range(1 + self._config.retries):
            visited = self._attempt(url, login, secrets)
            if visited.failure is None or is_refusal(visited.failure):
                break
        return replace(visited, count=secrets.mask(visited.count), secrets=secrets)

    def _attempt(self, url: str, login: str | None, secrets: Secrets) -> CountedPage:
        refused_pages: list[str] = []

        def refuses(requested: str, kind: str) -> bool:
            # The page itself has passed already, though another may give it a caption while it loads.
            is_refused = requested != without_fragment(url) and self._restraint.refuses_in_browser(requested, kind)
            if is_refused and kind == "document":
                refused_pages.append(requested)
            return is_refused

        credentials = self._logins[login]
        plan = Plan(
            url,
            Need.DOCUMENT | Need.RENDERING,
            self._policy,
            Deadline(self._config.timeout),
            credentials=credentials,
            refuses=refuses if credentials else None,
            secrets=secrets,
        )
        forwarded = False
        try:
            page = load_page(self._visitors[login].load, plan)
            forwarded = page_address(page.location) != url
            return _counted(page, forwarded)
        except Failure as failure:
            if refused_pages and "ERR_ABORTED" in failure.message:  # the page is only a redirect to such an address
                return CountedPage(
                    RequestCounts(0, 0, True, f"left_alone: It redirects to {without_keys(refused_pages[0])}")
                )
            return CountedPage(
                RequestCounts(forwarded=forwarded, error=f"{failure.code}: {failure.message}"), failure=failure
            )


def _counted(page: Page, forwarded: bool) -> CountedPage:
    failure = page.capture.failure or sign_in_failure(page)
    if failure and failure.code is ErrorCode.NOT_HTML:  # a link to a file works as it should
        return CountedPage(RequestCounts(0, int(is_json(page.capture.response.headers.media_type)), forwarded))
    if failure:
        raise failure
    html_requests, json_requests = network.count_html_and_json(page.rendering.requests)
    gaps = sorted(gap.reason for gap in page.capture.gaps if Need.DOCUMENT in gap.affects)
    count = RequestCounts(html_requests, json_requests, forwarded, f"incomplete: {gaps[0]}" if gaps else "")
    return CountedPage(count, page.document)
