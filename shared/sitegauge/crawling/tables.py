"""Reads the CSV file of the pages that a crawl starts from, and writes its results as CSV."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sitegauge.crawling.state import RequestCounts
from sitegauge.files.csv_writer import csv_lines
from sitegauge.files.spreadsheet import Header, Row, Spreadsheet, parse_switch
from sitegauge.files.user_files import about, write_file
from sitegauge.model.failure import Failure, UsageError
from sitegauge.model.target import Target
from sitegauge.page.urls import origin_of

_COLUMNS = {"Domain": ["domain"], "Path": ["path"], "parameters": ["parameters", "params"], "Login": ["login"]}
_RESULT_COLUMNS = ("Domain", "Path", "HTML request count", "JSON request count", "Forwarded", "Error")


@dataclass(frozen=True, slots=True)
class StartRow:
    """A page to start from, and whether to sign in for it."""

    target: Target
    login: bool


def read_starts(path: Path) -> list[StartRow]:
    with about(path):
        sheet = Spreadsheet(path.read_bytes())
        header = sheet.header(_COLUMNS, required="Domain")
        missing = [column for column in _COLUMNS if not header or column not in header.positions]
        if missing or not header:
            raise UsageError(f"The column {missing[0]} is missing. The header must name {', '.join(_COLUMNS)}")
        if not (starts := [_start(row, header) for row in sheet.rows(header)]):
            raise UsageError("There is no row below the header")
    return starts


def _start(row: Row, header: Header) -> StartRow:
    try:
        domain, path, parameters, login = (row.cell(header.positions[column]) for column in _COLUMNS)
        if not domain:
            raise UsageError("Domain is empty")
        if len(row.written) > header.width:
            raise UsageError("It has more cells than the header. Put quotes around a cell that holds the separator")
        address, mark, fragment = (f"{domain.rstrip('/')}/{path.lstrip('/')}" if path else domain).partition("#")
        query = f"{'&' if '?' in address else '?'}{parameters.lstrip('?&')}" if parameters else ""
        return StartRow(Target.entered(address + query + mark + fragment), bool(parse_switch(login, "Login")))
    except (UsageError, Failure) as error:
        raise UsageError(f"Line {row.line}: {error}") from None


def write_results(path: Path, counts: Iterable[tuple[str, RequestCounts]]) -> None:
    rows = ((*_place(url), count.html, count.json, str(count.forwarded).lower(), count.error) for url, count in counts)
    write_file(path, "".join(csv_lines(_RESULT_COLUMNS, rows)).encode())


def write_left_alone(path: Path, reasons: dict[str, str]) -> None:
    """Writes no file for an empty list, unless there is an earlier one to bring up to date."""
    if reasons or path.exists():
        rows = ((*_place(url), reason) for url, reason in reasons.items())
        write_file(path, "".join(csv_lines(("Domain", "Path", "Reason"), rows)).encode())


def _place(url: str) -> tuple[str, str]:
    origin = origin_of(url)
    return origin.removeprefix("https://"), url.removeprefix(origin)


def refuse_to_overwrite_other_file(path: Path) -> None:
    with about(path):
        content = path.read_bytes() if path.is_file() else b""
    if content.strip():
        try:
            is_ours = Spreadsheet(content).header({"count": ["htmlrequestcount"], "domain": ["domain"]}, "count")
        except UsageError:
            is_ours = None
        if not is_ours:
            raise UsageError(f"{path} exists, and holds no results of a crawl. Give RESULT_CSV another name")
