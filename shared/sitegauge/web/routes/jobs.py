"""Serves the state of a job to the client that polls for it."""

from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response

from sitegauge.model.settings import Settings
from sitegauge.web.answers import json_answer
from sitegauge.web.dependencies import AppSettings
from sitegauge.web.jobs import BusyError, Work, read_job, start_job
from sitegauge.web.schema import answers

LINK_DATA_ROUTE = "/api/v1/advancedLinkData"

_ANSWERS = answers() | {202: {"description": "Still running"}}

router = APIRouter(tags=["Jobs"])


@router.get(LINK_DATA_ROUTE + "/{job_id}", name="poll_link_check", responses=_ANSWERS)
@router.get("/api/v1/jobs/{job_id}", responses=_ANSWERS)
def poll_job(settings: AppSettings, request: Request, job_id: str) -> Response:
    job = read_job(job_id, settings)
    if job is None:
        raise HTTPException(404, "There is no such job, or it has expired")
    if job.failure:
        raise job.failure
    return still_running_answer(request.url.path) if job.result is None else json_answer(job.result)


def start_job_or_refuse(work: Work, arguments: dict[str, Any], settings: Settings, at_once: int = 4) -> str:
    """Starts a job and returns its id, or answers 429 if too many are waiting."""
    try:
        return start_job(work, arguments, settings, at_once)
    except BusyError:
        raise HTTPException(429, "Too many jobs are waiting", {"Retry-After": "30"}) from None


def still_running_answer(poll: str) -> Response:
    """Returns the answer 202, which tells the client where to poll."""
    return json_answer({"status": "running", "poll": poll}, 202, headers={"Location": poll, "Retry-After": "3"})
