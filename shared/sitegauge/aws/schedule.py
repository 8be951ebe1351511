"""Handles the scheduled events that begin and close a day on AWS."""

from typing import Any

from sitegauge.aws.telemetry import count, gauge, lambda_handler, logger
from sitegauge.model import clock
from sitegauge.model.clock import parse_day
from sitegauge.model.failure import StoreError, UsageError
from sitegauge.model.settings import Settings
from sitegauge.store.opening import open_store
from sitegauge.tracking.closing import close_day
from sitegauge.tracking.fan_out import fan_out
from sitegauge.tracking.health import ledger_of


@lambda_handler
def fan_out_handler(event: dict[str, Any], _: Any, settings: Settings) -> dict[str, Any]:
    date = _day_of(event)
    if not isinstance(catch_up := event.get("catch_up", False), bool):
        raise UsageError('"catch_up" must be true or false')
    if settings.advisories != "off":
        _refresh_advisories(settings)
    result = fan_out(date, settings, catch_up=catch_up)
    logger.info("Published", date=date, catch_up=catch_up, **result)  # type: ignore[arg-type]
    count("MessagesPublished", result["published"])
    return {"date": date, **result}


@lambda_handler
def health_handler(event: dict[str, Any], _: Any, settings: Settings) -> dict[str, Any]:
    """Reports the day's ledger to CloudWatch, and closes the day."""
    store = open_store(settings)
    ledger = ledger_of(store, _day_of(event))
    totals = ledger.totals()
    logger.info("Ledger", ledger=totals)
    count("SitesExpected", ledger.expected)
    count("SitesCollected", ledger.collected)
    count("SitesFailed", ledger.failed)
    count("SitesNeverAttempted", ledger.never_attempted)
    gauge("FailureShare", ledger.failure_share)
    # This comes last, so that the figures are out even if it raises and Lambda tries again.
    close_day(store, ledger, settings, say=logger.info)
    return totals


def _refresh_advisories(settings: Settings) -> None:
    """The sites are collected whether or not this succeeds."""
    from sitegauge.scanning.advisories.update import refresh_advisories  # It loads libcurl, which Health does not need.

    try:
        updates = [(update.summary, bool(update.error or update.problems)) for update in refresh_advisories(settings)]
    except StoreError as error:
        updates = [(str(error), True)]
    for summary, has_failed in updates:
        (logger.warning if has_failed else logger.info)("Advisories", summary=summary)
        count("AdvisoryUpdatesFailed", int(has_failed))


def _day_of(event: dict[str, Any]) -> str:
    """Returns the event's day. A schedule's `time` is in UTC, and stays the same in a retry after midnight."""
    if not isinstance(event, dict):
        raise UsageError("The event must be a JSON object")
    if "date" in event:
        return parse_day(event["date"])
    return parse_day(str(event["time"])[:10]) if "time" in event else clock.today()
