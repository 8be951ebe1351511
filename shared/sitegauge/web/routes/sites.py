"""Serves the list of tracked sites. The address guard never trusts a site that was added here."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request, Response
from pydantic import BaseModel, ConfigDict
from starlette.concurrency import run_in_threadpool

from sitegauge.model.target import Target
from sitegauge.scanning.expectations import Revision
from sitegauge.store.paging import page_of
from sitegauge.tracking.groups import count_groups
from sitegauge.tracking.lists.site_import import import_sites
from sitegauge.tracking.lists.site_list import MAX_LIST_BYTES
from sitegauge.tracking.sites import Sites
from sitegauge.tracking.tracked_site import SiteRequest
from sitegauge.web.answers import json_answer
from sitegauge.web.bodies import body_up_to
from sitegauge.web.dependencies import AppSettings, GroupName
from sitegauge.web.paging import After, Limit
from sitegauge.web.schema import answers

_LIST_AS_BODY = {"requestBody": {"required": True, "content": {"text/csv": {"schema": {"type": "string"}}}}}

router = APIRouter(tags=["Sites"])


async def _site_key(
    site: Annotated[str, Path(description="The site's key or URL, percent-encoded. Slashes may stay. Or `-`.")],
    url: Annotated[str, Query(description="The site, when the path has `-`.")] = "",
) -> str:
    """Returns the key of the site in the path, or in the query, since a gateway may decode a path's `%` twice."""
    return Target.parse(url if site == "-" else site).key


SiteKey = Annotated[str, Depends(_site_key)]


class NewSite(BaseModel):
    """A setting that is left out stays as it last was. A new site has the browser on and the other switches off.

    `budgets` and `expect` replace the site's budgets and expected texts, so an empty one removes them.
    An empty `group` takes the site out of its group.
    """

    model_config = ConfigDict(extra="forbid", strict=True)

    url: str
    browser: bool | None = None
    lighthouse: bool | None = None
    mobile: bool | None = None
    check: bool | None = None
    group: str | None = None
    budgets: dict[str, str | int | float] | None = None
    expect: list[str] | None = None


@router.get("/api/v1/sites", responses=answers())
def list_sites(settings: AppSettings, group: GroupName = None, after: After = "", limit: Limit = 100) -> Response:
    tracked = Sites.open(settings)
    later = tracked.all(after) if group is None else (site for site in tracked.in_group(group) if site.key > after)
    sites, cursor = page_of(later, limit, lambda site: site.key)
    return json_answer({"sites": [site.to_dict() for site in sites], "next": cursor})


@router.get("/api/v1/groups", responses=answers())
def list_groups(settings: AppSettings) -> Response:
    """Lists the groups by name, each with the number of its sites."""
    groups = count_groups(Sites.open(settings).all())
    return json_answer({"groups": [{"group": name, "sites": sites} for name, sites in groups.items()]})


@router.post("/api/v1/sites", status_code=201, responses=answers())
def add_site(settings: AppSettings, new: NewSite) -> Response:
    """Tracks a site. Answers 200 in place of 201 if it was tracked already."""
    revision = Revision.replacing(new.budgets, new.expect)
    request = SiteRequest.parse(
        new.url, new.browser, new.lighthouse, revision, group=new.group, mobile=new.mobile, check=new.check
    )
    [added] = Sites.open(settings).add([request])
    return json_answer(added.site.to_dict(), 201 if added.effect == "added" else 200)


@router.post("/api/v1/sites/import", responses=answers(), openapi_extra=_LIST_AS_BODY)
async def import_list_of_sites(
    settings: AppSettings,
    request: Request,
    first: Annotated[int | None, Query(ge=1, description="Take only this many sites.")] = None,
    browser: bool | None = None,
    lighthouse: bool | None = None,
    mobile: bool | None = None,
    check: bool | None = None,
    group: Annotated[str | None, Query(description="The group of each site whose row names none.")] = None,
) -> Response:
    """Tracks the sites of the file that is sent as the body: a plain list, a ranked list or a CSV."""
    if request.headers.get("content-type", "").startswith(("multipart/", "application/json")):
        raise HTTPException(415, "Send the file itself as the body, as text/csv or text/plain")
    body = await body_up_to(request, MAX_LIST_BYTES)
    imported = await run_in_threadpool(
        lambda: import_sites(
            Sites.open(settings),
            body,
            first=first,
            group=group,
            browser=browser,
            lighthouse=lighthouse,
            mobile=mobile,
            check=check,
        )
    )
    return json_answer(imported.to_dict())


@router.delete("/api/v1/sites/{site:path}", status_code=204, responses=answers())
def remove_site(settings: AppSettings, key: SiteKey) -> Response:
    """Stops tracking a site. Its history stays."""
    if not Sites.open(settings).remove(key):
        raise HTTPException(404, f"{key} is not tracked")
    return Response(status_code=204)
