"""Crawls a site for a check: its own pages to a depth, and one step further to whatever they refer to."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from sitegauge.capture.failures import too_large
from sitegauge.capture.http.transfer import ACCEPT_PAGE, Fetch
from sitegauge.capture.limits import MAX_DOCUMENT_BYTES
from sitegauge.capture.page_failures import is_html, may_be_html
from sitegauge.checking.checker import Item
from sitegauge.checking.checker_runner import CheckerRunner
from sitegauge.checking.crawler.accept import AcceptHeaders
from sitegauge.checking.crawler.discovery import Discovery
from sitegauge.checking.crawler.fetcher import Answer, Fetcher
from sitegauge.checking.crawler.folder import Folder
from sitegauge.checking.crawler.parsing import PageParser, served_document
from sitegauge.checking.crawler.resource_requests import ResourceRequests, is_small
from sitegauge.checking.extraction.references import PageReferences
from sitegauge.checking.resource import Resource
from sitegauge.checking.site import Site
from sitegauge.frontier.queue import UNLIMITED, Frontier
from sitegauge.frontier.scope import Scope
from sitegauge.frontier.traps import Traps
from sitegauge.model.failure import Failure
from sitegauge.model.finding import Finding
from sitegauge.model.response import Headers, Response
from sitegauge.page.document import Document
from sitegauge.page.urls import host_of, origin_of, resolve, without_fragment

if TYPE_CHECKING:
    from sitegauge.checking.crawler.link_cache import LinkCache

MADE_UP_PATH = "/sitegauge-asks-for-no-such-page"

_PERMANENT = (301, 308)


class SiteCrawl:
    """Fetches URL after URL, records each answer in the `Site`, and passes the site's own to the checkers."""

    def __init__(
        self,
        site: Site,
        scope: Scope,
        fetcher: Fetcher,
        runner: CheckerRunner,
        parser: PageParser,
        *,
        depth: int = UNLIMITED,
        external: bool = True,
        whole_bodies: bool = False,
        folder: Folder | None = None,
        cache: "LinkCache | None" = None,
    ) -> None:
        self.stop: Finding | None = None
        """Why the crawl ends early."""
        self._site, self._scope, self._fetcher, self._runner = site, scope, fetcher, runner
        site.chains = fetcher.chains
        self._depth, self._external, self._whole_bodies = depth, external, whole_bodies
        self._signed_in, self._folder = scope.restraint is not None, folder
        self._parser, self._cache = parser, cache
        max_depth = depth if depth == UNLIMITED else depth + 1
        self._frontier = Frontier(scope, max_depth, Traps(self._links_of), by_level=self._signed_in)
        self._requests = ResourceRequests(fetcher, scope.rewrite, timed=scope)
        self._accept = AcceptHeaders(site)
        self._discovery = Discovery(site, self._discover, opens_routes=parser.runs_scripts)
        self._foreign: dict[str, int] = {}
        self._requested: set[str] = set()
        self._made_up_fetch: Fetch | None = None
        self._guesses: list[str] = []
        """Where a sitemap may be, until one is found."""
        self._start = site.url
        self._unlinked_pages = folder.unvisited_pages() if folder and depth == UNLIMITED else iter(())
        site.resources, site.traps = self._requests.resources, self._frontier.traps

    @property
    def waiting(self) -> int:
        return len(self._frontier) + self._fetcher.unanswered - len(self._requested)

    def run(self, watch: Callable[[Resource | None], str | None]) -> None:
        """Crawls to the end. `watch` gets each result, and often None in between. It may return a reason to stop."""
        self._frontier.add(self._site.url)
        while self._request_more() or self._request_doubtful() or self._request_as_used():
            answered = self._fetcher.poll(wait=not self._parser.pending)
            resource = self._take(*answered) if answered else None
            idle = not answered
            while item := self._parser.finished(wait=idle):
                self._check_page(item)
                idle = False
            if reason := watch(resource):
                self.stop = self.stop or Finding("incomplete", self._site.url, reason)
                break
        self._forget_wrong_guesses()
        self._site.complete = not self.stop
        self._site.exhaustive = not self.stop and self._depth == UNLIMITED

    def _request_more(self) -> bool:
        """Keeps the fetcher supplied with URLs, and returns False when nothing is left to wait for."""
        if not self._frontier:
            for page in self._unlinked_pages:
                self._frontier.add(page)
        appetite = 0 if self._parser.is_full else self._fetcher.appetite
        while not self.stop and len(self._requested) < appetite and (url := self._frontier.take()):
            if url not in self._guesses and (stop := self._runner.should_stop(url)):
                self.stop = stop
            else:
                self._requested.add(url)
                self._request(url, whole_body=self._whole_bodies or url in self._site.uses["script"])
        return bool(self._fetcher.unanswered or self._parser.pending)

    def _request(self, url: str, *, whole_body: bool = False) -> None:
        wants_body = None if whole_body or url in self._site.sitemaps else _wants_body
        self._requests.request(url, wants_body, self._accept.choose(url))

    def _request_as_used(self) -> bool:
        """Repeats the requests that had the wrong Accept header, and returns False if there are none."""
        repeated = [] if self.stop else self._accept.requests_to_repeat()
        for fetch in repeated:
            self._fetcher.add(fetch)
        return bool(repeated)

    def _request_doubtful(self) -> bool:
        """Requests the URLs whose cached answers would lead to a finding, and returns False if there are none."""
        doubtful = self._cache.withdraw_doubtful() if self._cache and not self.stop else []
        for url in doubtful:
            self._request_foreign(url)
        return bool(doubtful)

    def _request_foreign(self, url: str) -> None:
        if self._cache and (resource := self._cache.recall(url)):
            self._site.resources[url] = resource
            if resource.location:
                self._follow(url, resource.location, self._foreign[url])
        else:
            self._request(url)

    def _discover(self, url: str, depth: int, via: str | None) -> None:
        restraint, uses = self._scope.restraint, self._site.uses
        if restraint and (url in uses["script"] or url in uses["style sheet"]):
            restraint.expected_keys.add(url)
        if url in self._scope:
            self._frontier.add(url, depth, None if self._folder and "?" not in url else via)  # files are no trap
        elif self._external and not self.stop and url not in self._foreign and not self._scope.skips(url):
            self._foreign[url] = depth
            self._request_foreign(url)

    def _take(self, fetch: Fetch, answer: Answer) -> Resource | None:
        """Handles one answer, and returns its resource unless the URL is being requested again."""
        if fetch is self._made_up_fetch:
            self._note_unknown_page(answer)
            return None
        if fetch in self._accept.second_requests:
            self._accept.compare(fetch, answer)
            return None
        if "#" in fetch.url and isinstance(answer, Response):  # A route is not sent, but it is part of the page's name.
            answer = replace(answer, url=fetch.url)
        url, resource = fetch.url, self._requests.record(fetch, answer)
        if resource is None:
            return None
        self._requested.discard(url)
        if url == self._start:
            self._arrive(resource)
        if resource.location:
            self._follow(url, resource.location, self._depth_of(url))
        if isinstance(answer, Response) and not resource.doubt and (item := self._read(answer, resource)):
            if self._signed_in and self._parser.runs_scripts:  # before the browser acts on the page
                self._read_labels(_readable(answer))
            if not self._parser.hand_over(item):
                self._check_page(item)
        else:
            self._frontier.done(url)
        return resource

    def _depth_of(self, url: str) -> int:
        return self._frontier.depths.get(url) or self._foreign.get(url, 0)

    def _follow(self, url: str, location: str, depth: int) -> None:
        if url in self._guesses and url not in self._site.fragments:
            if "sitemap" not in location.lower() or location in self._guesses:
                return
            self._guesses.append(location)
        if url in self._site.sitemaps:
            self._site.sitemaps.setdefault(location, None)
        self._accept.pass_on(url, location)
        self._discover(location, depth, None)

    def _read(self, response: Response, resource: Resource) -> Item | None:
        """Returns the item if the response is a page to check. Anything else is dealt with here."""
        url, depth = response.url, self._depth_of(response.url)
        is_own = url in self._scope
        if resource.ok and url in self._site.sitemaps:
            self._discovery.read_sitemap(response)
            if url in self._site.targets or _is_meant_as_sitemap(response):
                self._guesses.clear()
                resource.content = "other"
        if url in self._guesses and url not in self._site.fragments:
            return None
        if resource.ok and resource.content != "other" and is_html(response):
            if len(response.body) > MAX_DOCUMENT_BYTES:
                resource.doubt = too_large("The page", MAX_DOCUMENT_BYTES).message
            elif is_own and not UNLIMITED < self._depth < depth:
                return Item(response)
            elif not (is_own and self._parser.runs_scripts) and (document := _readable(response)):
                self._read_labels(document if is_own else None)
                self._discovery.read_anchors(document, response, resource)
            return None
        if is_own:
            self._read_own_file(response, resource, depth)
        return None

    def _read_own_file(self, response: Response, resource: Resource, depth: int) -> None:
        if resource.ok and response.headers.media_type == "text/css":
            self._discovery.read_sheet(response, depth)
        elif resource.ok and response.url in self._site.uses["script"]:
            self._discovery.keep_script(response)
        self._runner.examine(Item(response))

    def _check_page(self, item: Item) -> None:
        resource = self._site.resources[item.url]
        try:
            self._parser.parse(item)
        except Failure as unreadable:
            resource.doubt = unreadable.message
        if item.facts and not (self._signed_in and item.url == self._start and self._is_turned_back(item)):
            resource.is_rendered = self._parser.runs_scripts
            self._read_labels(item.document)
            self._discovery.read_page(item.facts, item.source, resource, self._depth_of(item.url))
            self._runner.examine(item)
        self._frontier.done(item.url)

    def _read_labels(self, document: Document | None) -> None:
        """Notes the links whose captions say that they act, if the check is signed in."""
        if self._scope.restraint and document:
            self._scope.restraint.read(document, self._scope.rewrite)

    def _arrive(self, resource: Resource) -> None:
        """Handles the answer of the start URL, whose redirects decide which site this is."""
        url, location = resource.url, resource.location
        self._start = location or url
        if location is None:
            self._survey(resource)
        elif location not in self._scope:
            same_name = host_of(location).removeprefix("www.") == host_of(url).removeprefix("www.")
            if same_name or resource.status in _PERMANENT:
                self._scope.add_host_of(location)
            else:  # most likely a sign-in service, which must not be crawled and then pass for the site
                message = f"It redirects to another site, {origin_of(location)}. Sign in, or check that site instead"
                self.stop = Finding("incomplete", self._site.url, message)

    def _is_turned_back(self, start: Item) -> bool:
        """Stops the crawl if the start URL leads to a sign-in form, which must not pass for the site."""
        from sitegauge.page.login import has_login_form

        if start.url == self._site.url or not has_login_form(Document(start.source, start.url, again=True)):
            return False
        message = f"It leads to the sign-in form at {start.url.partition('?')[0]}"
        self.stop = Finding("incomplete", self._site.url, message)
        return True

    def _survey(self, start: Resource) -> None:
        """Asks for the sitemaps, and for the site's way of saying "not found"."""
        root = self._folder.url if self._folder else f"{origin_of(start.url)}/"
        robots = self._site.robots = self._fetcher.robots_of(start.url)
        if not (start.ok or self._folder):
            return
        if not self._folder and not self._scope.skips(made_up := root + MADE_UP_PATH[1:]):
            self._made_up_fetch = Fetch(made_up, ACCEPT_PAGE, follow_redirects=False)
            self._fetcher.add(self._made_up_fetch)
        if self._depth != UNLIMITED:
            return
        if robots.sitemaps:
            self._discovery.list_sitemaps(f"{root}robots.txt", robots.source, robots.sitemaps)
        elif self._frontier.add(guess := f"{root}sitemap.xml"):
            self._guesses.append(guess)
            self._site.sitemaps[guess] = None

    def _note_unknown_page(self, answer: Answer) -> None:
        if not isinstance(answer, Response):
            return
        if location := answer.headers.first("location"):
            self._site.unknown_location = resolve(answer.url, location)
        elif answer.status == 200:
            self._site.unknown_page = _readable(answer, self._parser.document_of)

    def _forget_wrong_guesses(self) -> None:
        """Drops the URLs that were only guessed: a site need not have a sitemap, nor a folder an index."""
        site = self._site
        for url in self._guesses:
            del site.sitemaps[url]
            if url not in site.fragments:
                site.resources.pop(url, None)
        start = site.resources.get(site.url)
        if self._folder and start and not start.ok and not any(site.url in found for found in site.targets.values()):
            del site.resources[site.url]

    def _links_of(self, url: str) -> Iterable[str]:
        """Fetches a page outside the crawl and returns its links, so that a suspected trap can be tested."""
        if self._scope.skips(url):
            return []
        answer = self._fetcher.get(Fetch(url, ACCEPT_PAGE, follow_redirects=False))
        document = _readable(answer) if isinstance(answer, Response) and answer.status == 200 else None
        links = filter(None, map(document.resolve, PageReferences(document).links)) if document else ()
        return [without_fragment(link) for link in map(self._scope.rewrite, links) if link in self._scope]


def _readable(response: Response, document_of: Callable[[Response], Document] = served_document) -> Document | None:
    try:
        return document_of(response) if is_html(response) else None
    except Failure:
        return None


def _is_meant_as_sitemap(response: Response) -> bool:
    """Whether the answer tries to be a sitemap. Many sites answer any path with a page or a line of text."""
    if not response.body:
        return response.headers.media_type.endswith("/xml")
    return response.body.startswith(b"\x1f\x8b") or b"<urlset" in response.body or b"<sitemapindex" in response.body


def _wants_body(status: int, headers: Headers) -> bool:
    return may_be_html(headers) or headers.media_type == "text/css" or is_small(status, headers)
