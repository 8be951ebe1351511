"""Passes API Gateway's events to the FastAPI app."""

from functools import cache
from typing import Any

from sitegauge.aws.oversize import within_lambda_limit
from sitegauge.aws.programs import prepare_programs
from sitegauge.aws.telemetry import Handler, lambda_handler, log_report
from sitegauge.model.settings import Settings

_TEXT_TYPES = ["application/json", "application/problem+json", "image/svg+xml", "text/"]


def http_handler(*routes: str) -> Handler:
    """Returns a handler that serves the named modules of `web.routes`, or all of them if none is named."""

    @lambda_handler
    def http(event: dict[str, Any], context: Any, settings: Settings) -> Any:
        from mangum import Mangum

        prepare_programs()
        # Mangum sees to an event loop only when it is made, and any `asyncio.run` since would have taken that away.
        adapter = Mangum(_app(routes, settings), lifespan="off", text_mime_types=_TEXT_TYPES)
        return within_lambda_limit(adapter(event, context), settings)

    return http


@cache
def _app(routes: tuple[str, ...], settings: Settings) -> Any:
    """Builds the app on the first request, since a function's `daily` handler has no use for FastAPI."""
    from sitegauge.web.app import ALL_ROUTES, create_app

    return create_app(settings, routes or ALL_ROUTES, log_report)
