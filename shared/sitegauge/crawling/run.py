"""Runs a crawl: decides which page comes next, and what is kept of each."""

import re
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Literal, Self

from sitegauge.capture.browser.chromium import shared_chromium
from sitegauge.capture.guard import AddressPolicy
from sitegauge.crawling.config import CrawlConfig
from sitegauge.crawling.domains import Domains
from sitegauge.crawling.request_counter import CountedPage, RequestCounter
from sitegauge.crawling.state import CrawlState, KnownPage, RequestCounts
from sitegauge.crawling.tables import read_starts, refuse_to_overwrite_other_file, write_left_alone, write_results
from sitegauge.frontier.actions import without_keys
from sitegauge.frontier.queue import Frontier
from sitegauge.frontier.traps import Traps
from sitegauge.model.failure import ErrorCode, UsageError
from sitegauge.model.secrets.credentials import Credentials
from sitegauge.model.secrets.redaction import REDACTED, Secrets
from sitegauge.model.settings import Settings
from sitegauge.model.target import MAX_URL_LENGTH, Target
from sitegauge.model.waiting import first_ended
from sitegauge.page.links import link_targets
from sitegauge.page.urls import page_address
from sitegauge.scanning.sign_in import SignIn

Mode = Literal["continue", "restart", "retry"]

_FILE = re.compile(
    r".*\.(?:7z|avi|dmg|docx?|exe|gif|gz|iso|jpe?g|mov|mp[34]|pdf|png|pptx?|rar|svg|webp|xlsx?|zip)", re.I
)
_RESULTS_EVERY = 5.0


class Crawl:
    """One run of `sitegauge crawl`. Entering it finds any fault in the files, before any request or change."""

    def __init__(self, config: CrawlConfig, settings: Settings, mode: Mode = "continue") -> None:
        self._settings = settings
        self.config = config
        self._mode = mode
        self._starts = read_starts(config.starts)
        self._domains = Domains(config.domains or (start.target.origin for start in self._starts))
        start_urls = [page_address(start.target.url) for start in self._starts]
        self._restraint = self._domains.restrain(config.allowed_actions, start_urls)
        signs_in = bool(config.passwords) or any(start.login or start.target.authorization for start in self._starts)
        self._frontier = Frontier(self._domains, config.depth, Traps(self._links_of), by_level=signs_in)
        self._login: str | None = None
        self._secret_addresses: dict[str, str] = {}
        """A page whose address holds a secret goes by its redacted one. The real one is in no file."""
        self.visited = 0
        for start in self._starts:
            if start.target.url not in self._domains:
                raise UsageError(f"{config.starts} has a row for {start.target.origin}, which DOMAINS does not list")
        refuse_to_overwrite_other_file(config.results)

    def __enter__(self) -> Self:
        chromium = shared_chromium(self._settings.chromium, headed=not self.config.headless)
        policy = AddressPolicy.allowing(self._settings.allow)
        for host in self._domains.hosts:
            policy = policy.with_host(host)
        logins = self._credentials({start.target.origin for start in self._starts if start.login})
        with ExitStack() as exits:
            self.state = exits.enter_context(CrawlState(self.config.state))
            logins |= self._credentials({page.login for page in self.state.pages.values() if page.login})
            chromium.version()  # no page's time goes to starting it, and no page is blamed if it is missing
            self._counter = exits.enter_context(RequestCounter(chromium, self.config, policy, logins, self._restraint))
            self._secrets = Secrets(*logins.values())
            self._plan()
            exits.callback(self._write_results)
            self._exits = exits.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    @property
    def waiting(self) -> int:
        return len(self._frontier)

    @property
    def traps(self) -> dict[str, str]:
        return self._frontier.traps.found

    @property
    def left_alone(self) -> dict[str, str]:
        """The links that this run or an earlier one did not request because they may act, each with the reason."""
        visited = {url for url, page in self.state.pages.items() if not (page.is_due or page.has_failed)}
        return {
            url: reason
            for url, reason in self.state.left_alone.items()
            if url not in visited and not self._restraint.allows(url)
        }

    @property
    def due(self) -> int:
        """How many known pages another run would visit."""
        return sum(page.is_due and not self._restraint.refuses(url) for url, page in self.state.pages.items())

    def run(self) -> Iterator[tuple[str, RequestCounts]]:
        """Visits the pages, and yields each one once it is safe in the state file."""
        due = time.monotonic() + _RESULTS_EVERY
        for url, visited in self._visits():
            self._keep(url, visited)
            yield url, visited.count
            if (now := time.monotonic()) > due:
                self._write_results()
                due = now + max(_RESULTS_EVERY, 50 * (time.monotonic() - now))

    def _credentials(self, login_origins: set[str]) -> dict[str | None, Credentials]:
        """Returns the credentials for each origin that signs in, and under None those for all other pages."""
        passwords = self.config.passwords
        each = (
            SignIn(passwords).credentials_for(start.target, self._settings).authorizations for start in self._starts
        )
        shared = {origin: header for authorizations in each for origin, header in authorizations.items()}
        logins: dict[str | None, Credentials] = {None: Credentials(shared)}
        targets = {start.target.origin: start.target for start in self._starts}
        for origin in login_origins:
            own = SignIn(passwords, True, self.config.session).credentials_for(
                targets.get(origin) or Target.parse(origin), self._settings
            )
            logins[origin] = Credentials({**shared, **own.authorizations}, own.session)
        return logins

    def _plan(self) -> None:
        """Queues the pages that this run is to visit, from the start rows and the state file."""
        pages = self.state.pages
        self._restraint.labelled.update(self.state.left_alone)
        if self._mode == "restart" and pages:
            self.state.back_up()
            self.state.visit_again(pages)
        elif self._mode == "continue" and (widened := self._pages_with_room_for_more()):
            self.state.visit_again(widened)
        starts = {
            page_address(start.target.url): KnownPage(0, start.target.origin if start.login else None)
            for start in self._starts
        }
        if changed := {url: page for url, page in starts.items() if url not in pages or not pages[url].is_like(page)}:
            self.state.record(changed)
        for url, page in pages.items():
            if REDACTED in url and page.depth:  # it can be visited once a page links to it again
                continue
            if page.has_failed if self._mode == "retry" else page.is_due:
                self._frontier.add(url, page.depth)
            self._frontier.mark_visited(url, page.depth)
        self._record_left_alone()

    def _pages_with_room_for_more(self) -> list[str]:
        """Returns the pages whose links were kept out by a limit that has been raised since."""
        if len(self.state.pages) >= self.config.max_pages:
            return []
        return [url for url, page in self.state.pages.items() if page.is_cut_short and not self._is_at_limit(page)]

    def _is_at_limit(self, page: KnownPage) -> bool:
        return 0 <= self.config.depth <= page.depth

    def _visits(self) -> Iterator[tuple[str, CountedPage]]:
        """Yields pages as they finish. One that saw a crash is visited again alone, as another may be to blame."""
        running: dict[Future[CountedPage], str] = {}
        suspects: list[str] = []
        pool = ThreadPoolExecutor(self.config.connections)
        try:
            while True:
                while not suspects and len(running) < self.config.connections and (url := self._frontier.take()):
                    running[pool.submit(self._visit, url)] = url
                if not running and not suspects:
                    return
                for future in first_ended(running):
                    url, visited = running.pop(future), future.result()
                    if visited.saw_crash:
                        suspects.append(url)
                    else:
                        yield url, visited
                while suspects and not running:
                    yield (url := suspects.pop()), self._visit_alone(url)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _visit(self, url: str) -> CountedPage:
        return self._counter.visit(self._secret_addresses.get(url, url), self.state.pages[url].login)

    def _visit_alone(self, url: str) -> CountedPage:
        """Tries twice, since the first try may still meet the browser that another page brought down."""
        visited = self._visit(url)
        return self._visit(url) if visited.saw_crash else visited

    def _keep(self, url: str, visited: CountedPage) -> None:
        """Records a page's counts, and queues its new links as far as the limits allow."""
        if visited.failure and visited.failure.code is ErrorCode.BROWSER_UNAVAILABLE:
            raise visited.failure
        page = self.state.pages[url]
        found: dict[str, KnownPage] = {}
        is_full = False
        self._login = page.login
        self._secrets = visited.secrets
        links = self._links(visited)
        new = list(self._without_secrets(filter(self._may_follow, links), visited))
        is_too_deep = bool(new) and self._is_at_limit(page)
        for link in [] if is_too_deep else new:
            if len(self.state.pages) + len(found) >= self.config.max_pages:
                is_full = True
            elif self._mode == "retry" or self._frontier.add(link, page.depth + 1, url):  # a retry only notes it
                found[link] = KnownPage(page.depth + 1, page.login)
        for link in links:
            if link in self.state.pages and self.state.pages[link].is_due and link != url:
                self._restraint.refuses(link)  # so that a later run knows of a caption that only this page has
        self._record_left_alone()
        self.state.record(found, (url, visited.count), is_full=is_full, is_too_deep=is_too_deep)
        self._frontier.done(url)
        self.visited += 1

    def _without_secrets(self, links: Iterable[str], visited: CountedPage) -> Iterator[str]:
        for link in links:
            if (redacted := visited.secrets.redact(link)) != link:
                self._secret_addresses[redacted] = link
            if redacted not in self.state.pages or self.state.pages[redacted].is_due:
                yield redacted

    def _record_left_alone(self) -> None:
        refused = self._restraint.left_alone
        masked = {
            self._secrets.redact(without_keys(url)): self._secrets.mask(refused.pop(url)) for url in list(refused)
        }
        self.state.leave_alone(masked)

    def _links(self, visited: CountedPage) -> list[str]:
        if visited.document is None or visited.document.url not in self._domains:
            return []
        self._restraint.read(visited.document)
        return list(link_targets(visited.document))

    def _may_follow(self, link: str) -> bool:
        if link in self.state.pages or link not in self._domains or len(link) > MAX_URL_LENGTH:
            return False
        return not (self._domains.skips(link) or _FILE.fullmatch(link.partition("?")[0]))

    def _links_of(self, url: str) -> list[str]:
        if self._domains.skips(url):
            return []
        visited = self._counter.visit(self._secret_addresses.get(url, url), self._login)
        return list(map(visited.secrets.redact, self._links(visited)))

    def _write_results(self) -> None:
        self._record_left_alone()
        write_left_alone(self.config.left_alone, self.left_alone)
        write_results(self.config.results, ((url, page.count) for url, page in self.state.pages.items() if page.count))
