"""Builds the FastAPI app from the modules of `web.routes`."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib import import_module

from fastapi import FastAPI

from sitegauge.model.report import Report
from sitegauge.model.settings import Settings
from sitegauge.model.version import __version__
from sitegauge.web.admission import Admission
from sitegauge.web.problems import answer_errors_as_problems
from sitegauge.web.schema import openapi_schema

# The first route that matches answers, so Lighthouse's comes before that of the other metrics.
ALL_ROUTES = (
    "lighthouse",
    "jobs",
    "measure",
    "analyze",
    "report",
    "sites",
    "site_days",
    "changes",
    "findings",
    "overview",
    "export",
    "health",
    "images",
)


def create_app(
    settings: Settings, routes: Sequence[str] = ALL_ROUTES, observe: Callable[[Report], None] = lambda _: None
) -> FastAPI:
    """Returns the API with the named modules of `web.routes`, since a Lambda function loads only its own.

    `observe` is called with the report of each scan.
    """
    # FastAPI's documentation pages load scripts from other hosts.
    app = FastAPI(title="sitegauge", version=__version__, docs_url=None, redoc_url=None, redirect_slashes=False)
    app.state.admissions = {browser: Admission(browser=browser) for browser in (False, True)}
    app.state.settings = settings
    app.state.observe = observe
    app.openapi = cache(partial(openapi_schema, app))  # type: ignore[method-assign]
    answer_errors_as_problems(app)
    for name in routes:
        app.include_router(import_module(f"sitegauge.web.routes.{name}").router)
    return app
