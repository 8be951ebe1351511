"""Decides who may use a local server. On AWS, API Gateway decides that."""

from base64 import b64decode
from contextlib import suppress
from hmac import compare_digest
from ipaddress import ip_address

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from sitegauge.web.dashboard.rendering import render_refusal
from sitegauge.web.problems import problem


class LocalAccess:
    """Keeps out other machines that lack the token, and pages of other sites in the user's own browser."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, request: Request) -> Response | None:
        if self._token and not compare_digest(_presented_token(request), self._token.encode()):
            challenge = {"WWW-Authenticate": 'Basic realm="sitegauge"'}
            if _opens_a_page(request):
                detail = "Reload this page, and give the server's SITEGAUGE_TOKEN as the password, with any user name"
                return HTMLResponse(render_refusal("The token is missing or wrong", detail), 401, challenge)
            return problem(401, "unauthorized", "Send SITEGAUGE_TOKEN as a bearer token or as the password", challenge)
        host = request.headers.get("host", "")
        # DNS rebinding gives another site's page our address, but under that site's name.
        if not self._token and not _is_loopback_name(host):
            return problem(403, "wrong_host", "Address this server as localhost or by its loopback address")
        origin = request.headers.get("origin")
        is_foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if (origin and origin.partition("://")[2] != host) or (is_foreign and not _follows_a_link(request)):
            return problem(403, "wrong_origin", "Pages of other sites may not call this server")
        return None


def _opens_a_page(request: Request) -> bool:
    """Goes by `Accept`, since a browser sends `Sec-Fetch-Dest` to another machine only over HTTPS."""
    return "text/html" in request.headers.get("accept", "") and not request.scope["path"].startswith("/api/")


def _follows_a_link(request: Request) -> bool:
    """Tells whether the request opens a dashboard page, which is harmless. A GET of the API may load a site."""
    is_page = request.headers.get("sec-fetch-dest") == "document" and not request.scope["path"].startswith("/api/")
    return is_page and request.method == "GET"


def _presented_token(request: Request) -> bytes:
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(credentials).partition(b":")[2]
    return credentials.encode()


def _is_loopback_name(host: str) -> bool:
    name = (host if host.endswith("]") else host.rsplit(":", 1)[0]).strip("[]").lower()
    with suppress(ValueError):
        return ip_address(name).is_loopback
    return name == "localhost"
