"""Finds the links whose fragments lead nowhere."""

from collections.abc import Iterator

from sitegauge.checking.extraction.anchors import leads_somewhere
from sitegauge.checking.extraction.scripted_anchors import ids_in_script, is_state, read_scripted_anchors, script_urls
from sitegauge.checking.resource import Resource, Trail
from sitegauge.checking.site import Site
from sitegauge.model.finding import Finding
from sitegauge.page.document import Document
from sitegauge.page.urls import without_fragment


class Fragments:
    """Judges the fragments of one site. It looks at a page's scripts only once an anchor is missing."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._ids_by_script: dict[str, frozenset[str]] = {}

    def findings(self, url: str, fragments: list[str], trail: Trail) -> Iterator[Finding]:
        page = trail.end
        if page and page.onward:  # A visitor ends up on the page to which this one refreshes.
            page = self._site.follow(page.onward).end
        if page is None or page.anchors is None or page.onward or page.url in self._site.not_found_pages:
            return
        anchors = set(page.anchors.split("\0"))
        # A fragment in a redirect's Location replaces that of the link.
        given = [hop.location_fragment for hop in trail.redirects if hop.location_fragment is not None]
        asked = {fragment: given[-1] if given else fragment for fragment in fragments}
        missing = {fragment: final for fragment, final in asked.items() if not leads_somewhere(final, anchors)}
        if not missing:
            return
        if page.says_not_found:
            yield Finding("soft-404", url, f'It answers {page.status} with a "not found" page', "warning")
            return
        doubtful = self._left_to_scripts(page, set(missing.values()))
        for fragment, final in missing.items():
            message = f"{'The page' if page.url == url else page.url} has no such anchor"
            if given:
                message = f"It redirects to {page.url}#{final}, and that page has no such anchor"
            if final in doubtful:
                yield Finding("unverified", f"{url}#{fragment}", f"{message}, but a script may handle it", "warning")
            else:
                yield Finding("missing-fragment", f"{url}#{fragment}", message)

    def _left_to_scripts(self, page: Resource, fragments: set[str]) -> set[str]:
        """Returns the fragments that the page's scripts may handle."""
        scripted = page.scripted_anchors
        if page.signals and b"<script" in (text := self._site.texts[page.url].text).lower():
            if page.is_rendered:  # The anchors that its scripts make are known already.
                return set(filter(is_state, fragments))
            document = Document(text, page.url, scripting=False, again=True)
            files = [ids for url in script_urls(document) if (ids := self._ids_in(url)) is not None]
            scripted = read_scripted_anchors(document, files)
        if scripted is None:
            return set()
        if scripted.has_unread_scripts and page.url not in self._site.scope:
            return fragments
        return set(filter(scripted.may_handle, fragments))

    def _ids_in(self, url: str) -> frozenset[str] | None:
        """Returns the ids that a script file writes, or None if the crawl did not read it."""
        script = self._site.follow(without_fragment(self._site.scope.rewrite(url))).end
        if script is None or script.url not in self._site.texts:
            return None
        if script.url not in self._ids_by_script:
            self._ids_by_script[script.url] = ids_in_script(self._site.texts[script.url].text.decode(errors="replace"))
        return self._ids_by_script[script.url]
