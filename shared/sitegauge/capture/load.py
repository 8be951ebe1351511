"""Runs a served or rendered load, with its retry and the gatherers that work beside it."""

from collections.abc import Callable
from dataclasses import replace

from sitegauge.capture.plan import Plan
from sitegauge.capture.retries import retry_as_browser
from sitegauge.model.capture import Need
from sitegauge.page.page import Page


def load_page(load: Callable[[Plan], Page], plan: Plan) -> Page:
    """Raises a failure when no server answered."""
    if Need.PLAIN_HTTP not in plan.needs or not plan.url.startswith("https:"):
        return _load_with_second_attempt(load, plan)
    from sitegauge.capture.plain_http import PlainHttpVisit

    with PlainHttpVisit(plan) as visit:
        page = _load_with_second_attempt(load, plan)
        page.capture = replace(page.capture, plain_http=visit.result())
    return page


def _load_with_second_attempt(load: Callable[[Plan], Page], plan: Plan) -> Page:
    return retry_as_browser(
        lambda as_browser: load(replace(plan, as_browser=as_browser)), lambda page: page.capture.response
    )
