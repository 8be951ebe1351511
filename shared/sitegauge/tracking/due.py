"""Says whether a kind of task that does not run every day is due."""

import datetime

from sitegauge.history.task_kinds import TaskKind
from sitegauge.model.profile import HistoryKey
from sitegauge.store.protocol import Store


def is_due(store: Store, site: str, kind: TaskKind, date: str) -> bool:
    """Says whether the site's last success at this kind, before that day, is old enough for another."""
    if kind.every_days == 1:
        return True
    day = datetime.date.fromisoformat(date).toordinal()
    first, last = (datetime.date.fromordinal(max(day - age, 1)).isoformat() for age in (kind.every_days - 1, 1))
    days = store.days.of_site(str(HistoryKey(site, kind.series)), first, last)
    return not any(record.outcome.status == "ok" for each in days for record in each.records.values())
