"""Serves what changed, on one site or on all."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from sitegauge.history.changes import Feed, checked_feed
from sitegauge.reports.tables import changes_table
from sitegauge.store.opening import open_store
from sitegauge.tracking.overview import site_state
from sitegauge.tracking.sites import Sites
from sitegauge.web.answers import json_answer
from sitegauge.web.dependencies import AppSettings, GroupName
from sitegauge.web.exports import Format, csv_answer
from sitegauge.web.paging import After, Limit
from sitegauge.web.routes.site_days import DayParameter
from sitegauge.web.routes.sites import SiteKey
from sitegauge.web.schema import answers

MetricName = Annotated[str | None, Query(description="Only this metric's.")]

router = APIRouter(tags=["History"])


@router.get("/api/v1/changes", responses=answers())
def changes_of_all_sites(
    settings: AppSettings,
    group: GroupName = None,
    metric: MetricName = None,
    since: DayParameter = None,
    until: DayParameter = None,
    after: After = "",
    limit: Limit = 100,
    format_: Format = "json",
) -> Response:
    """Lists the changes of all sites, the newest day first, and within a day by site."""
    store = open_store(settings)
    return _answer(
        checked_feed(store, None, metric, since, until, Sites(store.entries).keys_in(group)), after, limit, format_
    )


@router.get("/api/v1/sites/{site:path}/changes", responses=answers())
def changes_of_site(
    settings: AppSettings,
    key: SiteKey,
    metric: MetricName = None,
    since: DayParameter = None,
    until: DayParameter = None,
    after: After = "",
    limit: Limit = 100,
    format_: Format = "json",
) -> Response:
    """Lists the changes of one site, the newest first."""
    if site_state(store := open_store(settings), key) is None:
        raise HTTPException(404, f"{key} is not tracked, and nothing is stored for it")
    return _answer(checked_feed(store, key, metric, since, until), after, limit, format_)


def _answer(feed: Feed, after: str, limit: int, format_: str) -> Response:
    if format_ == "csv":
        return csv_answer(changes_table(feed), "changes")
    page = feed.page(after, limit)
    return json_answer({"changes": [change.to_dict() for change in page.items], "next": page.next})
