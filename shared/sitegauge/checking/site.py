"""What a crawl has learnt about a site: a few facts for each URL, and who refers to what."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple, Protocol

from sitegauge.checking.extraction.locations import Locations
from sitegauge.checking.extraction.references import Kind, Reference
from sitegauge.checking.report import CheckReport
from sitegauge.checking.resource import Resource, Trail, follow
from sitegauge.model.finding import Place
from sitegauge.page.document import Document
from sitegauge.page.robots import Robots


class Source(NamedTuple):
    """A page, a style sheet or a sitemap. Its targets are those of `links`, then those of `references`."""

    text: bytes
    links: list[str]
    references: list[Reference]


class SourceStore(Protocol):
    def __getitem__(self, url: str, /) -> Source: ...
    def __setitem__(self, url: str, source: Source, /) -> None: ...


class Boundary(Protocol):
    def __contains__(self, url: str, /) -> bool: ...
    def rewrite(self, url: str, /) -> str: ...
    def published(self, url: str, /) -> str: ...


class Site:
    """The crawl fills it in. A checker's `finish` sees it whole."""

    def __init__(self, url: str, scope: Boundary, sources: SourceStore) -> None:
        self.url = url
        """Where the crawl starts."""
        self.scope = scope
        """`url in site.scope` for the site's own URLs."""
        self.sources = sources
        self.resources: dict[str, Resource] = {}
        self.targets: dict[str, tuple[str, ...]] = {}
        """For each page, style sheet and sitemap, the URLs that it refers to, with their fragments."""
        self.fragments: dict[str, list[str]] = {url: []}
        """For each URL that is referred to, the fragments that are asked of it."""
        self.uses: defaultdict[Kind, set[str]] = defaultdict(set)
        """The targets of the references that are no plain links, by kind."""
        self.sitemaps: dict[str, str | None] = {}
        """With what is wrong with each."""
        self.left_alone: dict[str, str] = {}
        """The URLs that a signed-in check did not request because they may act, each with the reason."""
        self.shown: Callable[[str], str] = str
        """Masks the nonces and session keys in such a URL."""
        self.traps: dict[str, str] = {}
        self.in_trap: Callable[[str], bool] = lambda _: False
        self.robots = Robots()
        self.unknown_page: Document | None = None
        """What the site serves with status 200 for a made-up URL."""
        self.unknown_location: str | None = None
        """Or where it redirects such a URL."""
        self.not_found_pages: set[str] = set()
        self.rules_place = Place("the rules")
        self.complete = True
        self.exhaustive = True
        """False if a depth limit or a stop left pages unread."""
        self.make_report: Callable[[], CheckReport] = lambda: CheckReport([], [])

    @property
    def report(self) -> CheckReport:
        return self.make_report()

    @property
    def pages(self) -> Iterator[Resource]:
        """The site's own pages that were checked."""
        return (resource for resource in self.resources.values() if resource.signals)

    def content_pages(self) -> Iterator[Resource]:
        """Those that are there to be read: no "not found" page, no step on the way to another, no part of a trap."""
        for page in self.pages:
            if not (page.onward or page.url in self.not_found_pages or self.in_trap(page.url)):
                yield page

    def follow(self, url: str) -> Trail:
        return follow(url, self.resources)

    def place(self, page: str, tag: str, attribute: str = "", word: str = "") -> Place:
        """Returns the place of the page's first such element, or else the top of the page."""
        return Place(page, Locations(self.sources[page].text).line_of_element(tag, attribute, word) or 1)

    def referrers(self, targets: Collection[str]) -> Iterator[tuple[str, Reference, Place]]:
        """Yields each reference to one of the targets, which include their fragments."""
        if not targets:
            return
        wanted = set(targets)
        for page, found in self.targets.items():
            if wanted.isdisjoint(found):
                continue
            text, links, references = self.sources[page]
            locations = Locations(text)
            for written, target in [pair for pair in zip(links, found, strict=False) if pair[1] in wanted]:
                link = Reference(written, "link", "a", "href", written)
                yield target, link, Place(page, locations.line_of_reference(link))
            for reference, target in dict.fromkeys(zip(references, found[len(links) :], strict=True)):
                if target in wanted:
                    yield target, reference, Place(page, locations.line_of_reference(reference))

    def spellings(self, url: str) -> list[str]:
        """The targets that lead to a URL: itself, with any fragment."""
        return [url, *(f"{url}#{fragment}" for fragment in self.fragments.get(url, ()))]
