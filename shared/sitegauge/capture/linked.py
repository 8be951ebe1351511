"""Fetches the style sheets and scripts of a served page, concurrently and each once, and follows `@import`."""

from collections.abc import Iterator
from dataclasses import replace

from tinycss2.bytes import decode_stylesheet_bytes
from webencodings import lookup

from sitegauge.capture.failures import too_large
from sitegauge.capture.http.client import HttpClient
from sitegauge.capture.http.transfer import ACCEPT_SHEET, Fetch
from sitegauge.capture.limits import MAX_IMPORT_DEPTH, MAX_PAGE_BYTES, MAX_SCRIPTS, MAX_SHEETS
from sitegauge.capture.page_failures import why_unusable
from sitegauge.capture.plan import Plan
from sitegauge.capture.retries import rejects_our_user_agent
from sitegauge.model.capture import Capture, Gap, Need, Script, StyleSheet
from sitegauge.model.failure import Failure
from sitegauge.model.response import Headers, Response
from sitegauge.model.target import without_credentials
from sitegauge.page.css.imports import imported_urls
from sitegauge.page.document import Document, Element, attribute
from sitegauge.page.urls import is_web_url, origin_of, resolve, without_fragment

# A preload with `onload` is the usual way to load a sheet without blocking the page.
_SHEET_ELEMENTS = 'style, link[rel~="stylesheet" i]:not([disabled]), link[rel~="preload" i][as="style" i][onload]'
_PRELOADED_SCRIPTS = 'link[rel~="modulepreload" i], link[rel~="preload" i][as="script" i]'
_LIMITS = {Need.STYLES: MAX_SHEETS, Need.SCRIPTS: MAX_SCRIPTS}


class LinkedResources:
    def __init__(self, client: HttpClient, document: Document, plan: Plan) -> None:
        self._client = client
        self._document = document
        self._plan = plan
        self._wanted: dict[Need, set[str]] = {Need.STYLES: set(), Need.SCRIPTS: set()}
        self._purposes: dict[Fetch, tuple[Need, int]] = {}
        """The part that each running request is for, and how many `@import` rules deep it is."""
        # By the URL after redirects, since two references may lead to one file.
        self._sheets: dict[str, StyleSheet] = {}
        self._scripts: dict[str, Script] = {}
        self._gaps: set[Gap] = set()

    def added_to(self, capture: Capture) -> Capture:
        inline = list(self._start_sheets()) if Need.STYLES in self._plan.needs else []
        if Need.SCRIPTS in self._plan.needs:
            self._start_scripts()
        self._receive_all()
        return replace(
            capture,
            sheets=(*(self._sheets[url] for url in sorted(self._sheets)), *inline),
            scripts=tuple(self._scripts[url] for url in sorted(self._scripts)),
            gaps=tuple(self._gaps),
        )

    def _start_sheets(self) -> Iterator[StyleSheet]:
        """Requests the linked style sheets, and yields the inline ones."""
        for node in filter(_is_css, self._document.select(_SHEET_ELEMENTS)):
            if node.tag == "link":
                self._start(Need.STYLES, self._document.base_url, attribute(node, "href"))
            elif (text := node.text).strip():
                for reference in imported_urls(text):
                    self._start(Need.STYLES, self._document.base_url, reference, depth=1)
                yield StyleSheet(text, "inline")

    def _start_scripts(self) -> None:
        references = [attribute(node, "src") for node in self._document.scripts]
        references += [attribute(node, "href") for node in self._document.select(_PRELOADED_SCRIPTS)]
        for reference in references:
            self._start(Need.SCRIPTS, self._document.base_url, reference)

    def _start(self, part: Need, base: str, reference: str, depth: int = 0) -> None:
        url = without_credentials(without_fragment(resolve(base, reference) or ""))
        if not reference.strip() or url in self._wanted[part]:
            return
        if len(self._wanted[part]) >= _LIMITS[part]:
            self._gaps.add(Gap.of_resource(part, f"files beyond the first {_LIMITS[part]}", "too many"))
        elif depth > MAX_IMPORT_DEPTH:
            self._gaps.add(Gap.of_resource(part, url, f"imported more than {MAX_IMPORT_DEPTH} deep"))
        elif is_web_url(url):
            self._wanted[part].add(url)
            accept = ACCEPT_SHEET if part is Need.STYLES else "*/*"
            fetch = Fetch(url, accept, self._document.url, as_browser=self._plan.as_browser, profile=self._plan.profile)
            self._purposes[fetch] = part, depth
            self._client.start(fetch)
        elif data := _data_response(url):
            self._wanted[part].add(url)
            self._add(part, depth, data)
        else:
            self._gaps.add(Gap.of_resource(part, reference, "not a web address"))

    def _receive_all(self) -> None:
        received = 0
        while self._client.busy:
            for fetch, result in self._client.poll():
                is_other_site = origin_of(fetch.url) != origin_of(self._document.url)
                if not fetch.as_browser and rejects_our_user_agent(result, is_other_site=is_other_site):
                    fetch.as_browser = True
                    self._client.start(fetch)
                    continue
                part, depth = self._purposes.pop(fetch)
                is_sheet = part is Need.STYLES
                problem = result.code if isinstance(result, Failure) else why_unusable(result, as_sheet=is_sheet)
                if problem:
                    self._gaps.add(Gap.of_resource(part, fetch.url, problem))
                elif isinstance(result, Response):
                    received += len(result.body)
                    self._add(part, depth, result)
            if received + self._client.bytes_in_flight > MAX_PAGE_BYTES:
                reason = too_large("The sum of style sheets and scripts", MAX_PAGE_BYTES).message
                self._gaps.add(Gap(Need.STYLES | Need.SCRIPTS, reason))
                return

    def _add(self, part: Need, depth: int, response: Response) -> None:
        url = response.url if is_web_url(response.url) else None
        if part is Need.SCRIPTS:
            self._scripts[response.url] = Script(response.body.decode(errors="replace"), url)
            return
        inherited = lookup(self._document.encoding)
        text, _ = decode_stylesheet_bytes(response.body, response.headers.charset, inherited)
        self._sheets[response.url] = StyleSheet(text, "file" if url else "inline", url)
        for reference in imported_urls(text):
            self._start(part, response.url, reference, depth + 1)


def _is_css(node: Element) -> bool:
    return attribute(node, "type").partition(";")[0].strip().lower() in ("", "text/css")


def _data_response(url: str) -> Response | None:
    if not url.startswith("data:"):
        return None
    from urllib.request import DataHandler, Request

    try:
        body = DataHandler().data_open(Request(url)).read()
        return Response(url, 200, Headers.received([("content-type", url[5:].partition(",")[0])]), body)
    except ValueError:
        return None
