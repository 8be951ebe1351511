"""Holds the few facts that a check keeps of each URL once it has dropped the response."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from sitegauge.checking.extraction.scripted_anchors import ScriptedAnchors
from sitegauge.model.failure import Failure
from sitegauge.page.signals import Signals


class Resource:
    """One URL's own answer. Each step of a redirect is a resource of its own."""

    status = 0
    """The HTTP status, or 0 if no answer came."""
    content_type = ""
    content: Literal["html", "labelled as html", "other"] = "other"
    location: str | None = None
    """Where it redirects to."""
    location_fragment: str | None = None
    """The fragment that the redirect names, if it names one."""
    failure: Failure | None = None
    """Why no answer came."""
    doubt: str | None = None
    """Why it could not be verified, such as a bot challenge or robots.txt."""
    first_byte_ms = 0.0
    total_ms = 0.0
    transferred = 0

    title: str | None = None
    anchors: str | None = None
    """The anchors of an HTML page, joined with NUL. A set for each page would take ten times the memory."""
    scripted_anchors: ScriptedAnchors | None = None
    """What the scripts of a page may add to its anchors. It is not kept for a checked page, whose text is."""
    is_rendered = False
    says_not_found = False
    """Whether the title or heading of a page that is only linked to says "not found"."""
    onward: str | None = None
    """The page to which a meta refresh leads at once."""
    signals: Signals | None = None
    """Only a page that was checked has them."""

    def __init__(self, url: str) -> None:
        self.url = url

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300 and not self.doubt


class Trail(NamedTuple):
    """The redirects that a URL leads through, and the resource at their end."""

    redirects: tuple[Resource, ...]
    end: Resource | None
    """None if that URL was not fetched, or if the redirects loop."""
    loops: bool = False


def follow(url: str, resources: Mapping[str, Resource]) -> Trail:
    """Follows a URL's redirects through resources that have been fetched already."""
    redirects: tuple[Resource, ...] = ()
    resource = resources.get(url)
    while resource and resource.location:
        if resource in redirects:
            return Trail(redirects, None, loops=True)
        redirects += (resource,)
        resource = resources.get(resource.location)
    return Trail(redirects, resource)
