"""Mounts the dashboard's routes. Whatever acts is a POST, which `web.access` refuses to pages of other sites."""

from fastapi import FastAPI
from starlette.types import ASGIApp, Receive, Scope, Send

from sitegauge.metrics import select_metrics
from sitegauge.web.dashboard.rendering import compile_templates
from sitegauge.web.dashboard.routes import files, findings, gallery, ledger, reports, scan, settings, site, views
from sitegauge.web.dashboard.routes.pages import answer_errors_as_pages


def with_dashboard(api: FastAPI) -> ASGIApp:
    """Adds the dashboard to the API. It is an app of its own, so that its errors are pages and the API's stay JSON."""
    dashboard = FastAPI(openapi_url=None, redirect_slashes=False)
    dashboard.state = api.state  # the two share one limit on loads
    answer_errors_as_pages(dashboard)
    for module in (gallery, findings, scan, site, settings, views, reports, ledger, files):
        dashboard.include_router(module.router)
    compile_templates()
    select_metrics()  # imports them now, and not during the first page

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        await (api if scope.get("path", "").startswith(("/api/", "/openapi.json")) else dashboard)(scope, receive, send)

    return app
