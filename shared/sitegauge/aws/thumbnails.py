"""Makes thumbnails of screenshots, for an S3 event or for a request to backfill the old ones."""

from dataclasses import asdict
from typing import Any
from urllib.parse import unquote_plus

from sitegauge.aws.telemetry import count, lambda_handler, logger, seconds_left
from sitegauge.history.screenshots import Converted, backfill, write_thumbnails
from sitegauge.model.failure import UsageError
from sitegauge.model.settings import Settings
from sitegauge.model.stored.blob_names import SCREENSHOTS
from sitegauge.store.opening import open_store

_BACKFILL = {"prefix": SCREENSHOTS, "after": "", "limit": 10_000}
_RESERVE_SECONDS = 20


@lambda_handler
def thumbnails_handler(event: dict[str, Any], context: Any, settings: Settings) -> dict[str, Any]:
    """Logs and counts an image that cannot be converted, since raising would only make Lambda try it again."""
    if "Records" in event:
        tally = Converted()
        names = [unquote_plus(record["s3"]["object"]["key"]) for record in event["Records"]]
        write_thumbnails(open_store(settings).blobs, names, tally)
    else:
        request = _backfill_request(event)
        tally = backfill(
            open_store(settings).blobs, **request, has_time=lambda: seconds_left(context) > _RESERVE_SECONDS
        )
    for name, cause in tally.failed.items():
        logger.warning("An image cannot be converted", key=name, cause=cause)
    count("ImagesConverted", tally.converted)
    count("ImagesFailed", len(tally.failed))
    return asdict(tally)


def _backfill_request(event: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in event.items() if value is not None}
    if any(type(value) is not type(_BACKFILL.get(name)) for name, value in given.items()):
        raise UsageError('A backfill takes "prefix" and "after", which are text, and "limit", a whole number')
    return _BACKFILL | given
