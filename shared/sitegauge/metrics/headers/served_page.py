"""Reads a page for the security tests. Only what the server sent counts, so that rendering changes no grade."""

from sitegauge.model.failure import Failure
from sitegauge.model.response import Headers, Redirect, Response
from sitegauge.page.document import Document
from sitegauge.page.page import Page
from sitegauge.page.urls import host_of, site_of


def served_document(page: Page) -> Document | None:
    """Returns the served document, or None for an error page, a download or markup that cannot be read."""
    if page.capture.failure:
        return None
    try:
        return page.served
    except Failure:
        return None


def answers(page: Page) -> list[Redirect | Response]:
    """Returns every answer on the way to the page, and the page's own."""
    return [*page.capture.response.redirects, page.capture.response]


def comma_separated(headers: Headers, name: str) -> list[str]:
    """Splits a header into its items. To a browser, a repeated header and one with commas are the same list."""
    return [item.strip(" \t") for value in headers.all(name) for item in value.split(",")]


def is_https(url: str) -> bool:
    return url.startswith("https:")


def is_same_site(url: str, other: str) -> bool:
    host, other_host = host_of(url), host_of(other)
    return host == other_host or site_of(host) == site_of(other_host)


def is_loopback(url: str) -> bool:
    """Tells whether the host is this machine, which browsers trust even without HTTPS."""
    host = host_of(url)
    return host in ("localhost", "[::1]") or host.endswith(".localhost") or (host[:4] == "127." and is_address(host))


def is_secure_context(url: str) -> bool:
    return is_https(url) or is_loopback(url)


def is_address(host: str) -> bool:
    return host.startswith("[") or host.rpartition(".")[2].isdigit()
