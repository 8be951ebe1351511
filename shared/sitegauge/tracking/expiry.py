"""On AWS, gives what is stored already the expiry that a new retention setting asks for.

DynamoDB reads the expiry from each item, so each must be rewritten. The bucket's rules cover old blobs by themselves.
"""

import time

from sitegauge.history.changes import CHANGES
from sitegauge.history.comparison.stored_memory import MEMORIES
from sitegauge.history.due import SUCCESSES
from sitegauge.history.findings.lists import FINDINGS
from sitegauge.history.state import STATES
from sitegauge.model.failure import UsageError
from sitegauge.model.settings import Settings
from sitegauge.store.cloud import CloudStore
from sitegauge.store.cloud.retention import BLOB_MARGIN_DAYS, EntryDates
from sitegauge.store.opening import open_store
from sitegauge.store.protocol import Entry
from sitegauge.tracking.messages.told import TOLD

_WORK_SECONDS = 240  # of the five minutes between two runs
# A writer remembers the setting for a minute, and may then be held up by throttling.
_SETTLING_SECONDS = 600


def follow_retention(settings: Settings) -> dict[str, int | bool]:
    """Rewrites the table's expiries after the setting has changed, going on where the last run stopped."""
    if not isinstance(store := open_store(settings), CloudStore):
        raise UsageError("Only items on AWS have an expiry. On this machine, `sitegauge prune` removes old days")
    days, started, rewritten = settings.retention_days, time.time(), 0
    setting = dict(store.retention.setting() or {})
    if setting.get("days") != days:
        setting = {"days": days, "changed_at": int(started), "after": None, "done": False}
    if setting.get("blob_margin_days") != BLOB_MARGIN_DAYS:
        setting["blob_margin_days"] = BLOB_MARGIN_DAYS
        store.retention.store(setting)
    while not setting["done"]:
        if setting["after"] is None:
            setting["walked_from"] = int(time.time())
            store.retention.store(setting)
        count, setting["after"] = store.retention.renew_page(setting["after"], _DATES)
        rewritten += count
        # An early walk may have passed an item that a writer then gave the old expiry, so another one follows.
        is_settled = setting["walked_from"] - setting["changed_at"] >= _SETTLING_SECONDS
        setting["done"] = setting["after"] is None and is_settled
        store.retention.store(setting)
        if setting["after"] is None or time.time() - started > _WORK_SECONDS:
            break
    return {"retention_days": days, "rewritten": rewritten, "done": setting["done"]}


def _newest_date(_: str, state: Entry) -> str | None:
    return max((field["date"] for field in state.values() if isinstance(field, dict)), default=None)


_DATES: EntryDates = {
    CHANGES: lambda _, change: change["date"],
    FINDINGS: lambda _, finding: finding["until"],  # one that lasts has no day, and never expires
    MEMORIES: lambda _, memory: memory["date"] if memory["is_first_of_month"] else None,  # the others last a week
    STATES: _newest_date,
    SUCCESSES: lambda _, success: success["date"],
    TOLD: lambda key, told: key.partition("/")[0] if "items" in told else None,
}
