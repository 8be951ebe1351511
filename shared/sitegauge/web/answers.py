"""Builds HTTP answers in which a site's text cannot become active content."""

import json
from collections.abc import Mapping

from starlette.responses import Response

_INERT = {"X-Content-Type-Options": "nosniff", "Content-Security-Policy": "default-src 'none'; sandbox"}


def file_answer(
    content: bytes | str, media_type: str, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    return Response(content, status, {**_INERT, **(headers or {})}, media_type)


def json_answer(
    data: object, status: int = 200, media_type: str = "application/json", headers: Mapping[str, str] | None = None
) -> Response:
    """Answers with data that is plain JSON already, which skips FastAPI's slow walk over it."""
    return file_answer(json.dumps(data, separators=(",", ":")), media_type, status, headers)
