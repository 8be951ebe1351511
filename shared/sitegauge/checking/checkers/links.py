"""Finds broken links, missing anchors, chains of redirects and files of the wrong type."""

from collections.abc import Iterator, Mapping
from typing import Any

from sitegauge.checking.checker import Checker
from sitegauge.checking.checkers.fragments import Fragments
from sitegauge.checking.extraction.references import Kind
from sitegauge.checking.link_status import link_finding
from sitegauge.checking.resource import Trail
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
        anchors = Fragments(site)
        for url, fragments in site.fragments.items():
            trail = site.follow(url)
            if trail.end and trail.end.status in site.accepted and not trail.end.ok:
                continue
            if finding := link_finding(url, trail):
                is_own_status = finding.rule == "http-error" and trail.end and trail.end.url in site.scope
                if self._own_statuses or not is_own_status:
                    yield finding
            elif trail.end and (fragments or trail.redirects):
                yield from anchors.findings(url, fragments, trail)
                yield from _chain(url, trail, site)
        yield from _wrong_types(site)
        yield from (Finding("crawl-trap", url, reason, "warning") for url, reason in site.traps.found.items())


def _chain(url: str, trail: Trail, site: Site) -> Iterator[Finding]:
    if len(trail.redirects) > 1 and url in site.scope:
        steps = ", then ".join(f"{hop.status} to {hop.location}" for hop in trail.redirects)
        yield Finding("redirect-chain", url, f"It takes {len(trail.redirects)} redirects: {steps}", "warning")


def _leads_to(target: str, contents: tuple[str, ...], site: Site) -> bool:
    redirects, end, _ = site.follow(without_fragment(target))
    if not (end and end.ok and end.content in contents):
        return False
    return site.negotiated.isdisjoint(step.url for step in (*redirects, end))


def _wrong_types(site: Site) -> Iterator[Finding]:
    misused = {
        (target, kind)
        for kind, contents in _UNUSABLE.items()
        for target in site.uses[kind]
        if _leads_to(target, contents, site)
    }
    for target, reference, place in site.referrers({target for target, _ in misused}):
        if (target, reference.kind) in misused:
            message = (
                f"It is used as {'an' if reference.kind == 'image' else 'a'} {reference.kind}, but is an HTML page"
            )
            yield Finding("wrong-content-type", without_fragment(target), message, found_on=(place,))
