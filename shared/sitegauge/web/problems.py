"""Turns every error into an HTTP answer of the type `application/problem+json`."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from sitegauge.model.failure import ErrorCode, Failure, StoreError, UsageError
from sitegauge.model.secrets.logs import get_logger
from sitegauge.web.answers import json_answer

MEDIA_TYPE = "application/problem+json"
ERRORS = (Failure, UsageError, StoreError, RequestValidationError, HTTPException, Exception)

# All other codes are the site's fault: 502.
_STATUSES = {
    ErrorCode.INVALID_URL: 400,
    ErrorCode.FORBIDDEN_ADDRESS: 403,
    ErrorCode.INTERNAL: 500,
    ErrorCode.BROWSER_UNAVAILABLE: 503,
    ErrorCode.TIMEOUT: 504,
}


def problem(
    status: int, code: str, detail: str, headers: Mapping[str, str] | None = None, *, retryable: bool = False
) -> Response:
    title = HTTPStatus(status).phrase
    body = {"title": title, "status": status, "code": code, "detail": detail, "retryable": retryable}
    return json_answer(body, status, MEDIA_TYPE, headers)


def store_unavailable() -> Response:
    return problem(503, "store_unavailable", "The store cannot be used; the log says why", retryable=True)


def status_of(failure: Failure) -> int:
    return _STATUSES.get(failure.code, 502)


def answer_errors_as_problems(app: FastAPI) -> None:
    for kind in ERRORS:
        app.add_exception_handler(kind, as_problem)


async def as_problem(_: Request, error: Exception) -> Response:
    match error:
        case Failure():
            return problem(status_of(error), error.code, error.message, retryable=error.retryable)
        case UsageError():
            return problem(400, "bad_request", str(error))
        case RequestValidationError():
            faults = error.errors()
            code = ErrorCode.INVALID_URL if faults[0]["loc"][-1] == "url" else "bad_request"
            return problem(400, code, "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in faults))
        case HTTPException():
            status = HTTPStatus(error.status_code)
            return problem(status, status.name.lower(), error.detail, error.headers, retryable=status == 429)
        case StoreError():
            get_logger(__name__).error("%s", error)
            return store_unavailable()
    return problem(500, ErrorCode.INTERNAL, "Something went wrong; the log says what")
