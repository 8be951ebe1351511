"""Defines the protocol that the built-in checkers and users' own checkers share."""

from collections.abc import Iterable, Mapping
from typing import Any

from sitegauge.checking.extraction.facts import PageFacts
from sitegauge.checking.site import Site
from sitegauge.model.finding import Finding
from sitegauge.model.response import Response
from sitegauge.page.document import Document, Element, collapse_space
from sitegauge.page.signals import Signals
from sitegauge.page.urls import path_of


class Item:
    """One answer from the site itself. On anything but a page, the look-ups find nothing."""

    facts: PageFacts | None = None
    """The facts of an HTML page that came with a status of 2xx. Anything else has none."""
    document: Document | None = None
    """The page's parsed document."""
    source = b""
    """Its markup, in UTF-8."""

    def __init__(self, response: Response) -> None:
        self.response = response
        self.url = response.url

    @property
    def path(self) -> str:
        """The URL's path, with its query."""
        return path_of(self.url)

    @property
    def is_page(self) -> bool:
        return self.facts is not None

    @property
    def signals(self) -> Signals | None:
        return self.facts.signals if self.facts else None

    def select(self, selector: str) -> list[Element]:
        return self.document.select(selector) if self.document else []

    def texts(self, selector: str) -> list[str]:
        return [collapse_space(node.text) for node in self.select(selector)]

    def attributes(self, selector: str, name: str) -> list[str]:
        return [value for node in self.select(selector) if (value := node.attr(name)) is not None]

    def xpath(self, expression: str) -> list[str]:
        return self.document.xpath(expression) if self.document else []


class Checker:
    """Looks for findings. Every hook is optional, and a checker need not inherit from this class."""

    def start(self, site: Site) -> None:
        """Is called once, before the first request."""

    def should_stop(self, url: str) -> Finding | str | bool | None:
        """Is called before each fetch from the site. A true value ends the crawl as incomplete; a text says why."""
        return None

    def analyse(self, item: Item) -> Any:
        """Returns what to keep of an answer, or None. It stays until the end, so keep it small and not the item."""
        return None

    def check(self, analysis: Any) -> Iterable[Finding] | None:
        """Returns the findings of one analysis. A checker without `analyse` gets the item."""
        return None

    def columns(self, analysis: Any) -> Mapping[str, object] | None:
        """Returns cells for the URL's row in the report. A checker without `analyse` gets the item."""
        return None

    def finish(self, analyses: Mapping[str, Any], site: Site) -> Iterable[Finding] | None:
        """Is called once at the end, with the analyses by URL. `site.report` is the whole report."""
        return None
