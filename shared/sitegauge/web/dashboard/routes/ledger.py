"""Serves the failure ledger of a day."""

from typing import get_args

from fastapi import APIRouter, Response

from sitegauge.exporting.schema import TableName
from sitegauge.model import clock
from sitegauge.model.clock import parse_day
from sitegauge.store.opening import open_store
from sitegauge.tracking.health import ledger_of
from sitegauge.web.dashboard.routes.group_choice import Chosen
from sitegauge.web.dashboard.routes.pages import PageNumber, page, part_of
from sitegauge.web.dependencies import AppSettings

_ROWS = 100

router = APIRouter()


@router.get("/ledger")
def ledger(settings: AppSettings, chosen: Chosen, date: str = "", number: PageNumber = 1) -> Response:
    drawn = ledger_of(open_store(settings), parse_day(date) if date else clock.today(), group=chosen.group)
    failures_first = sorted(drawn.problems, key=lambda problem: not problem.causes)
    return page(
        "ledger.html",
        ledger=drawn,
        part=part_of(failures_first, number, _ROWS),
        today=clock.today(),
        tables=sorted(get_args(TableName)),
        **chosen._asdict(),
    )
