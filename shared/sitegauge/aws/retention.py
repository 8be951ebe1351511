"""Handles the scheduled event that keeps the table's expiry times in step with the retention setting."""

from typing import Any

from sitegauge.aws.telemetry import lambda_handler, logger
from sitegauge.model.settings import Settings
from sitegauge.tracking.expiry import follow_retention


@lambda_handler
def retention_handler(_event: dict[str, Any], _: Any, settings: Settings) -> dict[str, Any]:

    result = follow_retention(settings)
    logger.info("Retention", retention=result)
    return result
