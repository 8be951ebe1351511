"""Chooses the Accept header as a browser does, since some hosts answer a request for HTML with a viewer page."""

from sitegauge.capture.http.transfer import ACCEPT_IMAGE, ACCEPT_PAGE, ACCEPT_SHEET, Fetch
from sitegauge.checking.crawler.fetcher import Answer
from sitegauge.checking.crawler.resource_requests import describe, is_small
from sitegauge.checking.extraction.references import Kind
from sitegauge.checking.resource import Resource
from sitegauge.checking.site import Site
from sitegauge.model.response import Response
from sitegauge.page.urls import resolve, without_fragment

_BY_KIND: dict[Kind, str] = {"image": ACCEPT_IMAGE, "style sheet": ACCEPT_SHEET, "script": "*/*", "file": "*/*"}


class AcceptHeaders:
    """Follows what each URL is used as. A URL may be requested as a link before a later page uses it as an image."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._chosen: dict[str, str] = {}
        """The header of each URL that is not requested as a page."""
        self.second_requests: set[Fetch] = set()

    def choose(self, url: str) -> str:
        for kind, accept in _BY_KIND.items():
            if url in self._site.uses[kind]:
                return self._chosen.setdefault(url, accept)
        return self._chosen.get(url, ACCEPT_PAGE)

    def pass_on(self, url: str, location: str) -> None:
        """A redirect is followed with the same header."""
        if url in self._chosen and location not in self._site.resources:
            self._chosen.setdefault(location, self._chosen[url])

    def requests_to_repeat(self) -> list[Fetch]:
        """Returns a request for each step on the way to an HTML page that we asked for, where a browser would not."""
        site, repeated = self._site, []
        for kind in ("image", "style sheet", "script"):
            for target in site.uses[kind]:
                redirects, end, _ = site.follow(without_fragment(target))
                for step in (*redirects, end) if end and end.ok and end.content != "other" else ():
                    if step.url not in self._chosen:
                        accept = self._chosen[step.url] = _BY_KIND[kind]
                        repeated.append(Fetch(step.url, accept, follow_redirects=False, wants_body=is_small))
        self.second_requests.update(repeated)
        return repeated

    def compare(self, fetch: Fetch, answer: Answer) -> None:
        """Notes in the site if the second answer shows that the first depended on the header."""
        if not isinstance(answer, Response):
            return
        first, second = self._site.resources[fetch.url], Resource(fetch.url)
        describe(second, answer)
        written = answer.headers.first("location")
        location = written and self._site.scope.rewrite(without_fragment(resolve(fetch.url, written) or ""))
        if (second.ok and second.content == "other") or (location and location != first.location):
            self._site.negotiated.add(fetch.url)
