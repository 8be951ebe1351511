"""Holds everything that one load of a page showed. It is immutable, and free of credentials and cookie values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Any, Literal

from sitegauge.model.failure import Failure
from sitegauge.model.response import Response

Source = Literal["served", "rendered"]


class Need(Flag):
    """The built-in parts of a capture. A load collects only those that its metrics ask for. Gatherers add others."""

    HEADERS = auto()
    DOCUMENT = auto()
    STYLES = auto()
    SCRIPTS = auto()
    STYLE_USAGE = auto()
    """Which CSS rules applied. A rendered load collects this, but it does not call for a browser by itself."""
    RENDERING = auto()
    SCREENSHOT = auto()
    LIGHTHOUSE = auto()
    """Lighthouse's report, which takes a load of its own."""


NEEDS_BROWSER = Need.RENDERING | Need.SCREENSHOT | Need.LIGHTHOUSE
NEEDS_PAGE = ~Need.HEADERS


@dataclass(frozen=True, slots=True)
class Probe:
    """A JavaScript expression that runs in the settled page. It may give a promise; its result must be JSON."""

    script: str
    sees_page_globals: bool = False
    """If false, it runs in an isolated world, where the page cannot have redefined anything."""
    after_paint: bool = False
    """If true, it waits until the page has been drawn, which on a busy machine comes well after it has loaded."""


@dataclass(frozen=True, slots=True)
class Gap:
    """Something that a capture lacks, and the parts that are incomplete without it."""

    affects: Need
    reason: str

    @classmethod
    def of_resource(cls, part: Need, url: str, problem: str) -> "Gap":
        return cls(part, f"{'Style sheet' if part is Need.STYLES else 'Script'} {url[:300]}: {problem}")


@dataclass(frozen=True, slots=True)
class StyleSheet:
    text: str = field(repr=False)
    kind: Literal["file", "inline", "constructed"]
    """A file is linked or imported, an inline sheet is a `<style>` element, and a script constructs the rest."""
    url: str | None = None
    used: tuple[tuple[int, int], ...] | None = field(default=None, repr=False)
    """Start and end of each rule that applied, in UTF-16 units of `text`. None when usage was not tracked."""


@dataclass(frozen=True, slots=True)
class Script:
    text: str = field(repr=False)
    url: str | None = None
    """It is None for an inline script."""


@dataclass(frozen=True, slots=True)
class Request:
    """One request that the browser made. Each step of a redirect is one."""

    url: str
    method: str
    type: str
    """Chromium's resource type in lower case: document, stylesheet, script, image, font, fetch, xhr, ..."""
    status: int | None = None
    media_type: str = ""
    transferred: int = 0
    error: str | None = None
    in_main_frame: bool = True


@dataclass(frozen=True, slots=True)
class Rendering:
    """What the browser showed once the page had settled."""

    dom: str = field(repr=False)
    """The settled document as markup, with each shadow root as a `<template shadowrootmode>`."""
    requests: tuple[Request, ...] = ()
    cookie_names: tuple[str, ...] = ()
    """The names of the cookies that the page's own URL would be sent, including those that scripts set."""
    probes: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """Each probe's result, under its metric's name."""
    screenshot: bytes | None = field(default=None, repr=False)
    location: str = ""
    """What the address bar shows, which an app's router changes without a request."""
    hid_consent_banner: bool | None = None
    """Whether a consent banner was hidden for the screenshot. It is None if the load did not look for one."""


@dataclass(frozen=True, slots=True)
class Capture:
    """What one load of a page showed."""

    response: Response
    source: Source = "served"
    as_browser: bool = False
    """The site turned our own user agent away, and this is its answer to a browser's headers."""
    sheets: tuple[StyleSheet, ...] = ()
    """The main document's style sheets, each once. `style=""` attributes are in the document."""
    scripts: tuple[Script, ...] = ()
    """The main document's script files. Inline scripts are in the document."""
    rendering: Rendering | None = None
    lighthouse: bytes | None = field(default=None, repr=False)
    """Lighthouse's whole report, in JSON."""
    gaps: tuple[Gap, ...] = ()
    failure: Failure | None = None
    """Why this answer is not the site's page: an error status, a challenge, a PDF. Its headers still count."""
    parts: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """What each gatherer found, under its name. `Gatherer.part_of` reads one with its type."""


@dataclass(frozen=True, slots=True)
class StoredCapture:
    """A capture with a note of what its load looked for, which tells replay which metrics it can serve."""

    capture: Capture
    gathered: Need
    """A part that is empty and not among these was never looked for."""
    probes: Mapping[str, str] = field(default_factory=dict)
    """The hash of each probe that was run, under its metric's name."""
    gatherers: frozenset[str] = frozenset()
    """The names of the gatherers that were asked for, whether or not they found anything."""
