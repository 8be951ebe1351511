"""Finds faults in a page's own markup. Such a finding has the URL of that page."""

from collections.abc import Iterator, Mapping
from typing import Any

from sitegauge.checking.checker import Checker, Item
from sitegauge.checking.extraction.targets import INVALID
from sitegauge.checking.site import Site
from sitegauge.model.finding import Finding, Place
from sitegauge.model.target import printable_url


class Markup(Checker):
    def check(self, analysis: Item) -> Iterator[Finding]:
        for fault, lines in analysis.facts.faults if analysis.facts else ():
            places = tuple(Place(analysis.url, line) for line in lines) or (Place(analysis.url),)
            yield Finding(fault.rule, analysis.url, fault.message, fault.severity, places)

    def finish(self, analyses: Mapping[str, Any], site: Site) -> Iterator[Finding]:
        for _, reference, place in site.referrers([INVALID]):
            message = f"{printable_url(reference.written)!r} is not a valid URL"
            yield Finding("invalid-url", place.page, message, found_on=(place,))
        for page in site.content_pages():
            if not page.title:
                place = site.place(page.url, "title")
                yield Finding("missing-title", page.url, "The page has no title", "warning", (place,))
