"""Holds what a check has learnt about a site: a few facts for each URL, and what refers to what."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

from sitegauge.checking.extraction.locations import Locations
from sitegauge.checking.extraction.references import Kind, Reference
from sitegauge.checking.report import CheckReport
from sitegauge.checking.resource import Resource, Trail, follow
from sitegauge.checking.site_texts import SiteTexts
from sitegauge.frontier.scope import Scope
from sitegauge.frontier.traps import Traps
from sitegauge.model.finding import Place
from sitegauge.model.gatherer import Chain
from sitegauge.model.secrets.redaction import Secrets
from sitegauge.page.document import Document
from sitegauge.page.robots import Robots


class Site:
    """The site that is being checked. The crawl fills it in, and a checker's `finish` sees all of it."""

    def __init__(self, url: str, scope: Scope, texts: SiteTexts, secrets: Secrets) -> None:
        self.url = url
        """The URL at which the crawl starts."""
        self.scope = scope
        """`url in site.scope` is true of the site's own URLs."""
        self.texts = texts
        self.secrets = secrets
        self.resources: dict[str, Resource] = {}
        self.targets: dict[str, tuple[str, ...]] = {}
        """For each page, style sheet and sitemap, the URLs that it refers to, with their fragments."""
        self.fragments: dict[str, list[str]] = {url: []}
        """For each URL that is referred to, the fragments that are asked of it."""
        self.uses: defaultdict[Kind, set[str]] = defaultdict(set)
        """The targets of the references that are no plain links, by kind."""
        self.sitemaps: dict[str, str | None] = {}
        """The URL of each sitemap, with what is wrong with it, if anything."""
        self.left_alone: dict[str, str] = {}
        """The URLs that a signed-in check did not request because they may act, each with the reason."""
        self.accepted: Collection[int] = ()
        """The statuses with which the user counts a link as working."""
        self.recalled: set[str] = set()
        """The URLs whose answers came from the cache."""
        self.markdown_files = 0
        """How many Markdown files a folder has. They are not checked."""
        self.negotiated: set[str] = set()
        """The URLs that lead to a page as a link, and to something else as an image, a style sheet or a script."""
        self.traps = Traps()
        self.robots = Robots()
        self.chains: Mapping[str, Chain] = {}
        """The certificates of each origin whose chain did not lead to a trusted root as it was sent."""
        self.unknown_page: Document | None = None
        """What the site serves with status 200 for a made-up URL."""
        self.unknown_location: str | None = None
        """Where the site redirects a made-up URL."""
        self.not_found_pages: set[str] = set()
        self.rules_place = Place("the rules")
        self.complete = True
        self.exhaustive = True
        """False if a depth limit or a stop left pages unread."""
        self.report_cells: dict[str, dict[str, object]] = {}
        """For each URL, the cells that checkers add to its row in the report."""

    @property
    def report(self) -> CheckReport:
        """A table with a row for each URL, in which secrets are masked. Read it only once the crawl has ended."""
        return self.secrets.mask(self._unmasked_report)

    @cached_property
    def _unmasked_report(self) -> CheckReport:
        resources = sorted(self.resources.values(), key=lambda resource: (resource.url != self.url, resource.url))
        unrequested: dict[str, Resource] = {}
        for url, reason in sorted(self.left_alone.items()):
            resource = unrequested[self.shown(url)] = Resource(self.shown(url))
            resource.doubt = reason
            self.report_cells[resource.url] = {"leftAlone": reason}
        for resource in resources:
            if resource.location and resource.location in self.left_alone:
                self.report_cells.setdefault(resource.url, {})["location"] = self.shown(resource.location)
        return CheckReport.of([*resources, *unrequested.values()], self.report_cells)

    def shown(self, url: str) -> str:
        """Returns a URL that was not requested, with its nonces and session keys masked if the check is signed in."""
        return self.scope.restraint.without_keys(url) if self.scope.restraint else url

    @property
    def pages(self) -> Iterator[Resource]:
        """The site's own pages that were checked."""
        return (resource for resource in self.resources.values() if resource.signals)

    def content_pages(self) -> Iterator[Resource]:
        """Yields the pages, except "not found" pages, pages that refresh to another, and pages in a trap."""
        for page in self.pages:
            if not (page.onward or page.url in self.not_found_pages or self.traps.surrounds(page.url)):
                yield page

    def follow(self, url: str) -> Trail:
        return follow(url, self.resources)

    def place(self, page: str, tag: str, attribute: str = "", word: str = "") -> Place:
        """Returns the place of the page's first such element, or else the top of the page."""
        return Place(page, Locations(self.texts[page].text).line_of_element(tag, attribute, word) or 1)

    def referrers(self, targets: Collection[str]) -> Iterator[tuple[str, Reference, Place]]:
        """Yields each reference to one of the targets, which include their fragments."""
        if not targets:
            return
        wanted = set(targets)
        for page, found in self.targets.items():
            if wanted.isdisjoint(found):
                continue
            text, links, references = self.texts[page]
            locations = Locations(text)
            for written, target in [pair for pair in zip(links, found, strict=False) if pair[1] in wanted]:
                link = Reference(written, "link", "a", "href", written)
                yield target, link, Place(page, locations.line_of_reference(link))
            for reference, target in dict.fromkeys(zip(references, found[len(links) :], strict=True)):
                if target in wanted:
                    yield target, reference, Place(page, locations.line_of_reference(reference))

    def spellings(self, url: str) -> list[str]:
        """Returns the URL, and the URL with each fragment that a reference asks of it."""
        return [url, *(f"{url}#{fragment}" for fragment in self.fragments.get(url, ()))]
