"""Answers with a table as a CSV file to download."""

from collections.abc import Iterable
from typing import Annotated, Literal

from fastapi import Query, Response

from sitegauge.reports.tables import Table
from sitegauge.web.answers import file_answer

Format = Annotated[Literal["json", "csv"], Query(alias="format", description="`csv` is whole, and has no pages.")]


def csv_answer(table: Table, name: str) -> Response:
    return csv_file(table.csv_lines(), name)


def csv_file(lines: Iterable[str], name: str) -> Response:
    disposition = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return file_answer("".join(lines), "text/csv", headers=disposition)
