"""Checks the status with which each of the site's own URLs answers."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from sitegauge.checking.link_status import status_line
from sitegauge.checking.rules.entries import Entry, ListRule
from sitegauge.checking.site import Site
from sitegauge.files.config_value import ConfigValue
from sitegauge.model.finding import Finding
from sitegauge.page.urls import path_of, resolve


class StatusCode(ListRule[list[int]]):
    patterns_are_users = False

    def __init__(self, setting: ConfigValue) -> None:
        fields = setting.fields(optional=("code", "exceptions"))
        self._usual = _codes(fields["code"]) if "code" in fields else [200]
        exceptions = fields["exceptions"].pairs() if "exceptions" in fields else {}
        super().__init__([_exception(path, codes) for path, codes in exceptions.items()])

    def finish(self, analyses: Mapping[str, Any], site: Site) -> Iterator[Finding]:
        for url, resource in site.resources.items():
            if url in site.scope and resource.status and not resource.doubt:
                expected, _ = self.first(path_of(url)) or (self._usual, None)
                if resource.status not in expected:
                    message = (
                        f"Expected {' or '.join(map(str, expected))}, but it answers {status_line(resource.status)}"
                    )
                    yield Finding("status-code", url, message)
        yield from super().finish(analyses, site)


def _exception(path: str, codes: ConfigValue) -> Entry[list[int]]:
    key, is_pattern = ConfigValue(path, codes.name), False
    if isinstance(codes.value, Mapping):
        fields = codes.fields(("code",), ("regexp",))
        codes, is_pattern = fields["code"], "regexp" in fields and fields["regexp"].switch()
    if is_pattern:
        return Entry(key.name, key.pattern(), _codes(codes))
    if not path.startswith("/"):
        key.refuse("must be a path that starts with /, or have regexp: true")
    encoded = path_of(resolve("http://site/", f"http://site{path}") or "http://site/")
    return Entry(key.name, re.compile(f"^{re.escape(encoded)}$"), _codes(codes))


def _codes(setting: ConfigValue) -> list[int]:
    codes = setting.entries() if isinstance(setting.value, list | tuple) and setting.value else [setting]
    return [code.whole_number(100, 599) for code in codes]
