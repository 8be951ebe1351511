"""Serves the gallery of sites, in which they are added and removed."""

from fastapi import APIRouter, Response

from sitegauge.history.state import SiteState
from sitegauge.model.failure import Failure
from sitegauge.model.settings import Settings
from sitegauge.model.target import Target, printable_url
from sitegauge.store.opening import open_store
from sitegauge.tracking.overview import site_states
from sitegauge.tracking.sites import Sites
from sitegauge.tracking.tracked_site import SiteRequest
from sitegauge.web.dashboard.rendering import link, site_link
from sitegauge.web.dashboard.routes.pages import Form, PageNumber, page, part_of, see_other
from sitegauge.web.dependencies import AppSettings

_CARDS = 48

router = APIRouter()


@router.get("/")
def gallery(
    settings: AppSettings, q: str = "", failing: bool = False, number: PageNumber = 1, removed: str = ""
) -> Response:
    states, words = site_states(open_store(settings)), q.casefold().split()
    failed = [state for state in states if state.failure]
    found = [state for state in (failed if failing else states) if not words or _has_all(state, words)]
    return page(
        "gallery.html",
        part=part_of(found, number, _CARDS),
        sites=len(states),
        failed=len(failed),
        failing=1 if failing else None,
        q=q.strip(),
        removed=removed if removed and _was_removed(removed, settings) else None,
    )


@router.post("/add")
def add_site(settings: AppSettings, form: Form) -> Response:
    try:
        request = SiteRequest.parse(form.get("url", ""))
    except Failure as failure:
        return page("add.html", 400, failure=failure, typed=printable_url(form.get("url", "")))
    Sites.open(settings).add([request])
    return see_other(site_link(request.key))


@router.post("/remove")
def remove_site(settings: AppSettings, form: Form) -> Response:
    key = Target.parse(form.get("site", "")).key
    Sites.open(settings).remove(key)
    return see_other(link("/", removed=key))


def _was_removed(key: str, settings: Settings) -> bool:
    """Asks the store whether the site was removed, since anyone can write a link that says so."""
    sites = Sites.open(settings)
    return key in sites.removed() and sites.get(key) is None


def _has_all(state: SiteState, words: list[str]) -> bool:
    names = " ".join([state.site, state.title or "", *(technology.name for technology in state.technologies)])
    return all(word in names.casefold() for word in words)
