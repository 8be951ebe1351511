"""Works out which requests of a load failed, why, and whether the page misses them."""

import re
from collections.abc import Iterator
from functools import cached_property

from sitegauge.capture.gatherers.console import CONSOLE
from sitegauge.capture.gatherers.initiators import short_url
from sitegauge.capture.gatherers.visibility import VISIBILITY
from sitegauge.metrics.resources.ownership import Ownership
from sitegauge.metrics.resources.reasons import NOT_THE_SITES_FAULT, Reason, reason_of_error, reason_of_problem
from sitegauge.metrics.resources.value import FailedRequest
from sitegauge.model.capture import NEEDS_BROWSER, Request
from sitegauge.page.document import attribute
from sitegauge.page.hiding import hidden_by_markup
from sitegauge.page.page import Page
from sitegauge.page.urls import host_of, origin_of, resolve

RESOURCE_GAP = re.compile(r"(Style sheet|Script) (https?://\S+): (.*)")
_URL_LENGTH_IN_A_GAP = 300
_REDIRECTS = (301, 302, 303, 307, 308)
_FONT_FACE = re.compile(r"@font-face\s*\{[^{}]*", re.I)
_CSS_URL = re.compile(r"""url\(\s*["']?([^"'()\s]+)""", re.I)
_HTML_OPENING = re.compile(r"\ufeff?\s*<[!?]?[a-z]", re.I)


def failed_requests(page: Page) -> list[FailedRequest]:
    """Returns each failed address once. Those that the page misses come first."""
    found = _RenderedLoad(page).failures() if page.capture.rendering else _failures_when_served(page)
    by_url = {failure["url"]: failure for failure in sorted(found, key=lambda failure: failure["is_missed"])}
    return sorted(
        by_url.values(),
        key=lambda each: (not each["is_missed"], each["type"] not in ("script", "stylesheet"), each["url"]),
    )


def _problems(page: Page) -> dict[tuple[str, str], Reason]:
    """Returns why the load could not use a style sheet or script, by type and URL."""
    matches = filter(None, (RESOURCE_GAP.fullmatch(gap.reason) for gap in page.capture.gaps))
    return {
        ("script" if match[1] == "Script" else "stylesheet", match[2]): reason_of_problem(match[3]) for match in matches
    }


def _failures_when_served(page: Page) -> Iterator[FailedRequest]:
    for (kind, url), reason in _problems(page).items():
        is_missed = reason.word not in NOT_THE_SITES_FAULT and not _is_harmless(page, kind, url, reason)
        yield FailedRequest(
            url=url, type=kind, reason=reason.word, detail=reason.detail, is_own=True, is_missed=is_missed
        )


def _is_harmless(page: Page, kind: str, url: str, reason: Reason) -> bool:
    """Tells whether a file was only preloaded, or is a sheet whose wrong type a page in quirks mode forgives."""
    if kind == "stylesheet" and reason.word == "type" and reason.detail not in ("", "text/html"):
        return page.document.doctype is None and origin_of(url) == origin_of(page.url)
    return url in page.view(_only_preloaded)


def _only_preloaded(page: Page) -> set[str]:
    preloaded = _addresses(page, 'link[rel~="preload" i]:not([onload])', "href")
    return preloaded - _addresses(page, "script", "src") - _addresses(page, 'link[rel~="stylesheet" i]', "href")


def _addresses(page: Page, selector: str, name: str) -> set[str]:
    references = (attribute(element, name) for element in page.document.select(selector))
    return {short_url(page.document.resolve(reference) or "") for reference in references if reference}


class _RenderedLoad:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._ownership = page.view(Ownership)
        self._problems = _problems(page)
        self._seen = VISIBILITY.part_of(page.capture)
        self._broken_images = set(map(short_url, self._seen["broken_images"])) if self._seen else set()
        console = CONSOLE.part_of(page.capture)
        self._refused = console["refused"] if console else {}
        self._html_scripts = {each.url for each in page.capture.scripts if _HTML_OPENING.match(each.text[:512])}
        self._guard_refusals = {
            word.strip("[]")
            for gap in page.capture.gaps
            if gap.affects == NEEDS_BROWSER
            for word in gap.reason.split()[:3]
        }
        self._outcomes = [(first, self._reason(first, last)) for first, last in _first_and_last_steps(page)]
        self._loaded = {short_url(request.url) for request, reason in self._outcomes if request.status and not reason}

    def failures(self) -> Iterator[FailedRequest]:
        for request, reason in self._outcomes:
            if reason:
                is_own = self._ownership.is_own(request)
                yield FailedRequest(
                    url=short_url(request.url),
                    type=request.type,
                    reason=reason.word,
                    detail=reason.detail,
                    is_own=is_own,
                    is_missed=is_own and reason.word not in NOT_THE_SITES_FAULT and self._is_missed(request, reason),
                )

    def _reason(self, first: Request, last: Request) -> Reason | None:
        url = short_url(first.url)
        if last.status and last.status >= 400:
            return reason_of_problem(f"status {last.status}")
        if refusal := self._refused.get(url) or self._refused.get(short_url(last.url)):
            return Reason(refusal, last.media_type if refusal == "type" else "")
        if last.error and "SOCKS" in last.error and host_of(last.url).strip("[]") in self._guard_refusals:
            return Reason("guard")
        problem = self._problems.get((first.type, first.url[:_URL_LENGTH_IN_A_GAP]))
        if last.error and last.error != "ERR_ABORTED":
            return problem or reason_of_error(last.error)
        if first.type == "stylesheet" and problem and problem.word == "type":
            return problem
        if first.type == "script" and last.status and self._is_no_script(first, last):
            return Reason("type", last.media_type)
        if first.type == "image" and url in self._broken_images and last.status == 200 and not last.error:
            return None if "svg" in last.media_type else Reason("not_an_image", last.media_type)
        return None

    def _is_no_script(self, first: Request, last: Request) -> bool:
        is_refused_module = "javascript" not in last.media_type and "ecmascript" not in last.media_type
        return last.url in self._html_scripts or (is_refused_module and short_url(first.url) in self._modules)

    def _is_missed(self, request: Request, reason: Reason) -> bool:
        url = short_url(request.url)
        if not request.in_main_frame or url in self._loaded:  # the latter if a second try succeeded
            return False
        match request.type:
            case "script" | "stylesheet":
                is_replaced = not self._ownership.is_on_own_domain(url) and _file_name(url) in self._local_copies
                return not is_replaced and not _is_harmless(self._page, request.type, url, reason)
            case "font":
                return (not self._seen or self._seen["has_failed_font"]) and url not in self._replaced_fonts
            case "image":
                return url in self._visible_images and url != short_url(self._page.url)
        return False

    @cached_property
    def _modules(self) -> set[str]:
        return _addresses(self._page, 'script[type="module" i]', "src")

    @cached_property
    def _local_copies(self) -> set[str]:
        """The names of the site's files that a script loaded, as pages do when a CDN fails."""
        loaded_later = self._loaded & self._ownership.initiators.keys()
        return {_file_name(url) for url in loaded_later if self._ownership.is_on_own_domain(url)} - {""}

    @cached_property
    def _replaced_fonts(self) -> set[str]:
        """The sources of each `@font-face` rule of which some source loaded."""
        replaced: set[str] = set()
        for sheet in self._page.capture.sheets:
            for rule in _FONT_FACE.findall(sheet.text):
                base = sheet.url or self._page.document.base_url
                sources = {short_url(resolve(base, reference) or "") for reference in _CSS_URL.findall(rule)}
                if any(source in self._loaded for source in sources):
                    replaced |= sources
        return replaced

    @cached_property
    def _visible_images(self) -> set[str]:
        if self._seen:
            return self._broken_images | set(map(short_url, self._seen["backgrounds"]))
        document = self._page.document
        return {
            short_url(document.resolve(attribute(image, "src")) or "")
            for image in document.select("img[src][alt]:not([width='0'], [width='1'], [height='0'], [height='1'])")
            if not hidden_by_markup(image)
        }


def _first_and_last_steps(page: Page) -> Iterator[tuple[Request, Request]]:
    """Yields each request as it was asked for and as it ended. The steps of a redirect follow each other."""
    first = None
    for request in page.rendering.requests:
        first = first or request
        if request.status not in _REDIRECTS or request.error or request.media_type:
            yield first, request
            first = None


def _file_name(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[2]
