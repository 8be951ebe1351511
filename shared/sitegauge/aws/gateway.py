"""Passes API Gateway's events to the FastAPI app."""

import time
from functools import cache
from typing import Any

from sitegauge.aws.oversize import within_lambda_limit
from sitegauge.aws.programs import prepare_programs
from sitegauge.aws.telemetry import Handler, lambda_handler, log_report
from sitegauge.capture.deadline import all_ending_within
from sitegauge.model.settings import Settings

_TEXT_TYPES = ["application/json", "application/problem+json", "image/svg+xml", "text/"]
_GATEWAY_WAITS = 30.0
_SECONDS_TO_ANSWER = 3.0


def http_handler(*routes: str) -> Handler:
    """Returns a handler that serves the named modules of `web.routes`, or all of them if none is named."""

    @lambda_handler
    def http(event: dict[str, Any], context: Any, settings: Settings) -> Any:
        from mangum import Mangum

        prepare_programs()
        # Mangum sees to an event loop only when it is made, and any `asyncio.run` since would have taken that away.
        adapter = Mangum(_app(routes, settings), lifespan="off", text_mime_types=_TEXT_TYPES)
        with all_ending_within(_GATEWAY_WAITS - _seconds_waited(event) - _SECONDS_TO_ANSWER):
            return within_lambda_limit(adapter(event, context), settings)

    return http


def _seconds_waited(event: dict[str, Any]) -> float:
    """Returns how long the gateway has waited. That includes a new sandbox's start, which Lambda's clock leaves out."""
    waited = time.time() - float(event.get("requestContext", {}).get("timeEpoch", 0)) / 1000
    return waited if 0 < waited < _GATEWAY_WAITS else 0.0  # an older event is a sample, for which no gateway waits


@cache
def _app(routes: tuple[str, ...], settings: Settings) -> Any:
    """Builds the app on the first request, since a function's `daily` handler has no use for FastAPI."""
    from sitegauge.web.app import ALL_ROUTES, create_app

    return create_app(settings, routes or ALL_ROUTES, log_report)
