"""Serves the change feed, and the views over all sites."""

from fastapi import APIRouter, Response

from sitegauge.history.changes import checked_feed
from sitegauge.metrics import key_numbers, metric_names, select_metrics
from sitegauge.model.shapes import Distribution
from sitegauge.store.opening import open_store
from sitegauge.tracking.overview import ranking, technology_moves, technology_usage
from sitegauge.web.dashboard.routes.pages import PageNumber, page, part_of
from sitegauge.web.dependencies import AppSettings
from sitegauge.web.paging import After

_ROWS = 100
_MOVES = 20

router = APIRouter()


@router.get("/changes")
def changes(settings: AppSettings, site: str = "", metric: str = "", after: After = "") -> Response:
    feed = checked_feed(open_store(settings), site, metric, None, None)
    return page(
        "changes.html",
        changes=feed.page(after, _ROWS),
        site=feed.site,
        metric=feed.metric,
        metrics=select_metrics(metric_names()),
        after=after,
    )


@router.get("/technologies")
def technologies(settings: AppSettings, q: str = "", number: PageNumber = 1, after: After = "") -> Response:
    store, wanted = open_store(settings), q.strip().casefold()
    usages = technology_usage(store)
    found = [usage for usage in usages if wanted in f"{usage.name} {usage.category or ''}".casefold()]
    return page(
        "technologies.html",
        part=part_of(found, number, _ROWS),
        most=len(usages[0].sites) if usages else 0,
        moves=technology_moves(store, after=after, limit=_MOVES),
        q=q.strip(),
        after=after,
    )


@router.get("/technologies/{name:path}")
def technology(settings: AppSettings, name: str, number: PageNumber = 1, after: After = "") -> Response:
    store = open_store(settings)
    usage = next(iter(technology_usage(store, name)), None)
    moves = technology_moves(store, name, after=after, limit=_MOVES)
    return page(
        "technology.html",
        200 if usage or moves.items else 404,
        name=usage.name if usage else name,
        usage=usage,
        versions=Distribution("Sites by version", usage.versions if usage else {}),
        part=part_of(list(usage.sites.items()) if usage else [], number, _ROWS),
        moves=moves,
        after=after,
    )


@router.get("/ranks")
def ranks(settings: AppSettings, by: str = "", number: PageNumber = 1) -> Response:
    ranked = ranking(open_store(settings), by)
    keys = [key for key in key_numbers() if ranked.ranked[key.name]]
    return page("ranks.html", part=part_of(ranked.standings, number, _ROWS), keys=keys, by=ranked.by)
