"""Tests whether a browser that has been here once will refuse plain HTTP from then on."""

import re
from dataclasses import dataclass

from sitegauge.metrics.headers.score import Assessment, failed, passed
from sitegauge.metrics.headers.served_page import answers, is_address, is_https, is_loopback
from sitegauge.model.text import counted
from sitegauge.page.page import Page
from sitegauge.page.urls import host_of

_HEADER = "strict-transport-security"
_DAY = 86_400
_LONG_ENOUGH = 180 * _DAY
_TOKEN = r"[\w!#$%&'*+.^`|~-]+"
_DIRECTIVE = re.compile(rf'({_TOKEN})(?:[ \t]*=[ \t]*(?:({_TOKEN})|"([^"]*)"))?', re.ASCII)

_LONG = passed("long", 0, "Browsers keep to HTTPS for {}. Keep sending the header.")
_SHORT = failed("short", -10, "Browsers keep to HTTPS for only {}. Raise max-age to 31536000, a year.")
_OFF = failed("switched-off", -20, "max-age=0 switches HSTS off. Raise it to 31536000, a year.")
_MISSING = failed("missing", -20, "Send Strict-Transport-Security: max-age=31536000 to keep visits on HTTPS.")
_INVALID = failed(
    "invalid", -20, "Browsers ignore Strict-Transport-Security: {}. Write max-age=31536000; includeSubDomains."
)
_NO_HTTPS = failed("no-https", -20, "Serve the page over HTTPS; only there does HSTS count.")
_NO_NAME = failed("ip-address", -20, "Browsers keep no HSTS for an IP address. Serve the page under a name.")


@dataclass(frozen=True, slots=True)
class _Promise:
    """What one Strict-Transport-Security header commits a host to."""

    seconds: int
    covers_subdomains: bool


def judge_hsts(page: Page) -> Assessment:
    if not is_https(page.url):
        return _NO_HTTPS
    # A server on this machine stands in for the real one, so its header is graded as written.
    if is_address(host_of(page.url)) and not is_loopback(page.url):
        return _NO_NAME
    if seconds := https_only_seconds(page, host_of(page.url)):
        period = counted(seconds // _DAY, "day") if seconds >= _DAY else counted(seconds, "second")
        return (_LONG if seconds >= _LONG_ENOUGH else _SHORT).about(period)
    if not (written := page.capture.response.headers.first(_HEADER)):
        return _MISSING
    return _OFF if _parse(written) else _INVALID.about(written)


def https_only_seconds(page: Page, host: str) -> int:
    """Returns for how long this visit binds the host to HTTPS, by its own promise or a parent domain's."""
    promises = page.view(_promises)
    own = promises.get(host)
    if own and own.seconds:
        return own.seconds
    parents = (promise for name, promise in promises.items() if host.endswith(f".{name}"))
    return max((promise.seconds for promise in parents if promise.covers_subdomains), default=0)


def _promises(page: Page) -> dict[str, _Promise]:
    """Returns the HSTS promise of each host. Redirects count, and of an answer's headers only the first."""
    return {
        host_of(answer.url): promise
        for answer in answers(page)
        if is_https(answer.url) and (promise := _parse(answer.headers.first(_HEADER)))
    }


def _parse(text: str) -> _Promise | None:
    """Parses the header. Any breach of RFC 6797's grammar gives None, since a browser then drops all of it."""
    ages, subdomains = [], []
    for directive in filter(None, (part.strip(" \t") for part in text.split(";"))):
        if not (match := _DIRECTIVE.fullmatch(directive)):
            return None
        if match[1].lower() == "max-age":
            ages.append(match[2] or match[3] or "")
        elif match[1].lower() == "includesubdomains":
            subdomains.append(match[2] or match[3])
    if len(ages) != 1 or not (ages[0].isascii() and ages[0].isdigit()) or subdomains not in ([], [None]):
        return None
    # Chromium remembers for a year at most, so further digits change nothing.
    return _Promise(min(int(ages[0].lstrip("0")[:10] or 0), 365 * _DAY), bool(subdomains))
