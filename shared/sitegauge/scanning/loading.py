"""Runs the kind of load that a set of metrics needs, and returns any failure as data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sitegauge.capture.load import load_page
from sitegauge.capture.plan import Plan
from sitegauge.metrics.metric import Metric
from sitegauge.model.capture import NEEDS_PAGE, Capture, Gap, Need
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.secrets.logs import get_logger
from sitegauge.model.secrets.redaction import mask_parameters
from sitegauge.model.settings import Settings
from sitegauge.page.login import sign_in_failure
from sitegauge.page.page import Page
from sitegauge.page.urls import host_of, is_web_url
from sitegauge.scanning.reference_data import load_reference_data

BROWSER_FAULTS = (ErrorCode.BROWSER_UNAVAILABLE, ErrorCode.BROWSER_CRASH)


@dataclass(frozen=True, slots=True)
class LoadResult:
    """The result of a load. If it has both a page and a failure, the browser failed and the page is the served one."""

    page: Page | None = None
    failure: Failure | None = None

    def serves(self, metric: Metric[Any]) -> bool:
        return not (metric.needs_browser and self.failure)


def load_for(metrics: Sequence[Metric[Any]], plan: Plan, settings: Settings, *, browser: bool) -> LoadResult:
    plan.secrets.note_public([plan.url])
    try:
        if Need.LIGHTHOUSE in plan.needs:
            return LoadResult(_audited(plan, settings))
        load = _rendered(metrics, plan, settings) if browser else LoadResult(_served(plan))
        if load.page:
            load.page.reference_data = load_reference_data(metrics, settings)
    except Failure as unanswered:
        return LoadResult(failure=unanswered)
    except Exception as error:
        get_logger(__name__).exception("Loading %s failed", plan.url, extra={"secrets": plan.secrets})
        return LoadResult(
            failure=Failure(ErrorCode.INTERNAL, f"Loading the page raised {type(error).__name__}: {error}")
        )
    if load.page and plan.secrets:
        plan.secrets.note_public(_hosts(load.page.capture))
    if load.page and plan.credentials and (turned_back := sign_in_failure(load.page)):
        load.page.capture = replace(load.page.capture, failure=turned_back)
    return load


def _hosts(capture: Capture) -> set[str]:
    requests = capture.rendering.requests if capture.rendering else ()
    urls = {capture.response.url, *(request.url for request in requests)}
    urls |= {script.url or "" for script in capture.scripts} | {sheet.url or "" for sheet in capture.sheets}
    return set(map(host_of, filter(is_web_url, urls)))


def _served(plan: Plan) -> Page:
    from sitegauge.capture.served import load_served

    return load_page(load_served, plan, is_served=True)


def _rendered(metrics: Sequence[Metric[Any]], plan: Plan, settings: Settings) -> LoadResult:
    """Renders the page. If the browser fails, it loads the served page for the metrics that can do with that."""
    from sitegauge.capture.browser.chromium import shared_chromium

    chromium = shared_chromium(settings.chromium)
    chromium.warm_up()  # it starts while the rest is imported and the probes are made
    from sitegauge.capture.browser.visitor import load_rendered

    reference_data = load_reference_data(metrics, settings)
    probes = {metric.name: metric.probe(reference_data) for metric in metrics if metric.probe}
    try:
        return LoadResult(load_page(partial(load_rendered, chromium), replace(plan, probes=probes)))
    except Failure as failure:
        if failure.code not in BROWSER_FAULTS or all(metric.needs_browser for metric in metrics):
            raise
        page = _served(plan)
        gap = Gap(NEEDS_PAGE, f"Measured as served, since the page could not be rendered ({failure.code})")
        page.capture = replace(page.capture, gaps=(*page.capture.gaps, gap))
        return LoadResult(page, failure)


def _audited(plan: Plan, settings: Settings) -> Page:
    from sitegauge.capture.browser.chromium import shared_chromium
    from sitegauge.capture.lighthouse.audit import load_audited

    page = load_audited(shared_chromium(settings.chromium), settings.lighthouse_folder, plan)
    # The whole report is stored and may be published, whether or not the scan is saved.
    page.capture = replace(page.capture, lighthouse=mask_parameters(plan.secrets.mask(page.capture.lighthouse)))
    return page
