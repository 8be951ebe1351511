"""Serves the URL box: a report at once, and the state of the page's links when it is known."""

from fastapi import APIRouter, HTTPException, Request, Response
from starlette.concurrency import run_in_threadpool

from sitegauge.checking.analyze import link_job_of, link_states_after_scrolling
from sitegauge.metrics import select_metrics
from sitegauge.model.failure import ErrorCode, Failure, StoreError
from sitegauge.model.settings import Settings
from sitegauge.page.page import Page
from sitegauge.reports.layout import lay_out
from sitegauge.scanning.scanner import Scanner
from sitegauge.web.admission import run_in_turn
from sitegauge.web.dashboard.routes.pages import Form, page
from sitegauge.web.dependencies import AppSettings
from sitegauge.web.jobs import Job, read_job
from sitegauge.web.problems import status_of
from sitegauge.web.routes.jobs import start_job_or_refuse

router = APIRouter()


@router.get("/scan")
def url_box() -> Response:
    return page("scan.html", shown=None, with_links=False, ignore_robots=False)


@router.post("/scan")
async def scan_page(settings: AppSettings, request: Request, form: Form) -> Response:
    """This load does not scroll, which would spoil the screenshot and the vitals. The link check's own load does."""
    scanner = Scanner(select_metrics(), settings)
    report, loaded = await run_in_turn(request, lambda: scanner.scan_with_page(form.get("url", "")), browser=True)
    shown, with_links = lay_out(report), "links" in form
    job_id, job = None, None
    if with_links and loaded and report.metrics["page"].status == "ok":
        job_id, job = await run_in_threadpool(_check_links, loaded, form, settings)
    status = 200 if shown.sections else status_of(report.failures["page"])
    ticked = {"with_links": with_links, "ignore_robots": "ignore_robots" in form}
    return page("scan.html", status, shown=shown, job_id=job_id, job=job, **ticked)


@router.get("/links/{job_id}")
def link_check(settings: AppSettings, job_id: str) -> Response:
    """Shows the result of a link check. The page's script fetches it here, and without script a link leads here."""
    job = read_job(job_id, settings)
    if job is None or (job.result is not None and "links" not in job.result):
        raise HTTPException(404, "There is no such link check, or it has expired")
    return page("links.html", job_id=job_id, job=job)


def _check_links(loaded: Page, form: Form, settings: Settings) -> tuple[str | None, Job]:
    """Starts the link check. If it cannot start, the job holds the failure and the report is still shown."""
    try:
        arguments = link_job_of(loaded, form["url"], settings)
        arguments |= {"ignore_robots": "ignore_robots" in form, "robots_option": "“Ignore robots.txt”"}
        return start_job_or_refuse(link_states_after_scrolling, arguments, settings, at_once=2), Job()
    except (HTTPException, StoreError) as error:
        cause = error.detail if isinstance(error, HTTPException) else str(error)
        return None, Job(failure=Failure(ErrorCode.INTERNAL, f"The link check could not start. {cause}"))
