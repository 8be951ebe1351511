"""Checks the size of responses against limits."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from sitegauge.checking.checker import Item
from sitegauge.checking.rules.entries import Entry, ListRule
from sitegauge.checking.site import Site
from sitegauge.files.config_value import ConfigValue
from sitegauge.model.failure import ErrorCode
from sitegauge.model.finding import Finding
from sitegauge.page.urls import path_of

_LIMITS = ("minDataSize", "maxDataSize", "minUncompressedDataSize", "maxUncompressedDataSize")


class DataSize(ListRule[dict[str, int]]):
    patterns_are_users = False

    def __init__(self, setting: ConfigValue) -> None:
        super().__init__([])
        for entry in setting.entries():
            fields = entry.fields(optional=("condition", *_LIMITS))
            condition = fields["condition"].fields(optional=("content-type", "path")) if "condition" in fields else {}
            kind, path = (
                re.escape(condition[key].text()) if key in condition else "" for key in ("content-type", "path")
            )
            limits = {limit: fields[limit].whole_number() for limit in _LIMITS if limit in fields}
            for least, most in (_LIMITS[:2], _LIMITS[2:]):
                if most in limits and limits.get(least, 0) > limits[most]:
                    entry.refuse(f"{least} is more than {most}")
            self.entries.append(Entry(entry.name, re.compile(rf"(?i:{kind}).*\n.*{path}"), limits))

    def check(self, analysis: Item) -> Iterator[Finding]:
        response = analysis.response
        if not 200 <= response.status < 300:
            return
        limits, _ = self.first(f"{response.headers.content_type}\n{analysis.path}") or ({}, None)
        for name, limit in limits.items():
            size = len(response.body) if "Uncompressed" in name else response.transferred
            if size < limit if name.startswith("min") else size > limit:
                yield Finding("data-size", analysis.url, f"It has {size:,} bytes, and {name} is {limit:,}")

    def columns(self, analysis: Item) -> dict[str, int]:
        return {"__uncompressedDataSize": len(analysis.response.body)}

    def finish(self, analyses: Mapping[str, Any], site: Site) -> Iterator[Finding]:
        for url, resource in site.resources.items():
            if url in site.scope and resource.failure and resource.failure.code is ErrorCode.TOO_LARGE:
                limits, _ = self.first(f"{resource.content_type}\n{path_of(url)}") or ({}, None)
                if any(name.startswith("max") for name in limits):
                    yield Finding("data-size", url, resource.failure.message)
        yield from super().finish(analyses, site)
