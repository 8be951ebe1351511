"""Offers the monthly reports."""

from fastapi import APIRouter, Response

from sitegauge.model import clock
from sitegauge.model.target import Target
from sitegauge.reports.monthly.month import Month
from sitegauge.reports.monthly.report import MAX_SITES
from sitegauge.tracking.sites import Sites
from sitegauge.web.dashboard.routes.group_choice import Chosen
from sitegauge.web.dashboard.routes.pages import page
from sitegauge.web.dependencies import AppSettings
from sitegauge.web.routes.report import report_of_month

_MONTHS_OFFERED = 24

router = APIRouter()
router.get("/reports/monthly")(report_of_month)  # here its errors are pages


@router.get("/reports")
def reports_page(settings: AppSettings, choice: Chosen, site: str = "") -> Response:
    sites = Sites.open(settings)
    months = [Month(clock.today()[:7], clock.today())]
    while len(months) < _MONTHS_OFFERED:
        months.append(months[-1].previous)
    key, tracked_last_month = site and Target.parse(site).key, sites.tracked_on(months[1].last)
    has_last_month = key in tracked_last_month if key else bool(tracked_last_month)
    return page(
        "reports.html",
        site=key,
        **choice._asdict(),
        total=sum(1 for _ in sites.all()),
        most=MAX_SITES,
        months=months,
        chosen=months[1] if has_last_month else months[0],
    )
