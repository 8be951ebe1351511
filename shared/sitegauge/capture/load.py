"""Runs a served or rendered load, with its retry and the gatherers that work beside it."""

from collections.abc import Callable
from dataclasses import replace

from sitegauge.capture.plan import Plan
from sitegauge.capture.retries import retry_as_browser
from sitegauge.page.page import Page


def load_page(load: Callable[[Plan], Page], plan: Plan, *, is_served: bool = False) -> Page:
    """Returns the loaded page, or raises a failure if no server answered."""
    at_the_side = tuple(each for each in plan.gatherers if each.beside and not (is_served and each.served))
    if not at_the_side:
        return _load_with_second_attempt(load, plan)
    from sitegauge.capture.beside import BesideTheLoad  # it loads libcurl

    with BesideTheLoad(replace(plan, gatherers=at_the_side)) as beside:
        page = _load_with_second_attempt(load, plan)
        page.capture = replace(page.capture, parts={**beside.parts(page.url), **page.capture.parts})
    return page


def _load_with_second_attempt(load: Callable[[Plan], Page], plan: Plan) -> Page:
    return retry_as_browser(
        lambda as_browser: load(replace(plan, as_browser=as_browser)), lambda page: page.capture.response
    )
