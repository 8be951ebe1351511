"""Holds what the routes share: pages as answers, forms as input, and errors as pages."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar
from urllib.parse import parse_qsl

from fastapi import Depends, FastAPI, HTTPException, Query, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from sitegauge.web.bodies import body_up_to
from sitegauge.web.dashboard.rendering import render
from sitegauge.web.problems import ERRORS, as_problem

Item = TypeVar("Item")

_MAX_FORM_BYTES = 100_000  # the longest URL, with every character percent-encoded
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    # Under `no-referrer` a browser would send our own forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


def page(template: str, status: int = 200, /, **context: object) -> Response:
    return HTMLResponse(render(template, **context), status, _HEADERS)


def see_other(url: str) -> Response:
    return RedirectResponse(url, 303)


async def _fields(request: Request) -> dict[str, str]:
    if len(body := await body_up_to(request, _MAX_FORM_BYTES)) > _MAX_FORM_BYTES:
        raise HTTPException(413, f"A form may hold at most {_MAX_FORM_BYTES:,} bytes")
    return dict(parse_qsl(body.decode(errors="replace")))


Form = Annotated[Mapping[str, str], Depends(_fields)]
PageNumber = Annotated[int, Query(alias="page", ge=1)]


@dataclass(frozen=True, slots=True)
class Part(Generic[Item]):
    """One numbered page of a list."""

    items: Sequence[Item]
    number: int
    last: int
    total: int


def part_of(items: Sequence[Item], number: int, size: int) -> Part[Item]:
    """Returns one page of a list. A number past the end gives the last page, since the list may have shrunk."""
    last = max(1, -(-len(items) // size))
    number = min(number, last)
    return Part(items[(number - 1) * size : number * size], number, last, len(items))


def answer_errors_as_pages(app: FastAPI) -> None:
    for kind in ERRORS:
        app.add_exception_handler(kind, _as_page)


async def _as_page(request: Request, error: Exception) -> Response:
    problem = await as_problem(request, error)
    return page("problem.html", problem.status_code, problem=json.loads(bytes(problem.body)))
