"""Serves one table of the export, for one day."""

from fastapi import APIRouter, Response

from sitegauge.exporting.schema import TableName
from sitegauge.history.days import History
from sitegauge.model import clock
from sitegauge.model.clock import parse_day
from sitegauge.web.dependencies import AppSettings, GroupName
from sitegauge.web.exports import csv_file
from sitegauge.web.routes.site_days import DayParameter
from sitegauge.web.schema import answers

router = APIRouter(tags=["History"])


@router.get("/api/v1/export/{table}", responses=answers(), response_class=Response)
def table_of_day(
    settings: AppSettings, table: TableName, date: DayParameter = None, group: GroupName = None
) -> Response:
    """Returns a day's table as the CSV that `sitegauge export` writes. By default the day is today, in UTC."""
    from sitegauge.exporting.export import table_as_csv

    date = parse_day(date) if date else clock.today()
    return csv_file(table_as_csv(History.open(settings), table, date, group), f"{table}-{date}")
