"""Serves Lighthouse, which can outlast the gateway's time limit and so runs as a job."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Response

from sitegauge.model.target import Target
from sitegauge.scanning.lighthouse_job import audit
from sitegauge.scanning.lighthouse_reports import REPORTS_ROUTE, stored_report
from sitegauge.web.answers import file_answer
from sitegauge.web.dependencies import AppSettings
from sitegauge.web.routes.jobs import start_job_or_refuse, still_running_answer
from sitegauge.web.routes.measure import Url
from sitegauge.web.schema import answers

router = APIRouter(tags=["Lighthouse"])


@router.get("/api/v1/metrics/lighthouse", status_code=202, responses=answers())
def start_lighthouse(settings: AppSettings, url: Url) -> Response:
    """Starts Lighthouse and returns the URL `poll`, which answers 202 until it has the report."""
    # Two runs on one machine would lower each other's scores.
    job_id = start_job_or_refuse(audit, {"url": Target.entered(url).url}, settings, at_once=1)
    return still_running_answer(f"/api/v1/jobs/{job_id}")


@router.get(REPORTS_ROUTE + "/{digest}", responses=answers())
def full_lighthouse_report(settings: AppSettings, digest: Annotated[str, Path(pattern="^[0-9a-f]{64}$")]) -> Response:
    if not (report := stored_report(digest, settings)):
        raise HTTPException(404, "There is no such report")
    return file_answer(report, "application/json")
