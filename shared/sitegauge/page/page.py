"""Defines the page that metrics are given: a capture with its parsed views."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, TypeVar

from sitegauge.model.capture import Capture, Rendering
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.page.document import Document

View = TypeVar("View")

ReferenceData = Mapping[str, tuple[Any, ...]]
"""What metrics know besides the page. For each kind, such as "fingerprints", it holds the installed packs, loaded."""


class Page:
    """The only argument of a metric. Each view is parsed on first use and then shared."""

    def __init__(
        self, capture: Capture, reference_data: ReferenceData | None = None, served: Document | None = None
    ) -> None:
        self.capture = capture
        self.reference_data = reference_data or {}
        self._served = served
        self._views: dict[Callable[[Page], Any], Any] = {}

    @property
    def url(self) -> str:
        return self.capture.response.url

    @property
    def location(self) -> str:
        return (self.capture.rendering and self.capture.rendering.location) or self.url

    @property
    def served(self) -> Document:
        """The document as the server sent it."""
        if self._served is None:
            self._served = Document.served(self.capture.response)
        return self._served

    @cached_property
    def document(self) -> Document:
        """The document as a visitor has it, if the page was rendered; otherwise as served."""
        rendering = self.capture.rendering
        return Document(rendering.dom.encode(errors="replace"), self.location) if rendering else self.served

    @property
    def rendering(self) -> Rendering:
        if self.capture.rendering is None:
            raise Failure(ErrorCode.BROWSER_UNAVAILABLE, "The page was not rendered")
        return self.capture.rendering

    def view(self, parse: Callable[["Page"], View]) -> View:
        """Returns `parse(page)`, which is worked out once however many metrics ask for it."""
        if parse not in self._views:
            self._views[parse] = parse(self)
        view: View = self._views[parse]
        return view

    def forget_views(self) -> None:
        """Lets the page be freed at once. Some views refer back to it, and the garbage collector runs rarely."""
        self._views.clear()
