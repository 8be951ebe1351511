"""Gathers the findings of all sites by their cause, so that one cause on many sites is one line."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sitegauge.history.findings.causes import cause_of, shared_wording
from sitegauge.history.findings.stored import StoredFinding
from sitegauge.history.state import SiteState
from sitegauge.model import clock
from sitegauge.reports.findings import listed_findings
from sitegauge.store.protocol import Store
from sitegauge.web.dashboard.rendering import days_after

FINDINGS_READ = 1000
"""A page reads no more findings than these, which are enough to tell one cause on every site of a large list."""


class Cause(NamedTuple):
    """Findings that say the same, on one site or on many."""

    message: str
    findings: Sequence[StoredFinding]

    @property
    def since(self) -> str:
        return min(stored.since for stored in self.findings)


class Attention(NamedTuple):
    """What the dashboard opens with."""

    causes: Sequence[Cause]
    has_more: bool
    not_current: int
    """How many tracked sites could not be judged lately. For them, having no finding is no good news."""


def attention_of(store: Store, states: Sequence[SiteState], group: str | None) -> Attention:
    found = listed_findings(store, None, group=group).page(limit=FINDINGS_READ)
    yesterday = days_after(clock.today(), -1)
    not_current = sum(state.tracked and not state.outage and (state.date or "") < yesterday for state in states)
    return Attention(causes_of(found.items), bool(found.next), not_current)


def causes_of(findings: Iterable[StoredFinding]) -> list[Cause]:
    """Keeps the order of the findings. Those of another severity or state are never gathered."""
    alike: dict[tuple[object, ...], list[StoredFinding]] = {}
    for stored in findings:
        alike.setdefault((cause_of(stored), stored.finding.severity, stored.until, stored.dismissed), []).append(stored)
    return [Cause(_message(each), each) for each in alike.values()]


def _message(findings: Sequence[StoredFinding]) -> str:
    if len({(each.site, each.finding.key) for each in findings}) == 1:
        return findings[0].finding.message
    wording = shared_wording(findings)
    return wording[:1].upper() + wording[1:]
