"""Defines the value of the metric `technologies`."""

from typing_extensions import TypedDict

from sitegauge.metrics.technologies.conclusions import Technology


class PackUsed(TypedDict):
    name: str
    version: str | None
    rules: int


class UnreadFile(TypedDict):
    url: str
    is_on_own_domain: bool


class Technologies(TypedDict):
    technologies: list[Technology]
    themes: dict[str, list[str]]
    """The theme of each platform that makes it plain. A child theme and its parent are two names."""
    brought_in: list[str]
    """The technologies whose files only third parties asked for."""
    unread: list[UnreadFile] | None
    """The scripts and style sheets that failed to load. It is None if more than single files is missing."""
    packs: list[PackUsed]
