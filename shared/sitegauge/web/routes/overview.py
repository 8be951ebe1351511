"""Serves the views that compare all sites."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from sitegauge.metrics import key_numbers
from sitegauge.model.clock import parse_day
from sitegauge.reports import tables
from sitegauge.store.opening import open_store
from sitegauge.store.paging import page_of
from sitegauge.tracking import overview
from sitegauge.web.answers import json_answer
from sitegauge.web.dependencies import AppSettings, GroupName
from sitegauge.web.exports import Format, csv_answer
from sitegauge.web.paging import After, Limit
from sitegauge.web.routes.site_days import DayParameter
from sitegauge.web.schema import answers

Name = Annotated[str | None, Query(max_length=200, description="Only this technology, in any letter case.")]
Search = Annotated[str, Query(max_length=200, description="Words and versions, such as `jquery 1.x` or `>=2 <3.5`.")]
By = Annotated[str | None, Query(description=f"Sorts by one of: {', '.join(key.name for key in key_numbers())}.")]

router = APIRouter(prefix="/api/v1/overview", tags=["History"])


@router.get("/sites", responses=answers())
def latest_states(
    settings: AppSettings, after: After = "", limit: Limit = 100, group: GroupName = None, format_: Format = "json"
) -> Response:
    """Lists each site's latest state, in the order of their names."""
    states = overview.site_states(open_store(settings), group)
    if format_ == "csv":
        return csv_answer(tables.states_table(states), "sites")
    page, cursor = page_of((state for state in states if state.site > after), limit, lambda state: state.site)
    return json_answer({"sites": [state.to_dict() for state in page], "next": cursor})


@router.get("/technologies", responses=answers())
def technologies_in_use(
    settings: AppSettings, name: Name = None, q: Search = "", group: GroupName = None, format_: Format = "json"
) -> Response:
    """Lists which sites use which technology and version, the most used first."""
    usages = overview.technology_usage(open_store(settings), name, q, group)
    if format_ == "csv":
        return csv_answer(tables.usage_table(usages), "technologies")
    return json_answer({"technologies": [usage.to_dict() for usage in usages]})


@router.get("/moves", responses=answers())
def technology_moves(
    settings: AppSettings,
    name: Name = None,
    since: DayParameter = None,
    after: After = "",
    limit: Limit = 100,
    group: GroupName = None,
    format_: Format = "json",
) -> Response:
    """Lists which sites adopted, dropped or updated a technology, the newest first."""
    since = since and parse_day(since)
    if format_ == "csv":
        moves = overview.all_technology_moves(open_store(settings), name, since, group)
        return csv_answer(tables.moves_table(moves), "moves")
    page = overview.technology_moves(open_store(settings), name, since, after, limit, group)
    return json_answer({"moves": [move.to_dict() for move in page.items], "next": page.next})


@router.get("/ranks", responses=answers())
def ranks(settings: AppSettings, by: By = None, group: GroupName = None, format_: Format = "json") -> Response:
    """Lists each site's key numbers and its rank on each. `ranked` counts the sites that have a rank on each."""
    ranking = overview.ranking(open_store(settings), by, group)
    if format_ == "csv":
        return csv_answer(tables.ranking_table(ranking), "ranks")
    return json_answer(
        {"by": ranking.by, "ranked": ranking.ranked, "sites": [each.to_dict() for each in ranking.standings]}
    )
