"""Reads the cookies that a site's answers set, and decides which of them a browser keeps."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from sitegauge.metrics.headers.served_page import answers, is_address, is_same_site, is_secure_context
from sitegauge.page.page import Page
from sitegauge.page.urls import host_of, site_of

_INTEGER = re.compile(r"[+-]?[0-9]+")
# Stands in for a missing Date header. Servers delete cookies with dates near 1970.
_LONG_AGO = datetime(2001, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Cookie:
    name: str
    attributes: Mapping[str, str]
    """The attributes by lower-case name. If one is repeated, the last counts."""
    set_by: str

    @classmethod
    def parse(cls, header: str, url: str) -> "Cookie":
        pair, *attributes = (part.partition("=") for part in header.split(";"))
        return cls(pair[0], {name.strip().lower(): value.strip() for name, _, value in attributes}, url)

    @property
    def is_secure(self) -> bool:
        return "secure" in self.attributes

    @property
    def is_http_only(self) -> bool:
        return "httponly" in self.attributes

    @property
    def same_site(self) -> str | None:
        """The SameSite attribute. An unknown value counts as a missing one."""
        value = self.attributes.get("samesite", "").lower()
        return value if value in ("strict", "lax", "none") else None

    @property
    def domain(self) -> str:
        return self.attributes.get("domain", "").removeprefix(".").lower() or host_of(self.set_by)

    @property
    def path(self) -> str:
        written = self.attributes.get("path", "")
        folder = self.set_by.partition("?")[0].split("/", 3)[-1].rpartition("/")[0]
        return written if written.startswith("/") else f"/{folder}"

    @property
    def is_refused(self) -> bool:
        name, host = self.name.lower(), host_of(self.set_by)
        needs_secure = self.same_site == "none" or "partitioned" in self.attributes
        if self.is_secure:
            if not is_secure_context(self.set_by):
                return True
        elif needs_secure or name.startswith(("__secure-", "__host-")):
            return True
        if name.startswith("__host-") and (self.attributes.get("domain") or self.attributes.get("path") != "/"):
            return True
        return self.domain != host and (
            is_address(host) or not host.endswith(f".{self.domain}") or len(self.domain) < len(site_of(host))
        )

    def is_deletion(self, server_date: str) -> bool:
        if _INTEGER.fullmatch(age := self.attributes.get("max-age", "")):
            return float(age) <= 0
        expires = _date(self.attributes["expires"]) if "expires" in self.attributes else None
        return expires is not None and expires <= (_date(server_date) or _LONG_AGO)


def cookies_set(page: Page) -> tuple[list[Cookie], list[Cookie]]:
    """Returns the site's own cookies that a browser keeps, redirects included, and those that it refuses."""
    kept: dict[tuple[str, str, str], Cookie] = {}
    refused = []
    for answer in answers(page):
        headers = answer.headers.all("set-cookie")
        if not headers or not is_same_site(answer.url, page.url):
            continue
        server_date = answer.headers.first("date")
        for cookie in (Cookie.parse(header, answer.url) for header in headers):
            key, is_deletion = (cookie.name, cookie.domain, cookie.path), cookie.is_deletion(server_date)
            if cookie.is_refused:
                refused += [] if is_deletion else [cookie]
            elif is_deletion:
                kept.pop(key, None)
            else:
                kept[key] = cookie
    return list(kept.values()), refused


def _date(text: str) -> datetime | None:
    from email.utils import parsedate_to_datetime

    try:
        return parsedate_to_datetime(text).replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
