"""Tests whether the site's cookies can be overheard, read by a script or sent by another site."""

import re

from sitegauge.metrics.headers.cookie_jar import Cookie, cookies_set
from sitegauge.metrics.headers.hsts import https_only_seconds
from sitegauge.metrics.headers.score import Assessment, failed, passed
from sitegauge.page.page import Page
from sitegauge.page.urls import host_of

# Values are never kept, so a cookie's name is all that tells its purpose. "assess" is no session.
_SESSION_NAME = re.compile(r"(?<![ao]s)sess|sessi(?:on|d)|login|(?<![a-z])(?:sid|auth|jwt)(?![a-z])", re.I)
_CSRF_NAME = re.compile(r"[cx]srf|antiforgery", re.I)

_SESSION_IN_CLEAR = failed(
    "session-not-secure", -40, "Add Secure to {}: a session cookie can be overheard on plain HTTP."
)
_SESSION_READABLE = failed(
    "session-not-httponly", -30, "Add HttpOnly to {}: any script on the page can read a session cookie."
)
_IN_CLEAR = failed("not-secure", -20, "Add Secure to {}, or browsers will send it over plain HTTP.")
_CSRF_ANY_SITE = failed(
    "csrf-without-samesite", -20, "Add SameSite=Lax to {}: some browsers send it with other sites' requests."
)
_SESSION_BEHIND_HSTS = failed(
    "session-not-secure-behind-hsts", -10, "Add Secure to {}: only HSTS keeps the session off plain HTTP."
)
_BEHIND_HSTS = failed("not-secure-behind-hsts", -5, "Add Secure to {}: only HSTS keeps it off plain HTTP.")
_REFUSED = failed(
    "refused", -5, "Browsers refuse to store {}. Check Secure, SameSite=None, Domain and the name's prefix."
)
_NONE = passed("none", 0, "No cookies are set. Give future ones Secure, HttpOnly and SameSite.")
_SECURE = passed("secure", 0, "The cookies are protected. Next, add SameSite to {}.")
_SAME_SITE = passed("secure-samesite", 5, "Every cookie is protected and has SameSite. Keep it so.")


def judge_cookies(page: Page) -> Assessment:
    """Judges the cookies by their worst fault. The advice names the cookies that have it."""
    kept, refused = cookies_set(page)
    faults = [(fault, cookie) for cookie in kept for fault in _faults(cookie, page)]
    faults += [(_REFUSED, cookie) for cookie in refused]
    if faults:
        worst = min((fault for fault, _ in faults), key=lambda fault: fault.points)
        return _naming(worst, [cookie for fault, cookie in faults if fault is worst])
    if unmarked := [cookie for cookie in kept if not cookie.same_site]:
        return _naming(_SECURE, unmarked)
    return _SAME_SITE if kept else _NONE


def _faults(cookie: Cookie, page: Page) -> list[Assessment]:
    is_csrf = bool(_CSRF_NAME.search(cookie.name))
    is_session = not is_csrf and bool(_SESSION_NAME.search(cookie.name))
    faults = []
    if not cookie.is_secure and _is_behind_hsts(cookie, page):
        faults.append(_SESSION_BEHIND_HSTS if is_session else _BEHIND_HSTS)
    elif not cookie.is_secure:
        faults.append(_SESSION_IN_CLEAR if is_session else _IN_CLEAR)
    if is_session and not cookie.is_http_only:
        faults.append(_SESSION_READABLE)
    if is_csrf and not cookie.same_site:
        faults.append(_CSRF_ANY_SITE)
    return faults


def _is_behind_hsts(cookie: Cookie, page: Page) -> bool:
    """Tells whether HSTS keeps the cookie off plain HTTP. With a Domain, it must cover every subdomain too."""
    hosts = (cookie.domain, f"*.{cookie.domain}") if cookie.attributes.get("domain") else (host_of(cookie.set_by),)
    return all(https_only_seconds(page, host) for host in hosts)


def _naming(assessment: Assessment, cookies: list[Cookie]) -> Assessment:
    return assessment.about(*dict.fromkeys(cookie.name or "a nameless cookie" for cookie in cookies))
