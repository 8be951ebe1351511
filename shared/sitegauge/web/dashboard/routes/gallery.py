"""Serves the gallery of sites, in which they are added and removed."""

from fastapi import APIRouter, Response

from sitegauge.history.state import SiteState
from sitegauge.history.technology_search import TechnologySearch
from sitegauge.model.failure import Failure
from sitegauge.model.settings import Settings
from sitegauge.model.target import Target, printable_url
from sitegauge.store.opening import open_store
from sitegauge.tracking.overview import removed_states, site_states
from sitegauge.tracking.sites import Sites
from sitegauge.tracking.tracked_site import SiteRequest
from sitegauge.web.dashboard.attention import attention_of
from sitegauge.web.dashboard.rendering import link, site_link
from sitegauge.web.dashboard.routes.group_choice import Chosen
from sitegauge.web.dashboard.routes.pages import Form, PageNumber, page, part_of, see_other
from sitegauge.web.dependencies import AppSettings

_CARDS = 48

router = APIRouter()


@router.get("/")
def gallery(
    settings: AppSettings,
    chosen: Chosen,
    q: str = "",
    failing: bool = False,
    former: bool = False,
    number: PageNumber = 1,
    removed: str = "",
) -> Response:
    store = open_store(settings)
    states = site_states(store, chosen.group)
    formerly_tracked = [] if chosen.group else _matching(removed_states(store, {state.site for state in states}), q)
    failed = [state for state in states if state.failure or state.outage]
    found = formerly_tracked if former else _matching(failed if failing else states, q)
    is_front_page = not (q or failing or former or number > 1) and any(state.attempted_on for state in states)
    return page(
        "gallery.html",
        **chosen._asdict(),
        needs_attention=attention_of(store, states, chosen.group) if is_front_page else None,
        part=part_of(found, number, _CARDS),
        sites=len(states),
        failed=len(failed),
        failing=1 if failing else None,
        former=1 if former else None,
        formerly_tracked=len(formerly_tracked),
        q=q.strip(),
        removed=removed if removed and _was_removed(removed, settings) else None,
    )


@router.post("/add")
def add_site(settings: AppSettings, form: Form) -> Response:
    try:
        request = SiteRequest.parse(form.get("url", ""), group=form.get("group"))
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


def _matching(states: list[SiteState], text: str) -> list[SiteState]:
    """Returns the sites that have every word somewhere, or that use the technology and version which the text names."""
    words, search = text.casefold().split(), TechnologySearch(text)

    def matches(state: SiteState) -> bool:
        names = " ".join([state.site, state.title or "", *(each.name for each in state.technologies)]).casefold()
        return all(word in names for word in words) or any(map(search.versions_found, state.technologies))

    return list(filter(matches, states)) if words else states
