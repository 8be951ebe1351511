"""Defines the value of the metric `technologies`."""

from typing_extensions import TypedDict

from sitegauge.metrics.technologies.conclusions import Technology


class PackUsed(TypedDict):
    name: str
    version: str | None
    rules: int


class Technologies(TypedDict):
    technologies: list[Technology]
    packs: list[PackUsed]
