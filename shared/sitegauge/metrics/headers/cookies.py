"""Can the site's cookies be overheard, read by a script or sent by another site?"""

import re

from sitegauge.metrics.headers.cookie_jar import Cookie, cookies_set
from sitegauge.metrics.headers.hsts import https_only_seconds
from sitegauge.metrics.headers.score import Verdict
from sitegauge.page.page import Page
from sitegauge.page.urls import host_of

# Values are never kept, so a cookie's name is all that tells its purpose. "assess" is no session.
_SESSION_NAME = re.compile(r"(?<![ao]s)sess|sessi(?:on|d)|login|(?<![a-z])(?:sid|auth|jwt)(?![a-z])", re.I)
_CSRF_NAME = re.compile(r"[cx]srf|antiforgery", re.I)

_SESSION_IN_CLEAR = Verdict(
    "session-not-secure", "fail", -40, "Add Secure to {}: a session cookie can be overheard on plain HTTP."
)
_SESSION_READABLE = Verdict(
    "session-not-httponly", "fail", -30, "Add HttpOnly to {}: any script on the page can read a session cookie."
)
_IN_CLEAR = Verdict("not-secure", "fail", -20, "Add Secure to {}, or browsers will send it over plain HTTP.")
_CSRF_ANY_SITE = Verdict(
    "csrf-without-samesite", "fail", -20, "Add SameSite=Lax to {}: some browsers send it with other sites' requests."
)
_SESSION_BEHIND_HSTS = Verdict(
    "session-not-secure-behind-hsts", "fail", -10, "Add Secure to {}: only HSTS keeps the session off plain HTTP."
)
_BEHIND_HSTS = Verdict("not-secure-behind-hsts", "fail", -5, "Add Secure to {}: only HSTS keeps it off plain HTTP.")
_REFUSED = Verdict(
    "refused", "fail", -5, "Browsers refuse to store {}. Check Secure, SameSite=None, Domain and the name's prefix."
)
_NONE = Verdict("none", "pass", 0, "No cookies are set. Give future ones Secure, HttpOnly and SameSite.")
_SECURE = Verdict("secure", "pass", 0, "The cookies are protected. Next, add SameSite to {}.")
_SAME_SITE = Verdict("secure-samesite", "pass", 5, "Every cookie is protected and has SameSite. Keep it so.")


def judge_cookies(page: Page) -> Verdict:
    """The worst fault decides, and the advice names the cookies that have it."""
    kept, refused = cookies_set(page)
    faults = [(fault, cookie) for cookie in kept for fault in _faults(cookie, page)]
    faults += [(_REFUSED, cookie) for cookie in refused]
    if faults:
        worst = min((fault for fault, _ in faults), key=lambda fault: fault.points)
        return _naming(worst, [cookie for fault, cookie in faults if fault is worst])
    if unmarked := [cookie for cookie in kept if not cookie.same_site]:
        return _naming(_SECURE, unmarked)
    return _SAME_SITE if kept else _NONE


def _faults(cookie: Cookie, page: Page) -> list[Verdict]:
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
    """A cookie with a Domain goes to every subdomain too, so HSTS must cover any of them."""
    hosts = (cookie.domain, f"*.{cookie.domain}") if cookie.attributes.get("domain") else (host_of(cookie.set_by),)
    return all(https_only_seconds(page, host) for host in hosts)


def _naming(verdict: Verdict, cookies: list[Cookie]) -> Verdict:
    return verdict.about(*dict.fromkeys(cookie.name or "a nameless cookie" for cookie in cookies))
