"""Defines the value of the metric `resources`."""

from typing_extensions import TypedDict


class FailedRequest(TypedDict):
    url: str
    type: str
    reason: str
    """A word from `failures.REASONS`."""
    detail: str
    """The status, the media type or the browser's name for the error."""
    is_own: bool
    is_missed: bool
    """Whether the page lacks a script, style sheet, font or visible image because of it, by the site's fault."""


class ScriptError(TypedDict):
    message: str
    url: str
    line: int
    column: int
    is_own: bool
    follows_from: str | None
    """The failed request that explains it."""


class Weight(TypedDict):
    own: dict[str, int]
    """The bytes of each kind from the page's registrable domain, and from those that serve its style sheets."""
    largest_files: dict[str, dict[str, int]]
    """The bytes of the largest own files of each kind, by file name."""
    failed: dict[str, int]
    """The number of own requests of each kind that failed."""
    embedded: dict[str, dict[str, int]]
    """The bytes of each kind from each other domain that the site itself loads from, except those under `own`."""
    brought_in: dict[str, int]
    """The bytes from each domain that third parties' scripts and frames load from."""


class Resources(TypedDict):
    failed: list[FailedRequest]
    failed_left_out: int
    errors: list[ScriptError] | None
    """It is None if the load did not run scripts, or did not listen for their errors."""
    has_all_errors: bool
    script_hosts: dict[str, str]
    """One script's URL for each other domain from which the site itself loads scripts."""
    script_hosts_left_out: int
    own_bytes: dict[str, int] | None
    brought_in_bytes: dict[str, int] | None
    served_weight: Weight | None
    """The sizes of the document, its scripts and its style sheets. It is None after a rendered load."""
    knows_initiators: bool
    is_finished: bool
    """Whether the page finished loading."""
