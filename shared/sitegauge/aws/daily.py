"""Turns SNS messages into tasks, and collects them."""

import json
from datetime import UTC, datetime
from typing import Any

from sitegauge.aws.programs import prepare_programs
from sitegauge.aws.telemetry import Handler, count, lambda_handler, log_report, logger
from sitegauge.history.days import History
from sitegauge.history.task_kinds import kind_asked_for
from sitegauge.metrics import find_metric
from sitegauge.model.clock import parse_day
from sitegauge.model.failure import Failure, UsageError
from sitegauge.model.settings import Settings
from sitegauge.model.target import Target
from sitegauge.tracking.collect import LaterDayError, collect
from sitegauge.tracking.tasks import Task, refuse_future


def daily_handler(metric: str | None = None, *, kind: str | None = None) -> Handler:
    """Makes a Lambda handler that collects this one metric or kind of task, or else what a message asks for."""

    @lambda_handler
    def daily(event: dict[str, Any], _: Any, settings: Settings) -> dict[str, int]:
        tally = {"collected": 0, "unchanged": 0, "malformed": 0}
        errors = []
        for record in event.get("Records") or [None]:
            try:
                tally[_handle(record, metric, kind, settings)] += 1
            except Exception as error:
                logger.exception("A message could not be handled")
                errors.append(error)
        # Only now, so that one record spoils no other. Lambda then retries, and what is stored already is skipped.
        if errors:
            raise errors[0]
        return tally

    return daily


def _handle(record: Any, own_metric: str | None, own_kind: str | None, settings: Settings) -> str:
    """Collects what one message asks for, and returns the name of the tally that it counts towards."""
    try:
        task = _read_task(record, own_metric)
        refuse_future(task.date)
    except (UsageError, Failure) as fault:
        logger.warning("Malformed message", cause=str(fault))
        count("MalformedMessages")
        return "malformed"
    if own_metric and task.only_metric != own_metric:
        return "unchanged"
    # A task without metrics takes longer than any function but its own may run.
    if own_kind != (None if task.metrics() else task.kind.name):
        return "unchanged"
    if task.browser and task.metrics():
        prepare_programs()
    try:
        report = collect(History.open(settings), task)
    except LaterDayError as cause:
        logger.warning("Left alone", host=task.target.host, cause=str(cause))
        return "unchanged"
    if report is None:
        return "unchanged"
    log_report(report)
    return "collected"


def _read_task(record: Any, own_metric: str | None) -> Task:
    try:
        notification = record["Sns"]
        message = json.loads(notification["Message"])
    except (KeyError, TypeError, ValueError, RecursionError):
        raise UsageError("The record holds no SNS message in JSON") from None
    if not isinstance(message, dict) or not isinstance(message.get("domain"), str):
        raise UsageError('The message must be an object whose "domain" is a string')
    if not isinstance(browser := message.get("browser", True), bool):
        raise UsageError('"browser" must be true or false')
    date = _day_sent(notification) if message.get("date") is None else parse_day(message["date"])
    metric = own_metric if message.get("metric") is None else find_metric(str(message["metric"])).name
    kind = kind_asked_for(message.get("task"), message.get("profile", "desktop"), metric)
    return Task(Target.parse(message["domain"]), date, kind, browser=browser, only_metric=metric)


def _day_sent(notification: dict[str, Any]) -> str:
    """Returns the day on which the message was sent, to which a retry after midnight still belongs."""
    try:
        return datetime.fromisoformat(notification["Timestamp"]).astimezone(UTC).date().isoformat()
    except (KeyError, TypeError, ValueError):
        raise UsageError('The message has neither a "date" nor a valid timestamp') from None
