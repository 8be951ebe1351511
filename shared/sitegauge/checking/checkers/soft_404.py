"""Finds "not found" pages that come with status 200."""

from collections.abc import Iterator, Mapping
from typing import Any

from sitegauge.checking.checker import Checker
from sitegauge.checking.extraction.not_found import admits_not_found, is_plainly_not_found, page_wording, wording
from sitegauge.checking.resource import Resource
from sitegauge.checking.site import Site
from sitegauge.model.finding import Finding
from sitegauge.page.document import Document


class Soft404(Checker):
    def finish(self, analyses: Mapping[str, Any], site: Site) -> Iterator[Finding]:
        pages = [page for page in site.pages if not site.traps.surrounds(page.url)]
        found = {page.url for page in pages if page.title and is_plainly_not_found(page.title)}
        site.not_found_pages = found | _like_the_unknown_page(pages, site) | _where_unknown_urls_lead(site)
        if not site.not_found_pages:
            return
        for url in site.fragments:
            if (end := site.follow(url).end) and end.url in site.not_found_pages:
                yield Finding("soft-404", url, f'It answers {end.status} with the "not found" page', "warning")


def _like_the_unknown_page(pages: list[Resource], site: Site) -> set[str]:
    """Returns the pages that read like the site's answer to a made-up URL."""
    if (unknown := site.unknown_page) is None:
        return set()
    title, words = wording(unknown.title or "", unknown.url), page_wording(unknown)
    alike = {
        page.url
        for page in pages
        if wording(page.title or "", page.url) == title and page_wording(_document(page.url, site)) == words
    }
    # An app that serves its start page at every address decides in the browser what exists.
    start = site.follow(site.url).end
    return set() if start and start.url in alike and not admits_not_found(unknown) else alike


def _where_unknown_urls_lead(site: Site) -> set[str]:
    """Returns the page that a made-up URL redirects to, if it says "not found". It could be the start page."""
    page = site.follow(site.unknown_location).end if site.unknown_location else None
    return {page.url} if page and page.signals and admits_not_found(_document(page.url, site)) else set()


def _document(url: str, site: Site) -> Document:
    return Document(site.texts[url].text, url, scripting=False, again=True)
