"""Serves the change feed, and the views over all sites."""

from fastapi import APIRouter, Response

from sitegauge.history.changes import checked_feed
from sitegauge.history.feed_keys import AVAILABILITY
from sitegauge.metrics import key_numbers, metric_names
from sitegauge.model.shapes import Distribution
from sitegauge.model.versions import version_order
from sitegauge.store.opening import open_store
from sitegauge.tracking.overview import ranking, technology_moves, technology_usage
from sitegauge.tracking.sites import Sites
from sitegauge.web.dashboard.routes.group_choice import Chosen
from sitegauge.web.dashboard.routes.pages import PageNumber, page, part_of
from sitegauge.web.dependencies import AppSettings
from sitegauge.web.paging import After
from sitegauge.web.routes.overview import Search

_ROWS = 100
_MOVES = 20

router = APIRouter()


@router.get("/changes")
def changes(settings: AppSettings, chosen: Chosen, site: str = "", metric: str = "", after: After = "") -> Response:
    store = open_store(settings)
    feed = checked_feed(store, site, metric, None, None, Sites(store.entries).keys_in(chosen.group))
    return page(
        "changes.html",
        **chosen._asdict(),
        changes=feed.page_to_read(after, _ROWS),
        site=feed.site,
        metric=feed.metric,
        metrics=[AVAILABILITY, *metric_names()],
        after=after,
    )


@router.get("/technologies")
def technologies(
    settings: AppSettings, chosen: Chosen, q: Search = "", number: PageNumber = 1, after: After = ""
) -> Response:
    store = open_store(settings)
    usages = technology_usage(store, search=q, group=chosen.group)
    return page(
        "technologies.html",
        **chosen._asdict(),
        part=part_of(usages, number, _ROWS),
        most=len(usages[0].sites) if usages else 0,
        moves=technology_moves(store, after=after, limit=_MOVES, group=chosen.group),
        q=q.strip(),
        after=after,
    )


@router.get("/technologies/{name:path}")
def technology(
    settings: AppSettings, chosen: Chosen, name: str, q: Search = "", number: PageNumber = 1, after: After = ""
) -> Response:
    store = open_store(settings)
    usage = next(iter(technology_usage(store, name, q, chosen.group)), None)
    uses = sorted(usage.copies.items(), key=lambda use: version_order(use[1][-1]), reverse=True) if usage else []
    moves = technology_moves(store, name, after=after, limit=_MOVES, group=chosen.group)
    return page(
        "technology.html",
        200 if usage or q or chosen.group or moves.items else 404,
        **chosen._asdict(),
        name=usage.name if usage else name,
        usage=usage,
        versions=Distribution("Sites by version", usage.versions if usage else {}),
        part=part_of(uses, number, _ROWS),
        q=q.strip(),
        moves=moves,
        after=after,
    )


@router.get("/ranks")
def ranks(settings: AppSettings, chosen: Chosen, by: str = "", number: PageNumber = 1) -> Response:
    ranked = ranking(open_store(settings), by, chosen.group)
    keys = [key for key in key_numbers() if ranked.has_figures(key.name)]
    return page(
        "ranks.html", **chosen._asdict(), part=part_of(ranked.standings, number, _ROWS), keys=keys, by=ranked.by
    )
