"""Defines the page that metrics are given: a capture with its parsed views."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Protocol, TypeVar

from sitegauge.model.capture import Capture, Rendering
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.page.document import Document

View = TypeVar("View")

_SHORTEST_WORTH_REUSING = 10_000  # characters, below which measuring a text is as quick as looking it up

ReferenceData = Mapping[str, tuple[Any, ...]]
"""What metrics know besides the page. For each kind, such as "fingerprints", it holds the installed packs, loaded."""


class Reuse(Protocol):
    """Returns what `compute` would, and may take it from an earlier call with the same name and equal inputs.

    `compute` must be pure, and `inputs` must return all that it reads besides our own code. Both the inputs and the
    result are plain data, or named tuples and dataclasses of it.
    """

    def __call__(self, name: str, inputs: Callable[[], object], compute: Callable[[], View]) -> View: ...


def afresh(name: str, inputs: Callable[[], object], compute: Callable[[], View]) -> View:
    """Is the `Reuse` that reuses nothing."""
    return compute()


class Page:
    """The only argument of a metric. Each view is parsed on first use and then shared."""

    def __init__(
        self, capture: Capture, reference_data: ReferenceData | None = None, served: Document | None = None
    ) -> None:
        self.capture = capture
        self.reference_data = reference_data or {}
        self.reuse: Reuse = afresh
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

    @property
    def markup_inputs(self) -> object:
        """All that `url`, `location`, `served` and `document` follow from, for a metric's `depends_on`."""
        response, rendering = self.capture.response, self.capture.rendering
        return response.url, response.headers.charset, response.body, rendering and (rendering.dom, rendering.location)

    def view(self, parse: Callable[["Page"], View]) -> View:
        """Returns `parse(page)`, which is worked out once however many metrics ask for it."""
        if parse not in self._views:
            self._views[parse] = parse(self)
        view: View = self._views[parse]
        return view

    def once_for_text(
        self, name: str, text: str, compute: Callable[[], View], rules: Callable[[], object] = tuple
    ) -> View:
        """Returns what `compute` makes of one sheet or script, which a sweep may know from another page or day.

        `rules` returns whatever else it reads.
        """
        if len(text) < _SHORTEST_WORTH_REUSING:
            return compute()
        return self.reuse(name, lambda: (text, rules()), compute)

    def forget_views(self) -> None:
        """Lets the page be freed at once. Some views refer back to it, and the garbage collector runs rarely."""
        self._views.clear()
