"""Serves what is wrong with one site or with all, and dismisses findings."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel, ConfigDict

from sitegauge.history.days import History
from sitegauge.history.findings.access import FindingList, NoSuchFindingError, dismiss, undismiss
from sitegauge.reports.findings import findings_table, listed_findings
from sitegauge.store.opening import open_store
from sitegauge.tracking.overview import site_state
from sitegauge.web.answers import json_answer
from sitegauge.web.dependencies import AppSettings, GroupName
from sitegauge.web.exports import Format, csv_answer
from sitegauge.web.paging import After, Limit
from sitegauge.web.routes.sites import SiteKey
from sitegauge.web.schema import answers

WithClosed = Annotated[bool, Query(alias="all", description="Add the dismissed and the closed ones.")]

router = APIRouter(tags=["History"])


class Dismissal(BaseModel):
    """Without a subject, it stands for all the findings of the rule. `undo` takes a dismissal back."""

    model_config = ConfigDict(extra="forbid", strict=True)

    rule: str
    subject: str | None = None
    undo: bool = False


@router.get("/api/v1/findings", responses=answers())
def findings_of_all_sites(
    settings: AppSettings,
    group: GroupName = None,
    include_closed: WithClosed = False,
    after: After = "",
    limit: Limit = 100,
    format_: Format = "json",
) -> Response:
    """Lists the open findings of all sites, worst first."""
    findings = listed_findings(open_store(settings), None, include_closed=include_closed, group=group)
    return _answer(findings, after, limit, format_)


@router.get("/api/v1/sites/{site:path}/findings", responses=answers())
def findings_of_site(
    settings: AppSettings,
    key: SiteKey,
    include_closed: WithClosed = False,
    after: After = "",
    limit: Limit = 100,
    format_: Format = "json",
) -> Response:
    """Lists the open findings of one site, worst first."""
    if site_state(store := open_store(settings), key) is None:
        raise HTTPException(404, f"{key} is not tracked, and nothing is stored for it")
    return _answer(listed_findings(store, key, include_closed=include_closed), after, limit, format_)


@router.post("/api/v1/sites/{site:path}/findings/dismiss", responses=answers())
def dismiss_findings(settings: AppSettings, key: SiteKey, dismissal: Dismissal) -> Response:
    """Says that a finding is as you want it, or takes that back. Answers with the findings that this affects."""
    act = undismiss if dismissal.undo else dismiss
    try:
        findings = act(History.open(settings), key, dismissal.rule, dismissal.subject)
    except NoSuchFindingError as error:
        raise HTTPException(404, str(error)) from None
    return json_answer({"findings": [stored.to_dict() for stored in findings]})


def _answer(findings: FindingList, after: str, limit: int, format_: str) -> Response:
    if format_ == "csv":
        return csv_answer(findings_table(findings), "findings")
    page = findings.page(after, limit)
    return json_answer({"findings": [stored.to_dict() for stored in page.items], "next": page.next})
