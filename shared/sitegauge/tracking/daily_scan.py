"""The one load of an attempt at a task, as plain data that another process can carry out."""

from collections.abc import Callable
from dataclasses import dataclass

from sitegauge.metrics import find_metric
from sitegauge.model.failure import Failure
from sitegauge.model.profile import Profile
from sitegauge.model.report import Report
from sitegauge.model.settings import Settings
from sitegauge.model.target import Target
from sitegauge.scanning.reuse import Shelf
from sitegauge.scanning.scanner import Scanner


@dataclass(frozen=True, slots=True, kw_only=True)
class DailyScan:
    target: Target
    metrics: tuple[str, ...]
    settings: Settings
    browser: bool
    timeout: float
    trusts_target: bool
    profile: Profile

    def run(self, shelf: Shelf | None = None) -> Report:
        """Loads and measures the page. With a shelf, it measures only what is not found there."""
        return self._scanner(shelf).scan(self.target)

    def failed(self, failure: Failure) -> Report:
        """Returns the report of a scan that could not be carried out."""
        return self._scanner(None).failed(self.target, failure)

    def _scanner(self, shelf: Shelf | None) -> Scanner:
        return Scanner(
            list(map(find_metric, self.metrics)),
            self.settings,
            browser=self.browser,
            timeout=self.timeout,
            trusts_target=self.trusts_target,
            returns_captures=True,
            profile=self.profile,
            shelf=shelf,
        )


RunScan = Callable[[DailyScan], Report]
