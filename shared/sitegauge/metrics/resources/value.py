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
    knows_initiators: bool
    is_finished: bool
    """Whether the page finished loading."""
