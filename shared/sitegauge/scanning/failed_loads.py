"""Says whether a failed load is the site's fault, and what to do about it. This is the rule `down`."""

import re

from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.finding import Finding

DOWN = "down"

# Stored days keep only a failure's code and message, so the causes are told apart by the message. The first that
# fits counts. One without advice is not the site's fault, and neither is a code that is not listed.
_ADVICE: dict[ErrorCode, dict[str, str | None]] = {
    ErrorCode.DNS: {
        "is offline$": None,
        "": "Check that the domain is still registered and that its DNS records are in place.",
    },
    ErrorCode.CONNECT: {
        "ERR_(INTERNET_DISCONNECTED|NETWORK_CHANGED|INSUFFICIENT_RESOURCES|OUT_OF_MEMORY|ABORTED|SOCKS|PROXY)": None,
        "closed the connection": "Look in the server's log for a worker that crashed or ran out of memory.",
        "cannot be read|could not load": "Check the headers and the compression that the server and its proxies send.",
        "": "Check that the web server is running and that no firewall is in the way.",
    },
    ErrorCode.TLS: {
        "expired|not yet valid|DATE_INVALID": "Renew the certificate, and find out why it was not renewed in time.",
        "subject name|COMMON_NAME": "Install a certificate that is valid for this host name.",
        "self.signed|issuer|AUTHORITY": "Install a certificate from a public authority, with its intermediates.",
        "(?i:revoked)": "Replace the certificate, which its authority has revoked.",
        "": "Check the server's certificate, and that it speaks TLS 1.2 or later on this port.",
    },
    ErrorCode.TIMEOUT: {
        "could not be (rendered|audited|drawn)|^Lighthouse": None,  # our own work took too long
        "A script on|showed nothing": "Look for a script or a style sheet that keeps the page from showing.",
        "": "Check the server's load, and what it is waiting for.",
    },
    ErrorCode.REDIRECT_LOOP: {
        "": "Check the redirect rules of the server, the CDN and the application against each other."
    },
    ErrorCode.INVALID_URL: {" redirects to ": "Correct the address in the redirect."},
    ErrorCode.HTTP_STATUS: {
        " answers 429": None,  # the site is up, and asks this one client to slow down
        " answers 401": "Remove the page's password, or give sitegauge the credentials if it should have one.",
        " answers 403": "Check the files' permissions, and whether a firewall turns away more than this scan.",
        " answers 4(04|10)": "Restore the page or redirect its address, or track its new address.",
        " answers 503": "Switch the maintenance mode off, or check whether the application is stopped or overloaded.",
        r" answers 5(02|04|2\d)": "Check that the application behind the proxy or the CDN runs and answers in time.",
        r" answers 3\d\d": "Give the redirect a Location header.",
        "": "Look in the server's error log for this request.",
    },
}


def down_finding(url: str, failure: Failure) -> Finding | None:
    """Returns None for a failure that is not the site's fault, such as a bot challenge or a crash of our browser."""
    causes = _ADVICE.get(failure.code, {})
    advice = next((advice for cause, advice in causes.items() if re.search(cause, failure.message)), None)
    return Finding(DOWN, url, failure.message, advice=advice) if advice else None
