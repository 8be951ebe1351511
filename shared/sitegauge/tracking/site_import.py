"""Tracks the sites of a list."""

from dataclasses import dataclass, replace
from typing import Any

from sitegauge.model.failure import UsageError
from sitegauge.tracking.site_list import MAX_ROWS, UnusableRow, read_site_list
from sitegauge.tracking.sites import Effect, Sites, count_effects
from sitegauge.tracking.tracked_site import SiteRequest

_MAX_LISTED = 1000


@dataclass(frozen=True, slots=True)
class Imported:
    """Counts what became of the rows of a list."""

    effects: dict[Effect, int]
    repeated: int
    """How many rows name the same site as an earlier row."""
    unusable: list[UnusableRow]

    def to_dict(self) -> dict[str, Any]:
        rows = [{"line": row.line, "problem": row.problem} for row in self.unusable[:_MAX_LISTED]]
        counts = {str(effect): number for effect, number in self.effects.items()}
        return {**counts, "repeated": self.repeated, "unusable": len(self.unusable), "unusable_rows": rows}


def import_sites(
    sites: Sites,
    content: bytes,
    *,
    first: int | None = None,
    browser: bool | None = None,
    lighthouse: bool | None = None,
) -> Imported:
    """Tracks a list's sites once all of it is read. A row's own switch wins over `browser` and `lighthouse`.

    A list may come from anywhere, so unlike a host that the user typed, its hosts must be public or allowed.
    """
    requests: list[SiteRequest] = []
    unusable: list[UnusableRow] = []
    for row in read_site_list(content, to_the_end=first is None or first > MAX_ROWS):
        if isinstance(row, UnusableRow):
            unusable.append(row)
            continue
        if row.browser is None and browser is not None:
            row = replace(row, browser=browser)
        if row.lighthouse is None and lighthouse is not None:
            row = replace(row, lighthouse=lighthouse)
        requests.append(row)
        if len(requests) == first:
            break
    if not requests:
        cause = f" Line {unusable[0].line}: {unusable[0].problem}" if unusable else ""
        raise UsageError(f"The list names no site that can be used.{cause}")
    results = sites.add(requests)
    return Imported(count_effects(results), len(requests) - len(results), unusable)
