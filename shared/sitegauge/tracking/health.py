"""Draws up a day's ledger from the store."""

from collections.abc import Iterable, Set
from itertools import chain

from sitegauge.history.due import due_on
from sitegauge.history.task_kinds import SCAN
from sitegauge.model.profile import HistoryKey
from sitegauge.model.stored.formats import require_known_format
from sitegauge.model.stored.record import Day
from sitegauge.store.protocol import Store
from sitegauge.tracking.ledger import Ledger, draw_up
from sitegauge.tracking.sites import Sites

_SWEEP = "sweep"
_FORMAT = 1


def ledger_of(store: Store, date: str, just_written: Set[str] = frozenset(), group: str | None = None) -> Ledger:
    """Reads a day's ledger. DynamoDB's index by date lags, so the sites `just_written` are read directly."""
    if sweep := store.entries.get(_SWEEP, date):
        require_known_format(sweep["format"], _FORMAT)
    metrics = sweep["metrics"] if sweep else _scan_metrics()
    indexed = (day for day in store.days.on_date(date) if day.site not in just_written)
    direct = (Day(site, date, store.days.read(site, date)) for site in just_written)
    days: Iterable[Day] = chain(indexed, direct)
    sites = Sites(store.entries)
    tracked = sites.tracked_on(date)
    if members := sites.keys_in(group):
        tracked = {key: site for key, site in tracked.items() if key in members}
        days = (day for day in days if HistoryKey.parse(day.site).site in members)
    return draw_up(date, tracked, days, metrics, due_on(store, date))


def note_sweep(store: Store, date: str) -> None:
    """Keeps what the sweep measures, so that a later release's new metric is not missed on earlier days."""
    store.entries.put(_SWEEP, {date: {"format": _FORMAT, "metrics": _scan_metrics()}})


def days_swept(store: Store, since: str) -> list[str]:
    """Returns the days from `since` onward on which a sweep or a fan-out ran."""
    # An entry's key is its day, and every day of a month sorts after the month itself.
    return [date for date, _ in store.entries.of_kind(_SWEEP, after=since[:7]) if date >= since]


def _scan_metrics() -> list[str]:
    return [metric.name for metric in SCAN.metrics()]
