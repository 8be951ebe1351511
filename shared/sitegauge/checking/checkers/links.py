"""Finds broken links, missing anchors, chains of redirects and files of the wrong type."""

from collections.abc import Iterator, Mapping
from typing import Any

from sitegauge.checking.checker import Checker
from sitegauge.checking.extraction.anchors import leads_somewhere
from sitegauge.checking.extraction.references import Kind
from sitegauge.checking.link_status import link_finding
from sitegauge.checking.resource import Resource, Trail
from sitegauge.checking.site import Site
from sitegauge.model.finding import Finding
from sitegauge.page.urls import without_fragment

# A browser runs a script whatever its label, but takes no style sheet that is labelled as HTML.
_UNUSABLE: dict[Kind, tuple[str, ...]] = {
    "image": ("html", "labelled as html"),
    "style sheet": ("html", "labelled as html"),
    "script": ("html",),
}


class Links(Checker):
    def __init__(self, *, own_statuses: bool = True) -> None:
        """Without `own_statuses`, the statuses of the site's own URLs are left to the rule status-code."""
        self._own_statuses = own_statuses

    def finish(self, analyses: Mapping[str, Any], site: Site) -> Iterator[Finding]:
        for url, fragments in site.fragments.items():
            trail = site.follow(url)
            if trail.end and trail.end.status in site.accepted and not trail.end.ok:
                continue
            if finding := link_finding(url, trail):
                is_own_status = finding.rule == "http-error" and trail.end and trail.end.url in site.scope
                if self._own_statuses or not is_own_status:
                    yield finding
            elif trail.end and (fragments or trail.redirects):
                yield from _missing_fragments(url, fragments, _shown(trail.end, site), site)
                yield from _chain(url, trail, site)
        yield from _wrong_types(site)
        yield from (Finding("crawl-trap", url, reason, "warning") for url, reason in site.traps.found.items())


def _shown(page: Resource, site: Site) -> Resource | None:
    """Returns the page that a visitor ends up on, which is another one if this page refreshes at once."""
    return site.follow(page.onward).end if page.onward else page


def _missing_fragments(url: str, fragments: list[str], page: Resource | None, site: Site) -> Iterator[Finding]:
    if page is None or page.anchors is None or page.onward or page.url in site.not_found_pages:
        return
    anchors = set(page.anchors.split("\0"))
    for fragment in fragments:
        if fragment not in anchors and not leads_somewhere(fragment, anchors):
            where = "The page" if page.url == url else page.url
            yield Finding("missing-fragment", f"{url}#{fragment}", f"{where} has no such anchor")


def _chain(url: str, trail: Trail, site: Site) -> Iterator[Finding]:
    if len(trail.redirects) > 1 and url in site.scope:
        steps = ", then ".join(f"{hop.status} to {hop.location}" for hop in trail.redirects)
        yield Finding("redirect-chain", url, f"It takes {len(trail.redirects)} redirects: {steps}", "warning")


def _wrong_types(site: Site) -> Iterator[Finding]:
    misused = {
        (target, kind)
        for kind, contents in _UNUSABLE.items()
        for target in site.uses[kind]
        if (end := site.follow(without_fragment(target)).end) and end.ok and end.content in contents
    }
    for target, reference, place in site.referrers({target for target, _ in misused}):
        if (target, reference.kind) in misused:
            message = (
                f"It is used as {'an' if reference.kind == 'image' else 'a'} {reference.kind}, but is an HTML page"
            )
            yield Finding("wrong-content-type", without_fragment(target), message, found_on=(place,))
