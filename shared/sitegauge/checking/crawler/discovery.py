"""Reads the pages, style sheets and sitemaps of a crawl into its `Site`, and passes on each URL that is new."""

from collections.abc import Callable
from sys import intern

import webencodings

from sitegauge.checking.extraction.anchors import names_a_view
from sitegauge.checking.extraction.facts import PageFacts
from sitegauge.checking.extraction.not_found import says_not_found
from sitegauge.checking.extraction.references import Reference, read_anchors, sheet_references
from sitegauge.checking.extraction.scripted_anchors import read_scripted_anchors
from sitegauge.checking.extraction.targets import INVALID, NOT_WEB, Targets
from sitegauge.checking.resource import Resource
from sitegauge.checking.site import Site
from sitegauge.checking.site_texts import SiteText
from sitegauge.model.response import Response
from sitegauge.page.document import Document
from sitegauge.page.refresh import onward_url

Discover = Callable[[str, int, str | None], None]
"""Takes a URL, its depth, and the page that led to it."""


class Discovery:
    """Records what each text refers to, and calls `discover` once for each new URL."""

    def __init__(self, site: Site, discover: Discover, *, opens_routes: bool = False) -> None:
        """With `opens_routes`, a URL of the site such as `/#/orders` is a page of its own, and not a place on `/`."""
        self._opens_routes = opens_routes
        self._site = site
        self._discover = discover
        self._targets = Targets(site.scope.rewrite)
        self._known = {INVALID, NOT_WEB}

    def read_page(self, facts: PageFacts, source: bytes, resource: Resource, depth: int) -> None:
        resource.title, resource.anchors, resource.signals = facts.title, facts.anchors, facts.signals
        resource.onward = facts.onward and self._site.scope.rewrite(facts.onward)
        url, found = resource.url, SiteText(source, facts.links, facts.references)
        self._refer(url, found, depth + 1, base=facts.base_url, encoding=facts.encoding, via=url)

    def read_anchors(self, document: Document, response: Response, resource: Resource) -> None:
        """Reads only the anchors of a page that is linked to, but is not checked itself. This strips its scripts."""
        resource.anchors = "\0".join(read_anchors(document))
        resource.onward = onward_url(document, response.headers)
        resource.says_not_found = says_not_found(document)
        resource.scripted_anchors = read_scripted_anchors(document)

    def keep_script(self, response: Response) -> None:
        """Keeps a script, since it may make an anchor that a page lacks."""
        if response.url not in self._site.texts:
            self._site.texts[response.url] = SiteText(response.body, [], [])

    def read_sheet(self, response: Response, depth: int) -> None:
        """Reads a style sheet. What it needs belongs to the same page, and so has the same depth."""
        css, _ = webencodings.decode(response.body, webencodings.lookup(response.headers.charset or "") or "utf-8")
        self._refer(response.url, SiteText(css.encode(), [], sheet_references(css)), depth, via=response.url)

    def read_sitemap(self, response: Response) -> None:
        from sitegauge.checking.extraction.sitemap import SitemapError, read_sitemap

        try:
            sitemap = read_sitemap(response.body)
        except SitemapError as error:
            self._site.sitemaps[response.url] = str(error)
            return
        if sitemap.problem:
            self._site.sitemaps[response.url] = sitemap.problem
        if sitemap.is_index:
            self.list_sitemaps(response.url, sitemap.source, sitemap.urls)
            return
        targets = self._targets.of(sitemap.urls, response.url)
        own = [url for url, target in zip(sitemap.urls, targets, strict=True) if target in self._site.scope]
        self._refer(response.url, SiteText(sitemap.source, [], [Reference(url, "sitemap entry") for url in own]), 1)

    def list_sitemaps(self, url: str, text: bytes, sitemaps: list[str]) -> None:
        """Records the sitemaps that robots.txt or a sitemap index, at `url`, lists."""
        for target in self._targets.of(sitemaps, url):
            self._site.sitemaps.setdefault(target, None)
        self._refer(url, SiteText(text, [], [Reference(sitemap, "file") for sitemap in sitemaps]), 0)

    def _refer(
        self, url: str, source: SiteText, depth: int, *, base: str = "", encoding: str = "utf-8", via: str | None = None
    ) -> None:
        site, known, (_, links, references) = self._site, self._known, source
        written = links + [reference.written for reference in references]
        targets = site.targets[url] = self._targets.of(written, base or url, encoding)
        site.texts[url] = source
        for reference, target in zip(references, targets[len(links) :], strict=True):
            site.uses[reference.kind].add(target)
        for target in [target for target in targets if target not in known]:
            if target in known:
                continue
            known.add(target)
            address, _, fragment = target.partition("#")
            if self._opens_routes and names_a_view(target) and target in site.scope:
                address, fragment = target, ""
            if address not in site.fragments:
                site.fragments[address := intern(address)] = []
                self._discover(address, depth, via)
            if fragment:
                site.fragments[address].append(fragment)
