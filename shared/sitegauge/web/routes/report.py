"""Serves the monthly report."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from sitegauge.reports.monthly.report import monthly_report
from sitegauge.store.opening import open_store
from sitegauge.web.answers import file_answer
from sitegauge.web.dependencies import AppSettings
from sitegauge.web.schema import answers

# The file's own policy narrows the styles to its one sheet. A sandbox that allows no dialogs cannot be printed.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'; sandbox allow-modals"

router = APIRouter(tags=["History"])


@router.get("/api/v1/report", response_class=Response, responses=answers() | {200: {"content": {"text/html": {}}}})
def report_of_month(
    settings: AppSettings,
    month: Annotated[str, Query(description="As YYYY-MM.")],
    site: Annotated[str | None, Query(description="The site's key or URL.")] = None,
    group: Annotated[str | None, Query(description="The group's name.")] = None,
    download: Annotated[bool, Query(description="Whether a browser is to save the file, and not show it.")] = False,
) -> Response:
    """Answers with a month of a site, of a group or of all tracked sites, as one HTML file for a client."""
    report = monthly_report(open_store(settings), month, site, group)
    headers = {
        "Content-Security-Policy": _POLICY,
        "Content-Disposition": f'{"attachment" if download else "inline"}; filename="{report.file_name}"',
        "Cache-Control": "private, no-cache",
    }
    return file_answer(report.html, "text/html", headers=headers)
