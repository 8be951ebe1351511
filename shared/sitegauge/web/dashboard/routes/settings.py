"""Shows a tracked site's settings, and changes them."""

from collections.abc import Mapping

from fastapi import APIRouter, HTTPException, Response

from sitegauge.model.failure import UsageError
from sitegauge.model.target import Target
from sitegauge.scanning.expectations import Revision
from sitegauge.tracking.groups import count_groups
from sitegauge.tracking.sites import Sites
from sitegauge.tracking.tracked_site import SWITCHES, SiteRequest, TrackedSite
from sitegauge.web.dashboard.rendering import link
from sitegauge.web.dashboard.routes.pages import Form, page, see_other
from sitegauge.web.dependencies import AppSettings

router = APIRouter()


@router.get("/settings")
def settings_of_site(settings: AppSettings, site: str, saved: bool = False) -> Response:
    sites = Sites.open(settings)
    tracked = _tracked(sites, site)
    fields = {
        "group": tracked.group or "",
        "budgets": "\n".join(map(str, tracked.expected.budgets)),
        "expect": "\n".join(tracked.expected.texts),
        **{name: "on" for name, is_on in tracked.switches.items() if is_on},
    }
    return _form_page(sites, tracked, fields, saved=saved)


@router.post("/settings")
def change_settings(settings: AppSettings, form: Form) -> Response:
    """The form holds every setting, and a browser sends nothing for a box that is not ticked."""
    sites = Sites.open(settings)
    tracked = _tracked(sites, form.get("site", ""))
    budgets, texts = ([*filter(str.strip, form.get(name, "").splitlines())] for name in ("budgets", "expect"))
    browser, lighthouse, mobile, check = (name in form for name in SWITCHES)
    try:
        revision, group = Revision.replacing(budgets, texts), form.get("group", "")
        sites.add(
            [SiteRequest.parse(tracked.url, browser, lighthouse, revision, group=group, mobile=mobile, check=check)]
        )
    except UsageError as problem:
        return _form_page(sites, tracked, form, problem=str(problem))
    return see_other(link("/settings", site=tracked.key, saved=1))


def _tracked(sites: Sites, site: str) -> TrackedSite:
    if (tracked := sites.get(key := Target.parse(site).key)) is None:
        raise HTTPException(404, f"{key} is not tracked")
    return tracked


def _form_page(
    sites: Sites, site: TrackedSite, fields: Mapping[str, str], *, saved: bool = False, problem: str | None = None
) -> Response:
    known_groups = list(count_groups(sites.all()))
    status = 400 if problem else 200
    return page(
        "settings.html", status, site=site, fields=fields, known_groups=known_groups, saved=saved, problem=problem
    )
