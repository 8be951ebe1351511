"""Asks an HTTPS site what it answers on plain HTTP, which a load that starts on HTTPS never sees."""

from typing import TypedDict

from ada_url import URL

from sitegauge.capture.failures import Unreachable
from sitegauge.capture.redirects import redirect_location
from sitegauge.model.gatherer import Gatherer, SideClient

PLAIN_PORTS = {443: 80}
"""The HTTP port that goes with an HTTPS port. Beside any other HTTPS port, port 80 could be another service's."""

_MAX_REQUESTS = 5


class PlainHttp(TypedDict):
    """Where a visitor who starts on plain HTTP is sent."""

    urls: list[str]
    """The address that was asked and each that it redirected to, up to the first on HTTPS."""
    status: int | None
    """The status of the last answer, or None if the port accepts no connection."""


def _follow_redirects(client: SideClient) -> PlainHttp | None:
    if (start := _plain_twin(client.url)) is None:
        return None
    urls = [start]
    while True:
        try:
            response = client.get(urls[-1], follow_redirects=False)
        except Unreachable:
            return {"urls": urls, "status": None} if len(urls) == 1 else None
        if onward := redirect_location(response):
            urls.append(onward)
        if not onward or onward.startswith("https:") or len(urls) > _MAX_REQUESTS:
            return {"urls": urls, "status": response.status}


def _plain_twin(url: str) -> str | None:
    """Returns the plain-HTTP root of an HTTPS address. The path and query are left out, since they may be secret."""
    target = URL(url)
    port = PLAIN_PORTS.get(int(target.port or 443)) if target.protocol == "https:" else None
    return URL(f"http://{target.hostname}:{port}/").href if port else None


# The answer needs no TLS and no body, so it is nearly always there before the page is.
PLAIN_HTTP = Gatherer(name="plain_http", beside=_follow_redirects, wait_seconds=0.1)
