"""Checks what each page and robots.txt tell search engines."""

from collections.abc import Iterator, Mapping
from typing import Any

from sitegauge.checking.checker import Item
from sitegauge.checking.rules.entries import Entry, ListRule
from sitegauge.checking.site import Site
from sitegauge.files.config_value import ConfigValue
from sitegauge.model.finding import Finding
from sitegauge.page.urls import path_of


class MetaRobots(ListRule[dict[str, bool]]):
    def __init__(self, setting: ConfigValue) -> None:
        super().__init__([])
        for entry in setting.entries():
            fields = entry.fields(("path",), ("index", "follow"))
            pattern = fields.pop("path").pattern()
            self.entries.append(Entry(entry.name, pattern, {name: value.switch() for name, value in fields.items()}))

    def check(self, analysis: Item) -> Iterator[Finding]:
        if not (analysis.signals and (applying := self.for_page(analysis, analysis.path))):
            return
        found = {"index": analysis.signals.indexed, "follow": analysis.signals.followed}
        for name, expected in applying[0].items():
            if found[name] != expected:
                message = f"Expected {name}, found no{name}" if expected else f"Expected no{name}, found {name}"
                place = self.site.place(analysis.url, "meta", "name", "robots")
                yield Finding("meta-robots", analysis.url, message, found_on=(place,))


class RobotsTxt(ListRule[None]):
    def __init__(self, setting: ConfigValue) -> None:
        fields = setting.fields(optional=("userAgent", "notAllowed"))
        self._agent = fields["userAgent"].text() if "userAgent" in fields else "*"
        patterns = fields["notAllowed"].entries() if "notAllowed" in fields else []
        super().__init__([Entry(pattern.name, pattern.pattern(), None) for pattern in patterns])

    def columns(self, analysis: Item) -> dict[str, bool]:
        return {"isAllowedByRobotsTxt": self.site.robots.allows(analysis.url, self._agent)}

    def finish(self, analyses: Mapping[str, Any], site: Site) -> Iterator[Finding]:
        for url in site.resources:
            if url in site.scope and (applying := self.first(path_of(url))) and site.robots.allows(url, self._agent):
                message = f"robots.txt allows it for {self._agent}, though it matches {applying[1].re.pattern}"
                yield Finding("robots-txt", url, message)
        yield from super().finish(analyses, site)
