"""Serves the findings of all sites, and dismisses one."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import APIRouter, Query, Response

from sitegauge.history.days import History
from sitegauge.history.findings.access import dismiss, undismiss
from sitegauge.model.target import Target
from sitegauge.reports.findings import listed_findings
from sitegauge.store.opening import open_store
from sitegauge.web.dashboard.attention import causes_of
from sitegauge.web.dashboard.rendering import site_link
from sitegauge.web.dashboard.routes.group_choice import Chosen
from sitegauge.web.dashboard.routes.pages import Form, page, see_other
from sitegauge.web.dependencies import AppSettings
from sitegauge.web.paging import After

_FINDINGS = 500

router = APIRouter()


@router.get("/findings")
def findings(
    settings: AppSettings,
    chosen: Chosen,
    site: str = "",
    include_closed: Annotated[bool, Query(alias="all")] = False,
    after: After = "",
) -> Response:
    key = Target.parse(site).key if site else None
    listed = listed_findings(open_store(settings), key, include_closed=include_closed, group=chosen.group)
    found = listed.page(after, _FINDINGS)
    return page(
        "findings.html",
        **chosen._asdict(),
        found=found,
        causes=causes_of(found.items),
        site=key,
        all=1 if include_closed else None,
        after=after,
    )


@router.post("/dismiss")
def dismiss_finding(settings: AppSettings, form: Form) -> Response:
    """The subject comes percent-encoded, since a page and a form would both alter a line break in it."""
    key, act = Target.parse(form.get("site", "")).key, undismiss if "undo" in form else dismiss
    act(History.open(settings), key, form.get("rule", ""), unquote(form.get("subject", "")))
    return see_other(f"{site_link(key)}#findings")
