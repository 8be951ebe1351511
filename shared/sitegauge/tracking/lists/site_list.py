"""Reads a list of sites: one on each line, ranked (`1,example.com`), or a spreadsheet with a header."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from sitegauge.files.csv_writer import as_before_writing
from sitegauge.files.spreadsheet import Header, Row, Spreadsheet, parse_switch
from sitegauge.files.text_list import read_texts
from sitegauge.model.failure import Failure, UsageError
from sitegauge.model.target import printable_url
from sitegauge.scanning.expectations import Revision
from sitegauge.tracking.lists.columns import ListColumns, sort_columns
from sitegauge.tracking.tracked_site import SWITCHES, SiteRequest

MAX_LIST_BYTES = 64 * 1024 * 1024
MAX_ROWS = 1_000_000

_COLUMNS = {
    "site": "url urls websiteurl siteurl domain domains domainname rootdomain website websites homepage host hostname "
    "origin site sites address link".split(),
    "browser": ["browser"],
    "lighthouse": ["lighthouse"],
}
# To a URL parser "Total", "n/a" and "3.5" are hosts too. A site has a scheme, a dotted name, or is an IP address.
_LOOKS_LIKE_SITE = re.compile(
    r"""[a-z]+://\S+
      | (?: [^\s/?#@:]+ [.。] [^\W\d_][\w-]+ \.? | \d+(?:\.\d+){3} | \[[0-9a-f:.]+\] | localhost ) (?: [:/?#] \S* )?""",
    re.I | re.X,
)
_HAS_PATH = re.compile(r"[^/:][/?#].")
_COMMENT = re.compile(r"\s*#(?![A-Z][A-Z/0]+[!?]?\s*$)")  # but not a spreadsheet's #N/A or #REF!
_RANK = re.compile(r"(\d+)[.)]?\s+")  # "1. example.com"


@dataclass(frozen=True, slots=True)
class UnusableRow:
    line: int
    problem: str


def read_site_list(
    content: bytes, *, to_the_end: bool = True, note: Callable[[str], None] = lambda _text: None
) -> Iterator[SiteRequest | UnusableRow]:
    """Yields each row, or raises if the whole file is unusable. `to_the_end` also refuses too many rows.

    `note` is told what the user should know about the columns.
    """
    if len(content) > MAX_LIST_BYTES:
        raise UsageError(f"The list is larger than {MAX_LIST_BYTES >> 20} MB")
    sheet = Spreadsheet(content)
    header = sheet.header(_COLUMNS, required="site")
    width = header.width if header else sheet.usual_width()
    # Counting takes a tenth of the time of reading, so a refusal comes soon.
    if to_the_end and len(content) > MAX_ROWS and any(islice(sheet.rows(below=header), MAX_ROWS, None)):
        raise UsageError(f"The list has more than {MAX_ROWS:,} rows")
    columns = header and sort_columns(sheet, header, note)
    for row in islice(sheet.rows(below=header), MAX_ROWS):
        try:
            if not _is_comment(row, header):
                joined = _with_whole_url(row, width, sheet.separator)
                yield _under_header(joined, columns) if columns else _only_site(joined, sheet.separator)
        except (UsageError, Failure) as problem:
            yield UnusableRow(row.line, str(problem))


def _is_comment(row: Row, header: Header | None) -> bool:
    """Whether the row is a comment. Under a header, a cell such as `#1` may be data."""
    return (header is None or len(row.written) == 1) and bool(_COMMENT.match(row.written[0]))


def _with_whole_url(row: Row, width: int, separator: str) -> Row:
    """Joins the cells of a URL that holds the separator, since typed and ranked lists do not quote it."""
    if len(row.written) > width and _HAS_PATH.search(row.written[width - 1]):
        return Row(row.line, [*row.written[: width - 1], separator.join(row.written[width - 1 :])])
    return row


def _under_header(row: Row, columns: ListColumns) -> SiteRequest:
    text = columns.setting(row, "site")
    overflows = len(row.written) > columns.width
    if overflows and _HAS_PATH.search(text):
        raise UsageError("The row has more cells than the header. Put its URL in quotes")
    if not text:
        raise UsageError("The row names no site")
    browser, lighthouse, mobile, check = (parse_switch(columns.setting(row, name), name) for name in SWITCHES)
    request = replace(
        _request(text, as_before_writing(columns.setting(row, "group")) or None),
        browser=browser,
        lighthouse=lighthouse,
        mobile=mobile,
        check=check,
        columns=columns.own_cells(row),
    )
    budgets, texts = columns.setting(row, "budgets"), columns.setting(row, "expect")
    if not (budgets or texts):
        return request
    if overflows:
        raise UsageError("The row has more cells than the header. Put its budgets and its expected text in quotes")
    limits = [] if budgets.lower() == "none" else [budgets] if budgets else None
    revision = Revision.replacing(limits, read_texts(texts, "expect") if texts else None)
    revision.added.require_measurable(browser=browser is not False, lighthouse=lighthouse is not False)
    return replace(request, revision=revision)


def _only_site(row: Row, separator: str) -> SiteRequest:
    """Finds the one cell that names a site, in a list that has no header."""
    if len(row.written) == 1:
        text = row.cell(0)
        rank = _RANK.match(text)
        return _ranked(text[rank.end() :], rank[1]) if rank else _request(text)
    positions = [at for at, cell in enumerate(row.written) if _LOOKS_LIKE_SITE.fullmatch(cell.strip())]
    if not positions:
        raise UsageError("The row names no site")
    if len(positions) > 1:
        raise UsageError("The row names several sites. Put one on each line, or head their column `url`")
    [position] = positions
    text = row.cell(position)
    if position + 1 < len(row.written) and separator != "\t" and _HAS_PATH.search(text):
        raise UsageError(f"It is unclear whether the URL ends at the {separator!r}. Head its column `url`")
    return _ranked(text, row.cell(0)) if position == 1 and row.cell(0).isdecimal() else _request(text)


def _ranked(text: str, rank: str) -> SiteRequest:
    return _request(text, columns={"rank": rank})


def _request(text: str, group: str | None = None, columns: Mapping[str, str] | None = None) -> SiteRequest:
    if not _LOOKS_LIKE_SITE.fullmatch(text):
        shown = "A cell with an @" if "@" in text else repr(printable_url(text))
        raise UsageError(f"{shown} is not a domain or a URL")
    return SiteRequest.parse(text, group=group, columns=columns)
