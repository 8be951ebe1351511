"""Writes structured logs and CloudWatch metrics through Powertools, and wraps every handler."""

import json
import math
from collections.abc import Callable
from functools import wraps
from typing import Any

from aws_lambda_powertools import Logger, Metrics
from aws_lambda_powertools.metrics import MetricUnit

from sitegauge.capture.deadline import all_ending_within
from sitegauge.model.report import Report
from sitegauge.model.secrets.redaction import mask_parameters
from sitegauge.model.settings import Settings

Handler = Callable[[dict[str, Any], Any], Any]

_SECONDS_TO_STORE_AND_ANSWER = 3.0


def _masked_json(entry: dict[str, Any]) -> str:
    return json.dumps(mask_parameters(entry), separators=(",", ":"), default=lambda other: mask_parameters(str(other)))


# The library's own loggers are children of this one, so they write the same JSON.
logger = Logger(service="sitegauge", json_serializer=_masked_json)
metrics = Metrics(namespace="sitegauge", service="sitegauge")


def lambda_handler(handler: Callable[[dict[str, Any], Any, Settings], Any]) -> Handler:
    """Makes a Lambda handler that reads the settings, passes them on, and publishes the metrics that were counted.

    No load outlasts the time that Lambda has left, so a slow site gives a failure that can be stored and answered.
    Events are never logged, since a URL in one may hold a password.
    """

    @wraps(handler)
    def run(event: dict[str, Any], context: Any) -> Any:
        logger.append_keys(request_id=getattr(context, "aws_request_id", None))
        try:
            settings = Settings.from_environment()
            # With this dimension, one stack's figures neither raise nor clear another's alarms.
            metrics.add_dimension("stack", settings.stack or "none")
            with all_ending_within(seconds_left(context) - _SECONDS_TO_STORE_AND_ANSWER):
                return handler(event, context, settings)
        except Exception as error:
            if (masked := mask_parameters(str(error))) == str(error):
                raise
            raise RuntimeError(f"{type(error).__name__}: {masked}") from None  # Lambda logs what a handler raises
        finally:
            if metrics.metric_set:
                metrics.flush_metrics()
            metrics.clear_metrics()

    return run


def seconds_left(context: Any) -> float:
    """Returns the time until Lambda stops the handler. One that is called from Python may have no context."""
    milliseconds_left = getattr(context, "get_remaining_time_in_millis", None)
    return milliseconds_left() / 1000 if milliseconds_left else math.inf


def count(name: str, amount: int = 1) -> None:
    metrics.add_metric(name, MetricUnit.Count, amount)


def gauge(name: str, level: float) -> None:
    metrics.add_metric(name, MetricUnit.NoUnit, level)


def log_report(report: Report) -> None:
    """Logs a scan's failures, and counts the metrics that it measured and those that failed."""
    failures = {name: failure.to_dict() for name, failure in report.failures.items()}
    measured = [name for name, outcome in report.metrics.items() if outcome.status == "ok"]
    logger.info("Scanned", url=report.url, measured=measured, failures=failures)
    count("MetricsMeasured", len(measured))
    count("MetricsFailed", len(failures))
