"""A bound on the crawl, beyond which the check fails."""

from sitegauge.checking.checker import Checker
from sitegauge.checking.rules.setting import Setting
from sitegauge.model.finding import Finding


class MaxPageCount(Checker):
    def __init__(self, setting: Setting) -> None:
        self._most = setting.whole_number(1)
        self._count = 0

    def should_stop(self, url: str) -> Finding | None:
        self._count += 1
        if self._count <= self._most:
            return None
        return Finding("max-page-count", url, f"The site has more than {self._most:,} URLs, so the crawl stopped here")
