"""A scheduled event into the upkeep of the table's expiries."""

from typing import Any

from sitegauge.aws.telemetry import logger, observed
from sitegauge.model.settings import Settings
from sitegauge.tracking.expiry import follow_retention


@observed
def retention_handler(_event: dict[str, Any], _: Any, settings: Settings) -> dict[str, Any]:

    result = follow_retention(settings)
    logger.info("Retention", retention=result)
    return result
