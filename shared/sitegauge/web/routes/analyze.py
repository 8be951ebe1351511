"""Serves the analysis of a page, and starts the check of its links as a job."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from sitegauge.checking.analyze import analyze, link_states
from sitegauge.web.admission import run_in_turn
from sitegauge.web.answers import json_answer
from sitegauge.web.dependencies import AppSettings
from sitegauge.web.routes.jobs import LINK_DATA_ROUTE, start_job_or_refuse
from sitegauge.web.routes.measure import GATEWAY_TIMEOUT, Url
from sitegauge.web.schema import answers

router = APIRouter(tags=["Analyse"])


@router.get("/api/v1/analyze", responses=answers())
async def analyze_page(
    settings: AppSettings,
    request: Request,
    url: Url,
    deep: Annotated[bool, Query(alias="performDeepAnalysis", description="Also check every link.")] = False,
    ignore_robots: Annotated[
        bool, Query(alias="ignoreRobots", description="Check the links that the site's own robots.txt disallows.")
    ] = False,
) -> Response:
    """Returns the value of the `page` metric after scrolling. A deep analysis adds the poll URL `advancedLinkData`."""
    analysis = await run_in_turn(request, lambda: analyze(url, GATEWAY_TIMEOUT, settings), browser=True)
    report, outcome = analysis.report, analysis.report.metrics["page"]
    request.app.state.observe(report)
    body = {"url": report.url, "final_url": report.final_url, "source": outcome.source, **outcome.value}
    if outcome.incomplete:
        body["incomplete"] = outcome.incomplete
    if deep:
        arguments = analysis.link_job | {"ignore_robots": ignore_robots}
        job_id = await run_in_threadpool(start_job_or_refuse, link_states, arguments, settings)
        body["advancedLinkData"] = str(request.url.replace(path=f"{LINK_DATA_ROUTE}/{job_id}", query=""))
    return json_answer(body)
