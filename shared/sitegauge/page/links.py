"""Finds where a page's links lead."""

from collections import Counter

from sitegauge.model.target import without_credentials
from sitegauge.page.document import Document, attribute
from sitegauge.page.page import Page
from sitegauge.page.urls import is_route, is_web_url


def page_links(page: Page) -> Counter[str]:
    """Returns the `link_targets` of a page. Metrics share them with `page.view`."""
    return link_targets(page.document)


def written_links(document: Document) -> list[str]:
    return [attribute(link, "href") for link in document.select("a[href], area[href]")]


def link_targets(document: Document) -> Counter[str]:
    """Counts the links that lead to each http(s) URL, in the page's order. Only a fragment that is a route stays."""
    written = written_links(document)
    references = Counter(reference if is_route(reference) else reference.partition("#")[0] for reference in written)
    targets: Counter[str] = Counter()
    for reference, count in references.items():
        if (url := document.resolve(reference)) and is_web_url(url):
            targets[without_credentials(url)] += count
    return targets
