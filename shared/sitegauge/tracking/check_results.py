"""Decides what the history keeps of a crawl: which findings are worth it, and which earlier ones are over."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

from sitegauge.checking.site import Site
from sitegauge.history.findings.from_checks import MAX_PLACES
from sitegauge.model.finding import Finding, Place, Severity
from sitegauge.model.secrets.redaction import mask_parameters
from sitegauge.page.urls import origin_of, without_fragment

MAX_ERRORS = 100
MAX_WARNINGS_OF_A_RULE = 10
BROKEN_LINK_RULES = ("http-error", "unable-to-retrieve")

_MAX_URL_LENGTH = 500
_GONE = (404, 410)
_MEND_LINK = "Correct or remove the link, or bring back what it led to."
_MEND_MARKUP = "Complete the element, or remove it from the page or its template."

# Other warnings say what could not be verified or is a matter of taste, and would bury these week after week.
# A slip in the markup fails a build, but on a live site it seldom hurts a visitor.
_KEPT: dict[str, tuple[Severity, str]] = {
    "http-error": ("error", _MEND_LINK),
    "unable-to-retrieve": ("error", _MEND_LINK),
    "wrong-content-type": ("error", "Correct the address, or restore the file."),
    "invalid-url": ("error", "Correct the address."),
    "missing-fragment": ("error", "Correct the link, or give the section that id again."),
    "missing-attribute": ("warning", _MEND_MARKUP),
    "empty-attribute": ("warning", _MEND_MARKUP),
    "empty-script": ("warning", _MEND_MARKUP),
    "soft-404": ("warning", _MEND_LINK),
    "missing-title": ("warning", "Give the page a title."),
    "bad-canonical": ("warning", "Name one canonical URL that answers by itself and may be indexed."),
    "hreflang-no-return": ("warning", "Let each language's page name all the others."),
    "invalid-sitemap": ("warning", "Generate the sitemap again."),
    "invalid-robots-txt": ("warning", "Save robots.txt as UTF-8, and keep it under 500 KB."),
}
_NEEDS_WHOLE_SITE = ("bad-canonical", "hreflang-no-return", "invalid-sitemap", "soft-404")


def worth_keeping(findings: Iterable[Finding], site: Site) -> list[Finding]:
    """Returns one finding for each rule and URL, worded so that it can be read without the rest of the check."""
    kept: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        if finding.rule not in _KEPT:
            continue
        url, (severity, advice) = _as_stored(finding.url), _KEPT[finding.rule]
        earlier = kept[finding.rule, url].found_on if (finding.rule, url) in kept else ()
        places = (Place(_as_stored(page), line) for page, line in sorted(finding.found_on, key=_in_order)[:MAX_PLACES])
        shown = url.removeprefix(origin_of(site.url)) if url.startswith(f"{origin_of(site.url)}/") else url
        message = f"{shown}: {mask_parameters(finding.message)}"
        found_on = tuple(dict.fromkeys((*earlier, *places)))[:MAX_PLACES]
        kept[finding.rule, url] = Finding(finding.rule, url, message, severity, found_on, advice)
    order = list(_KEPT)
    return sorted(kept.values(), key=lambda each: (order.index(each.rule), each.url))


def with_room(new: Iterable[Finding], open_already: Iterable[Finding]) -> list[Finding]:
    """Returns those of the new findings that fit. An open one never makes way, since that would close it."""

    def shelf(finding: Finding) -> str:
        return "error" if finding.severity == "error" else finding.rule

    taken, fitting = Counter(map(shelf, open_already)), []
    for finding in new:
        if taken[shelf(finding)] < (MAX_ERRORS if finding.severity == "error" else MAX_WARNINGS_OF_A_RULE):
            taken[shelf(finding)] += 1
            fitting.append(finding)
    return fitting


class Coverage:
    """Says whether a crawl saw enough to know that an earlier finding, which it did not find again, is over."""

    def __init__(self, site: Site, earlier: Collection[Finding]) -> None:
        self._site = site
        self._real_urls = {_as_stored(url): url for url in (*site.fragments, *site.resources)} if earlier else {}
        known = {finding.url for finding in earlier}
        # A page that has newly failed may be the only way to others.
        self._saw_all = site.exhaustive and not any(
            (resource.failure or resource.status >= 500 or resource.status == 429) and _as_stored(url) not in known
            for url, resource in site.resources.items()
            if url in site.scope
        )

    def shows_end_of(self, finding: Finding) -> bool:
        if finding.rule in _NEEDS_WHOLE_SITE and not self._site.exhaustive:
            return False
        if url := self._real_urls.get(without_fragment(finding.url)):
            end = self._site.follow(url).end
            if finding.rule in BROKEN_LINK_RULES or end is None:
                return end is not None and end.ok
            if not end.ok:
                return end.status in _GONE
        has_all_places = 0 < len(finding.found_on) < MAX_PLACES
        return (has_all_places or self._saw_all) and all(self._has_seen(place.page) for place in finding.found_on)

    def _has_seen(self, page: str) -> bool:
        """Whether the page was read, or is known to be gone."""
        if (url := self._real_urls.get(page)) is None:
            return self._saw_all
        end = self._site.follow(url).end
        return end is not None and (end.url in self._site.targets or end.ok or end.status in _GONE)


def _as_stored(url: str) -> str:
    return mask_parameters(url)[:_MAX_URL_LENGTH]


def _in_order(place: Place) -> tuple[Any, ...]:
    return len(place.page), place.page, place.line or 0
