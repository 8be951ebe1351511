"""The rules that say that a load showed something other than the site, or a server's error within it."""

import re
from collections.abc import Mapping
from itertools import islice
from typing import Any

from sitegauge.metrics.content.value import ContentValue, Kind, Sign
from sitegauge.model.finding import Finding
from sitegauge.model.report import ERROR_PAGE
from sitegauge.model.rule import Evidence, Rule
from sitegauge.model.text import counted
from sitegauge.page.urls import host_of, site_of

REDIRECTS_AWAY, LEAKED_ERROR = "redirects-away", "leaked-error"
IF_INTENDED = "if this is as you want it, dismiss the finding"
# A stored finding keeps no trace of how it was found but its advice, so this text is part of the stored format.
LOST_CONTENT_ADVICE = f"Look at what the page shows; {IF_INTENDED}."

LOGIN_WORD = re.compile(r"log[-_ ]?[io]n|sign[-_ ]?in|\b(?:sso|o?auth)\b", re.I)

_WHAT_AND_ADVICE: dict[Kind, tuple[str, str]] = {
    "crash": ("an error message", "Look in the application's error log, and undo the last change if that caused it."),
    "database": (
        "a database error",
        "Check that the database is running, and that the site's password for it is right.",
    ),
    "maintenance": ("a maintenance notice", "Switch the maintenance mode off when the work is done."),
    "not-found": ("a notice that it is not there", "Restore the page, or redirect its address to the new one."),
    "default": ("a server's default page", "Check that the DNS records and the virtual host lead to the site's files."),
    "listing": ("a list of files", "Restore the index file, and switch directory listings off."),
    "parked": ("a parked domain", "Renew the domain at once, and check its name servers."),
    "suspended": ("a notice of suspension", "Ask the host why the account is suspended."),
    "blank": ("nothing", "Look for a fatal error in the server's log and in the browser's console."),
}

_DAYS_COMPARED = 3
_DAYS_OF_KNOWN_DOMAINS = 7
_CHARACTERS_FOR_AN_ITEM = 30
"""A link or a picture weighs as much as this much text."""
_SMALLEST_PAGE_WITH_MUCH_TO_LOSE = 300
_LARGEST_ERROR_PAGE = 2500

_Figures = Mapping[str, Any]
"""A value or a summary: they share the names of their figures."""


def error_page_finding(url: str, sign: Sign) -> Finding:
    what, advice = _WHAT_AND_ADVICE[sign["kind"]]
    message = f"The page shows {what} in place of the site" + (f": “{sign['text']}”" if sign["text"] else "")
    return Finding(ERROR_PAGE, url, "The page is blank" if sign["kind"] == "blank" else message, advice=advice)


def _error_page(evidence: Evidence[ContentValue]) -> list[Finding] | None:
    now, sign = evidence.value, evidence.value["error_sign"]
    # The least of a few days, so that a day with unusually much on it sets no standard.
    days = [day.summary for day in islice(evidence.earlier(), _DAYS_COMPARED)]
    usual = min(days, key=_size, default=None)
    if evidence.is_partial and (sign is None or sign["kind"] == "blank") and _size(now) <= _LARGEST_ERROR_PAGE:
        return None  # the rest may not have arrived in time
    if sign and not (days and days[0]["error_sign"] == sign["kind"]):
        is_telling = usual and (sign["kind"] == "listing" or now["characters"] <= usual["characters"] / 2)
        if sign["conclusive"] or is_telling or (evidence.open and not days):
            return [error_page_finding(evidence.url, sign)]
    if now["needs_scripts"]:
        return []
    if usual is None:
        # An error may outlast the days that are at hand.
        had_lost = [each for each in evidence.open.values() if each.advice == LOST_CONTENT_ADVICE]
        return had_lost if now["own_links"] <= 2 and _size(now) <= _LARGEST_ERROR_PAGE else []
    if not _has_lost_nearly_all(now, usual):
        return []
    message = f"The page has lost nearly all its content: it has {_amounts(now)}, and had {_amounts(usual)}"
    title = f". Its title is “{now['title']}”" if now["title"] else ""
    return [Finding(ERROR_PAGE, evidence.url, message + title, advice=LOST_CONTENT_ADVICE)]


def _has_lost_nearly_all(now: _Figures, usual: _Figures) -> bool:
    """A page that kept its navigation is still the site, however little it has to say today."""
    if _size(usual) < _SMALLEST_PAGE_WITH_MUCH_TO_LOSE or _size(now) > _LARGEST_ERROR_PAGE:
        return False
    if now["own_links"] > max(1, usual["own_links"] / 5):
        return False
    is_another_page = now["title"] != usual["title"] and usual["own_links"] >= 5
    return _size(now) <= _size(usual) * (0.4 if is_another_page else 0.2)


def _size(page: _Figures) -> int:
    return int(page["characters"] + _CHARACTERS_FOR_AN_ITEM * (page["links"] + page["media"]))


def _amounts(page: _Figures) -> str:
    return f"{counted(page['characters'], 'character')} and {counted(page['links'], 'link')}"


def _redirects_away(evidence: Evidence[ContentValue]) -> list[Finding]:
    now, url = evidence.value, evidence.url
    days = [day.summary for day in islice(evidence.earlier(), 1)]
    if not days and not evidence.open:  # it may always have been so
        return []
    domain = site_of(host_of(now["address"]))
    known = (day.summary["domain"] for day in islice(evidence.earlier(), _DAYS_OF_KNOWN_DOMAINS))
    is_new_domain = domain != site_of(host_of(url)) and domain not in known
    if now["login_page"] and (not days or _is_newly_locked(now, days[0], url)):
        message = f"The page now ends on a log-in form, at {now['address']}"
        return [Finding(REDIRECTS_AWAY, url, message, advice=f"Make the page public again; {IF_INTENDED}.")]
    if is_new_domain:
        advice = f"Check the domain's registration, and look for a redirect that an intruder added; {IF_INTENDED}."
        return [Finding(REDIRECTS_AWAY, url, f"The page now redirects to {domain}, at {now['address']}", advice=advice)]
    return []


def _is_newly_locked(now: ContentValue, before: _Figures, url: str) -> bool:
    if LOGIN_WORD.search(url.partition("://")[2].partition("/")[2]):  # the log-in page itself is tracked
        return False
    if before["login_page"]:  # a small page with a log-in box looks like one too
        return now["redirected"] and not before["redirected"] and _size(now) <= _size(before) / 2
    return (now["redirected"] and now["address"][:200] != before["address"]) or _size(now) <= _size(before) / 2


def _leaked_error(evidence: Evidence[ContentValue]) -> list[Finding] | None:
    advice = "Fix its cause, and have the server write errors to its log and not into pages."
    found = [
        Finding(LEAKED_ERROR, evidence.url, f"The page shows “{leak['text']}”", advice=advice, name=leak["name"])
        for leak in evidence.value["leaked_errors"]
    ]
    return None if evidence.is_partial and not found else found


# Another domain's page is told as that, however it looks, so `redirects-away` comes first.
RULES = (
    Rule(REDIRECTS_AWAY, _redirects_away, means_wrong_page=True),
    Rule(ERROR_PAGE, _error_page, means_wrong_page=True),
    Rule(LEAKED_ERROR, _leaked_error),
)
