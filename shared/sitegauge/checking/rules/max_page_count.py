"""Stops the crawl and fails the check when a site has too many URLs."""

from sitegauge.checking.checker import Checker
from sitegauge.files.config_value import ConfigValue
from sitegauge.model.finding import Finding


class MaxPageCount(Checker):
    def __init__(self, setting: ConfigValue) -> None:
        self._most = setting.whole_number(1)
        self._count = 0

    def should_stop(self, url: str) -> Finding | None:
        self._count += 1
        if self._count <= self._most:
            return None
        return Finding("max-page-count", url, f"The site has more than {self._most:,} URLs, so the crawl stopped here")
