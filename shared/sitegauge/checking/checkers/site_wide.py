"""Warns of what shows only across pages: duplicate titles, and faults of canonicals, languages and sitemaps."""

from collections.abc import Iterator, Mapping
from typing import Any

from sitegauge.checking.checker import Checker
from sitegauge.checking.link_status import link_finding
from sitegauge.checking.resource import Resource
from sitegauge.checking.site import Site
from sitegauge.model.finding import Finding
from sitegauge.model.text import counted
from sitegauge.page.signals import Signals
from sitegauge.page.urls import without_fragment


class SiteWide(Checker):
    def finish(self, analyses: Mapping[str, Any], site: Site) -> Iterator[Finding]:
        pages = [(page, page.signals) for page in site.content_pages() if page.signals]
        yield from _duplicate_titles(pages, site)
        yield from _one_way_hreflang(pages, site)
        for page, signals in pages:
            if signals.canonicals and (problem := _canonical_problem(page, signals, site)):
                place = site.place(page.url, "link", "rel", "canonical")
                yield Finding("bad-canonical", page.url, problem, "warning", (place,))
        for url, problem in site.sitemaps.items():
            if problem:
                yield Finding("invalid-sitemap", url, problem, "warning")
        if site.robots.problem:
            yield Finding("invalid-robots-txt", site.robots.url, site.robots.problem, "warning")
        yield from _incomplete_chains(site)
        if site.exhaustive:
            yield from _orphans(site)


def _incomplete_chains(site: Site) -> Iterator[Finding]:
    """Gives one finding for each server, at the first of its URLs."""
    for origin, chain in site.chains.items():
        urls = (url for url in site.resources if url.startswith(f"{origin}/"))
        if chain.lacks_intermediate and (url := min(urls, default=None)):
            message = "The server leaves out an intermediate certificate, so some clients refuse it"
            yield Finding("incomplete-chain", url, message, "warning")


def _checked(url: str, site: Site) -> str:
    return without_fragment(site.scope.rewrite(url))


def _file(url: str) -> str:
    """Returns a key that is the same for all the addresses under which a server gives one page."""
    return without_fragment(url).partition(":")[2].removesuffix("/index.html").removesuffix("/")


def _duplicate_titles(pages: list[tuple[Resource, Signals]], site: Site) -> Iterator[Finding]:
    by_title: dict[str, list[tuple[str, Signals]]] = {}
    for page, signals in pages:
        if page.title and signals.indexed:
            by_title.setdefault(page.title, []).append((page.url, signals))
    for title, sharing in by_title.items():
        if len(sharing) > 1 and len(urls := _rivals(sharing, site)) > 1:
            message = f"{len(urls):,} pages have the title {title[:200]!r}"
            yield Finding(
                "duplicate-title", urls[0], message, "warning", tuple(site.place(url, "title") for url in urls)
            )


def _rivals(pages: list[tuple[str, Signals]], site: Site) -> list[str]:
    """Returns the pages that compete for a title. Translations and copies that name their original do not."""
    originals: dict[object, str] = {}
    for url, signals in sorted(pages):
        canonical = signals.canonicals[0] if signals.canonicals else url
        originals.setdefault(signals.hreflang or _file(site.scope.rewrite(canonical)), url)
    return list(originals.values())


def _one_way_hreflang(pages: list[tuple[Resource, Signals]], site: Site) -> Iterator[Finding]:
    def end_of(url: str) -> Resource | None:
        return site.follow(_checked(url, site)).end

    named = {page.url: {end_of(url) for _, url in signals.hreflang} for page, signals in pages if signals.hreflang}
    named_files = {url: {_file(other.url) for other in others if other} for url, others in named.items()}
    for page, signals in pages:
        if not signals.hreflang or any(_file(_checked(url, site)) != _file(page.url) for url in signals.canonicals):
            continue
        for language, url in signals.hreflang:
            other = end_of(url)
            if other and other.signals and other is not page and _file(page.url) not in named_files.get(other.url, ()):
                message = f"Its {language} version, {url}, has no hreflang link back to it"
                place = site.place(page.url, "link", "hreflang", language)
                yield Finding("hreflang-no-return", page.url, message, "warning", (place,))


def _canonical_problem(page: Resource, signals: Signals, site: Site) -> str | None:
    if len(signals.canonicals) > 1:
        return f"It names {counted(len(signals.canonicals), 'canonical URL')}: {', '.join(signals.canonicals)}"
    canonical = _checked(signals.canonicals[0], site)
    trail = site.follow(canonical)
    if (broken := link_finding(canonical, trail)) and broken.severity == "error":
        return f"Its canonical URL, {canonical}, is broken. {broken.message}"
    if not trail.end or trail.end is page:
        return None
    if trail.end.signals and not trail.end.signals.indexed:
        return f"Its canonical URL, {canonical}, is noindex"
    return f"Its canonical URL, {canonical}, redirects to {trail.end.url}" if trail.redirects else None


def _orphans(site: Site) -> Iterator[Finding]:
    """Warns of the pages that a sitemap lists and no other page links to."""
    if not (listed := site.uses["sitemap entry"]):
        return
    linked = {site.url}
    for page, targets in site.targets.items():
        if page not in site.sitemaps:
            linked |= set(targets).difference(site.spellings(page))
    reached = {_file(end.url) for url in set(map(without_fragment, linked)) if (end := site.follow(url).end)}
    orphans = [url for url in listed if (end := site.follow(url).end) and end.signals and _file(end.url) not in reached]
    for url, reference, place in site.referrers(orphans):
        if reference.kind == "sitemap entry":
            yield Finding("sitemap-orphan", url, "The sitemap lists it, but no page links to it", "warning", (place,))
