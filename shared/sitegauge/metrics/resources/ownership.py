"""Tells the requests of the site itself from those that third parties bring in.

Any metric can ask: `page.view(Ownership).is_own(request)`, or `page.view(Ownership).bytes_by_type(own=True)`.
"""

import re
from collections import Counter
from functools import cached_property

from sitegauge.capture.gatherers.initiators import INITIATORS, short_url
from sitegauge.model.capture import Request
from sitegauge.page.page import Page
from sitegauge.page.urls import host_of, is_web_url, site_of

_MAX_IMPORT_DEPTH = 16
# Chromium starts these after the script that wanted them has returned, and then names the markup as their initiator.
_STARTED_LATE = ("image", "media", "font")
_HOST_AND_PATH = re.compile(rb"""//[^\s"'<>()\\?,&#]+""")


class Ownership:
    """Own is the page's registrable domain, and whatever its markup, its sheets or that domain's scripts load.

    A metric that uses this lists `INITIATORS` among its gatherers. For a capture without them, only the domain and
    what the served markup names count as own.
    """

    def __init__(self, page: Page) -> None:
        self._page = page
        self._site = site_of(host_of(page.url))
        self._requests = page.capture.rendering.requests if page.capture.rendering else ()
        part = INITIATORS.part_of(page.capture)
        self.knows_initiators = part is not None
        self.initiators = part["by_url"] if part else {}
        self._sheets = {short_url(request.url) for request in self._requests if request.type == "stylesheet"}

    def is_on_own_domain(self, url: str) -> bool:
        return is_web_url(url) and site_of(host_of(url)) == self._site

    def is_own(self, request: Request) -> bool:
        url = short_url(request.url)
        if self.is_on_own_domain(url):
            return True
        if not self.knows_initiators:
            return self._is_in_markup(url)
        if url not in self.initiators:  # The markup asked for it, or else a worker, whose initiators are not known.
            return request.in_main_frame and (request.type not in _STARTED_LATE or self._is_in_markup(url))
        for _ in range(_MAX_IMPORT_DEPTH):  # What a style sheet loads belongs to whoever loaded the sheet.
            url = self.initiators[url]
            if self.is_on_own_domain(url) or (url in self._sheets and url not in self.initiators):
                return True
            if url not in self._sheets:
                break
        return False

    def bytes_by_type(self, *, own: bool) -> dict[str, int]:
        """Returns the transferred bytes of the site's own requests, or of those brought in, heaviest type first."""
        sizes: Counter[str] = Counter()
        for request in self._requests:
            if self.is_own(request) == own:
                sizes[request.type] += request.transferred
        return dict(sorted(sizes.items(), key=lambda item: (-item[1], item[0])))

    def _is_in_markup(self, url: str) -> bool:
        """Searches the served text, since an address may stand in `srcset`, in a style or in a lazy loader's data."""
        address = _HOST_AND_PATH.search(url.encode(errors="replace"))
        return address is not None and address[0] in self._addresses_in_markup

    @cached_property
    def _addresses_in_markup(self) -> set[bytes]:
        return set(_HOST_AND_PATH.findall(self._page.capture.response.body))
