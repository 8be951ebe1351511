"""Serves the ledger of a day."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from sitegauge.model import clock
from sitegauge.model.clock import parse_day
from sitegauge.store.opening import open_store
from sitegauge.store.paging import page_of
from sitegauge.tracking.health import ledger_of
from sitegauge.web.answers import json_answer
from sitegauge.web.dependencies import AppSettings, GroupName
from sitegauge.web.paging import After, Limit
from sitegauge.web.schema import answers

router = APIRouter(tags=["Sites"])


@router.get("/api/v1/health", responses=answers())
def health_of_day(
    settings: AppSettings,
    date: Annotated[str | None, Query(description="As YYYY-MM-DD. By default, today in UTC.")] = None,
    group: GroupName = None,
    after: After = "",
    limit: Limit = 100,
) -> Response:
    """Returns the totals of the whole day, and in `sites` a page of those that failed or were never attempted."""
    ledger = ledger_of(open_store(settings), parse_day(date) if date else clock.today(), group=group)
    later = (problem for problem in ledger.problems if problem.site > after)
    problems, cursor = page_of(later, limit, lambda problem: problem.site)
    return json_answer(ledger.totals() | {"sites": [problem.to_dict() for problem in problems], "next": cursor})
