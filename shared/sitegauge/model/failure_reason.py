"""Tells apart the failures of one code, so that nothing is decided by the words of a message."""

import re
from enum import StrEnum


class FailureReason(StrEnum):
    THIS_MACHINE = "this_machine"
    """This machine was offline or short of resources, or sitegauge's own work took too long."""
    DROPPED = "dropped"
    UNREADABLE = "unreadable"
    NEEDS_BROWSER = "needs_browser"
    """libcurl refuses the answer, but a browser may show it."""
    SCRIPT_LOOP = "script_loop"
    NOTHING_SHOWN = "nothing_shown"
    BAD_REDIRECT = "bad_redirect"
    EMPTY_BODY = "empty_body"
    CERTIFICATE_DATES = "certificate_dates"
    CERTIFICATE_NAME = "certificate_name"
    CERTIFICATE_AUTHORITY = "certificate_authority"
    CERTIFICATE_REVOKED = "certificate_revoked"


# What OpenSSL, Windows, curl and Chromium call each fault.
_TLS_ERRORS = {
    "expired|not yet valid|not time valid|EXPIRED|DATE_INVALID": FailureReason.CERTIFICATE_DATES,
    "subject name|certificate name|WRONG_PRINCIPAL|CN_NO_MATCH|COMMON_NAME": FailureReason.CERTIFICATE_NAME,
    "self.signed|issuer|(?i:untrusted.?root)|chain is incomplete|AUTHORITY": FailureReason.CERTIFICATE_AUTHORITY,
    "(?i:revoked)": FailureReason.CERTIFICATE_REVOKED,
}
_LOCAL_ERRORS = "ERR_(INTERNET_DISCONNECTED|NETWORK_CHANGED|INSUFFICIENT_RESOURCES|OUT_OF_MEMORY|ABORTED|SOCKS|PROXY)"

# The wordings of the releases that stored no reason. They do not follow today's messages.
_OLD_WORDINGS = {
    "dns": {"is offline$": FailureReason.THIS_MACHINE},
    "connect": {
        f": {_LOCAL_ERRORS}": FailureReason.THIS_MACHINE,
        "closed the connection": FailureReason.DROPPED,
        "cannot be read|could not load": FailureReason.UNREADABLE,
    },
    "tls": {f": .*({words})": reason for words, reason in _TLS_ERRORS.items()},
    "timeout": {
        "could not be (rendered|audited|drawn)|^Lighthouse": FailureReason.THIS_MACHINE,
        "^A script on ": FailureReason.SCRIPT_LOOP,
        "showed nothing": FailureReason.NOTHING_SHOWN,
    },
    "invalid_url": {" redirects to ": FailureReason.BAD_REDIRECT},
    "not_html": {"an empty body$": FailureReason.EMPTY_BODY},
}


def reason_of_tls_error(error: str) -> FailureReason | None:
    """Reads what the TLS library said, without the quoted names of hosts, which may hold any word."""
    return _first_match(_TLS_ERRORS, re.sub(r"'[^']*'", "", error))


def reason_of_browser_error(error: str) -> FailureReason:
    return FailureReason.THIS_MACHINE if re.search(_LOCAL_ERRORS, error) else FailureReason.UNREADABLE


def read_old_message(code: str, message: str) -> tuple[FailureReason | None, int | None]:
    """Returns the reason and the HTTP status of a failure that was stored without them."""
    status = re.search(r" answers (\d{3})\b", message) if code == "http_status" else None
    return _first_match(_OLD_WORDINGS.get(code, {}), message), int(status[1]) if status else None


def _first_match(reasons: dict[str, FailureReason], text: str) -> FailureReason | None:
    return next((reason for pattern, reason in reasons.items() if re.search(pattern, text)), None)
