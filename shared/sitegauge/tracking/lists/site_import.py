"""Tracks the sites of a list."""

from dataclasses import dataclass, replace
from typing import Any

from sitegauge.model.failure import UsageError
from sitegauge.model.text import counted
from sitegauge.tracking.groups import parse_group
from sitegauge.tracking.lists import own_columns
from sitegauge.tracking.lists.site_list import MAX_ROWS, UnusableRow, read_site_list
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
    notes: list[str]
    """What the user should know about the columns."""

    def to_dict(self) -> dict[str, Any]:
        rows = [{"line": row.line, "problem": row.problem} for row in self.unusable[:_MAX_LISTED]]
        notes = {"notes": self.notes} if self.notes else {}
        counts = {str(effect): number for effect, number in self.effects.items()}
        return {**counts, "repeated": self.repeated, "unusable": len(self.unusable), "unusable_rows": rows, **notes}


def import_sites(
    sites: Sites,
    content: bytes,
    *,
    first: int | None = None,
    group: str | None = None,
    **switches: bool | None,
) -> Imported:
    """Tracks a list's sites once all of it is read. A row's own setting wins over `group` and the switches.

    A list may come from anywhere, so unlike a host that the user typed, its hosts must be public or allowed.
    """
    requests: list[SiteRequest] = []
    unusable: list[UnusableRow] = []
    notes: list[str] = []
    defaults: dict[str, Any] = {"group": group and parse_group(group), **switches}
    defaults = {name: setting for name, setting in defaults.items() if setting is not None}
    for row in read_site_list(content, to_the_end=first is None or first > MAX_ROWS, note=notes.append):
        if isinstance(row, UnusableRow):
            unusable.append(row)
            continue
        missing = {name: setting for name, setting in defaults.items() if getattr(row, name) is None}
        requests.append(replace(row, **missing) if missing else row)
        if len(requests) == first:
            break
    if not requests:
        cause = f" Line {unusable[0].line}: {unusable[0].problem}" if unusable else ""
        raise UsageError(f"The list names no site that can be used.{cause}")
    if cut := [request.key for request in requests if request.columns and not own_columns.fits(request.columns)]:
        notes.append(
            f"The list's own columns were cut for {counted(len(cut), 'site')}, first {cut[0]}. {own_columns.LIMITS}"
        )
    results = sites.add(requests)
    return Imported(count_effects(results), len(requests) - len(results), unusable, notes)
