"""Serves the stored days and screenshots of one site."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query, Response

from sitegauge.history.days import History
from sitegauge.history.screenshots import latest_screenshot
from sitegauge.model.clock import parse_day
from sitegauge.model.profile import HistoryKey, profile_for
from sitegauge.model.stored.record import Day
from sitegauge.scanning.concurrency import in_order
from sitegauge.store.paging import page_of
from sitegauge.store.protocol import FIRST_DAY, LAST_DAY
from sitegauge.tracking.sites import Sites
from sitegauge.web.answers import file_answer, json_answer
from sitegauge.web.dependencies import AppSettings
from sitegauge.web.routes.sites import SiteKey
from sitegauge.web.schema import answers

DayParameter = Annotated[str | None, Query(description="A day in UTC, as YYYY-MM-DD.")]
Mobile = Annotated[bool, Query(description="Use the days on which the site was loaded as a phone.")]

_READERS = 16

router = APIRouter(tags=["Sites"])


@router.get("/api/v1/sites/{site:path}/history", responses=answers())
def history_of_site(
    settings: AppSettings,
    key: SiteKey,
    since: DayParameter = None,
    until: DayParameter = None,
    after: Annotated[str | None, Query(description="The `next` of the page before.")] = None,
    limit: Annotated[int, Query(ge=1, le=400, description="The most days that one page holds.")] = 30,
    order: Literal["oldest", "newest"] = "oldest",
    values: Annotated[bool, Query(description="False gives each metric's `summary` in place of its `value`.")] = True,
    mobile: Mobile = False,
) -> Response:
    """Returns a report for each stored day of the site."""
    history, series = History.open(settings), str(HistoryKey(key, profile_for(mobile)))
    first, last = parse_day(since) if since else FIRST_DAY, parse_day(until) if until else LAST_DAY
    if after:
        first, last = (
            (first, min(last, parse_day(after))) if order == "newest" else (max(first, parse_day(after)), last)
        )
    stored = history.store.days.of_site(series, first, last, newest_first=order == "newest")
    days, cursor = page_of((day for day in stored if day.records and day.date != after), limit, lambda day: day.date)
    if not days and not Sites.open(settings).get(key) and not next(history.store.days.of_site(series), None):
        raise HTTPException(404, f"{key} is not tracked, and nothing is stored for it")
    findings = history.findings_since(series, min(day.date for day in days)) if days and values else []
    reports = (
        in_order(lambda day: history.report(day, findings).to_dict(), days, _READERS)
        if values
        else map(_summarized, days)
    )
    return json_answer({"site": key, "days": list(reports), "next": cursor})


@router.get("/api/v1/sites/{site:path}/screenshot", response_class=Response, responses=answers())
def screenshot_of_site(
    settings: AppSettings,
    key: SiteKey,
    date: Annotated[str | None, Query(description="The latest up to this day, as YYYY-MM-DD.")] = None,
    format_: Annotated[Literal["png", "webp"], Query(alias="format", description="`webp` is the thumbnail.")] = "png",
    mobile: Mobile = False,
) -> Response:
    """Returns the site's latest stored screenshot. The header `Sitegauge-Date` names its day."""
    until = parse_day(date) if date else LAST_DAY
    series = str(HistoryKey(key, profile_for(mobile)))
    if not (found := latest_screenshot(History.open(settings).store, series, until, as_thumbnail=format_ == "webp")):
        raise HTTPException(404, f"No screenshot of {key} is stored")
    day, content = found
    return file_answer(content, f"image/{format_}", headers={"Sitegauge-Date": day, "Cache-Control": "no-cache"})


def _summarized(day: Day) -> dict[str, Any]:
    outcomes = {name: record.outcome.to_dict() | {"summary": record.summary} for name, record in day.records.items()}
    return {"date": day.date, "metrics": outcomes}
