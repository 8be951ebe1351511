"""Puts an answer that is too large for Lambda into the bucket, and redirects the caller there."""

import json
import secrets
from base64 import b64decode
from typing import Any

from sitegauge.aws.telemetry import logger
from sitegauge.model.failure import StoreError
from sitegauge.model.settings import Settings

Answer = dict[str, Any]

_MAX_PAYLOAD_BYTES = 6 * 1024 * 1024 - 1024  # of the whole answer as JSON, after base64
_LINK_SECONDS = 900


def within_lambda_limit(answer: Answer, settings: Settings) -> Answer:
    """Returns the answer itself if Lambda can send it, and otherwise a redirect to a stored copy."""
    if len(json.dumps(answer)) <= _MAX_PAYLOAD_BYTES:
        return answer
    from sitegauge.web.answers import json_answer
    from sitegauge.web.problems import store_unavailable

    content = b64decode(answer["body"]) if answer["isBase64Encoded"] else answer["body"].encode()
    try:
        url = _link_to(content, answer["headers"]["content-type"], settings.bucket)
        link = {"url": url, "bytes": len(content), "expires_in": _LINK_SECONDS}
        small = json_answer(link, 303, headers={"Location": url, "Cache-Control": "no-store"})
    except StoreError as error:
        logger.error("An answer is too large for Lambda, and cannot be kept", cause=str(error))
        small = store_unavailable()
    body = bytes(small.body).decode()
    return {"statusCode": small.status_code, "headers": dict(small.headers), "body": body, "isBase64Encoded": False}


def _link_to(content: bytes, media_type: str, bucket: str | None) -> str:
    """Stores the content in the bucket, and returns a link to it that soon expires."""
    from sitegauge.store.cloud.bucket import BucketBlobs

    if not bucket:
        raise StoreError("SITEGAUGE_BUCKET is not set")
    blobs, name = BucketBlobs(bucket), f"results/{secrets.token_hex(16)}"
    blobs.put({name: content})
    return blobs.link(name, media_type, _LINK_SECONDS)
