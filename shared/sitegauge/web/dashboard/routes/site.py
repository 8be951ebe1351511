"""Serves a site's page: one day in full, among the days around it."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from fastapi import APIRouter, HTTPException, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from sitegauge.history.changes import Feed
from sitegauge.history.comparison.stored_memory import what_varies
from sitegauge.history.days import History
from sitegauge.history.findings.access import StoredFinding
from sitegauge.history.findings.site_calendar import FindingCalendar
from sitegauge.model import clock
from sitegauge.model.clock import parse_day
from sitegauge.model.profile import HistoryKey, Profile
from sitegauge.model.stored.record import Day
from sitegauge.model.target import Target
from sitegauge.reports.findings import listed_findings
from sitegauge.reports.layout import Layout, NotMeasured, lay_out
from sitegauge.reports.looks import looks_of, screenshot_of, to_compare
from sitegauge.reports.screen_marks import marks_between, varying_cells
from sitegauge.reports.trends import trends_of
from sitegauge.tracking.collect import attempt, confirm
from sitegauge.tracking.sites import Sites
from sitegauge.tracking.tasks import tasks_on_request
from sitegauge.web.admission import run_in_turn
from sitegauge.web.dashboard.incidents import incidents_of
from sitegauge.web.dashboard.rendering import days_after, site_link
from sitegauge.web.dashboard.routes.pages import Form, page, see_other
from sitegauge.web.dependencies import AppSettings

_DEFAULT_SPAN = 90
_OTHER_PROFILE: dict[Profile, Profile] = {"desktop": "mobile", "mobile": "desktop"}
_CHANGES = 8
_CLOSED_FINDINGS = 5

router = APIRouter()


class OpenedDay(NamedTuple):
    """The day whose report the page shows."""

    shown: Layout
    untold_causes: list[NotMeasured]
    """The day's failures, apart from those that a finding on the same page tells."""
    wrong_page: StoredFinding | None
    screenshot: str | None


@router.get("/sites/{site:path}")
@router.get("/mobile/{site:path}")
def site_page(
    request: Request,
    settings: AppSettings,
    site: str,
    date: str = "",
    compare: str = "",
    span: Annotated[int | None, Query(alias="days", ge=2, le=366)] = None,
) -> Response:
    history, key = History.open(settings), Target.parse(site).key
    store, tracked = history.store, Sites.open(settings).get(key)
    profile: Profile = "mobile" if request.url.path.startswith("/mobile/") else "desktop"
    series, other = (str(HistoryKey(key, each)) for each in (profile, _OTHER_PROFILE[profile]))
    has_other_profile = _first(store.days.of_site(other, newest_first=True)) is not None
    last_day = max(date and parse_day(date), clock.today())  # a future day of release 0.1 opens only by its date
    latest = _first(store.days.of_site(series, until=last_day, newest_first=True))
    if latest is None:
        if has_other_profile:
            return see_other(site_link(key, _OTHER_PROFILE[profile]))
        if tracked is None:
            raise HTTPException(404, f"{key} is not tracked, and nothing is stored for it")
        return page("new_site.html", site=tracked)
    date = date or latest.date
    since, until = _window(date, latest.date, span or _DEFAULT_SPAN)
    findings = list(listed_findings(store, key, include_closed=True))
    calendar = FindingCalendar(each for each in findings if each.is_wrong_page and each.history_key == series)
    findings = _shown_on(profile, findings)
    stored = [day.of_the_site() for day in store.days.of_site(series, since, until) if day.records]
    days = list(map(calendar.of_the_site, stored))
    opened = next((day for day in stored if day.date == date), None)
    lasting, closed = ([each for each in findings if bool(each.until) is ended] for ended in (False, True))
    compare = compare and parse_day(compare)
    # The day to compare with stays when the period is shortened past it.
    outside = [] if not compare or since <= compare <= until else list(store.days.of_site(series, compare, compare))
    looks = looks_of(sorted([*days, *map(calendar.of_the_site, outside)], key=lambda day: day.date))
    compared = to_compare(looks, date, compare)
    return page(
        "site.html",
        key=key,
        profile=profile,
        has_other_profile=has_other_profile,
        url=next(iter(latest.records.values())).url,
        title=_title([day for day in days if day.date <= date] or days),
        tracked=tracked,
        can_collect=tracked and tasks_on_request(store, tracked),
        date=date,
        earlier=_first(store.days.of_site(series, until=days_after(date, -1), newest_first=True)),
        later=_first(store.days.of_site(series, since=days_after(date, 1))),
        span=span,
        shown_span=span or _DEFAULT_SPAN,
        days=days,
        trends=trends_of(days, {day.date for day in days if calendar.wrong_page_on(day.date)}),
        looks=looks,
        compare=compare,
        compared=compared,
        marks=marks_between(store.blobs, compared, varying_cells(store, series, compared)),
        changes=Feed(store, series, until=date).page(limit=_CHANGES),
        lasting=incidents_of(store, lasting, calendar),
        closed=incidents_of(store, closed[:_CLOSED_FINDINGS], calendar),
        varying=what_varies(store, series, latest.records),
        opened=opened and _open_day(history, opened, calendar, lasting),
    )


@router.post("/collect")
async def collect_today(settings: AppSettings, request: Request, form: Form) -> Response:
    """As `sitegauge daily` would, so a private host is trusted only if it was named on this machine's command line."""
    key = Target.parse(form.get("site", "")).key
    if (site := await run_in_threadpool(lambda: Sites.open(settings).get(key))) is None:
        raise HTTPException(404, f"{key} is not tracked")

    def collect() -> None:
        history = History.open(settings)
        for task in tasks_on_request(history.store, site):
            confirm(history, attempt(history, task))

    await run_in_turn(request, collect, browser=site.browser)
    return see_other(site_link(key))


def _open_day(history: History, day: Day, calendar: FindingCalendar, lasting: list[StoredFinding]) -> OpenedDay:
    shown, told = lay_out(history.report(day)), {stored.finding.message for stored in lasting}
    untold = [cause for cause in shown.not_measured if cause.failure and cause.failure.message not in told]
    return OpenedDay(shown, untold, calendar.wrong_page_on(day.date), screenshot_of(day))


def _shown_on(profile: Profile, findings: list[StoredFinding]) -> list[StoredFinding]:
    """Returns all of a site's findings, except the other profile's copy of one that both have."""
    own = {(each.finding.key, each.until) for each in findings if each.profile == profile}
    return [each for each in findings if each.profile == profile or (each.finding.key, each.until) not in own]


def _first(days: Iterator[Day]) -> Day | None:
    return next((day for day in days if day.records), None)


def _window(date: str, latest: str, span: int) -> tuple[str, str]:
    """Picks the days to chart. They end with the latest if `date` is still inside, so that charts stay still."""
    until = latest if date > days_after(latest, -span) else days_after(date, span // 2)
    return days_after(until, 1 - span), until


def _title(days: list[Day]) -> str | None:
    titles = (day.records["page"].summary.get("title") for day in reversed(days) if "page" in day.records)
    return next(filter(None, titles), None)
