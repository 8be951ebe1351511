"""Says whether a failed load is the site's fault, and what to do about it. This is the rule `down`."""

from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.failure_reason import FailureReason
from sitegauge.model.finding import Finding

DOWN = "down"

# The most particular advice counts: by reason, then by status, then by code. Without advice it is not the site's fault.
_BY_REASON: dict[FailureReason | None, str | None] = {
    FailureReason.THIS_MACHINE: None,
    FailureReason.NEEDS_BROWSER: None,
    FailureReason.DROPPED: "Look in the server's log for a worker that crashed or ran out of memory.",
    FailureReason.UNREADABLE: "Check the headers and the compression that the server and its proxies send.",
    FailureReason.CERTIFICATE_DATES: "Renew the certificate, and find out why it was not renewed in time.",
    FailureReason.CERTIFICATE_NAME: "Install a certificate that is valid for this host name.",
    FailureReason.CERTIFICATE_AUTHORITY: "Install a certificate from a public authority, with its intermediates.",
    FailureReason.CERTIFICATE_REVOKED: "Replace the certificate, which its authority has revoked.",
    FailureReason.BAD_REDIRECT: "Correct the address in the redirect.",
    **dict.fromkeys(
        (FailureReason.SCRIPT_LOOP, FailureReason.NOTHING_SHOWN),
        "Look for a script or a style sheet that keeps the page from showing.",
    ),
}
_BY_STATUS: dict[int | None, str | None] = {
    **dict.fromkeys(range(300, 400), "Give the redirect a Location header."),
    401: "Remove the page's password, or give sitegauge the credentials if it should have one.",
    403: "Check the files' permissions, and whether a firewall turns away more than this scan.",
    **dict.fromkeys((404, 410), "Restore the page or redirect its address, or track its new address."),
    429: None,  # the site is up, and asks this one client to slow down
    503: "Switch the maintenance mode off, or check whether the application is stopped or overloaded.",
    **dict.fromkeys(
        (502, 504, *range(520, 530)), "Check that the application behind the proxy or the CDN runs and answers in time."
    ),
}
_BY_CODE = {
    ErrorCode.DNS: "Check that the domain is still registered and that its DNS records are in place.",
    ErrorCode.CONNECT: "Check that the web server is running and that no firewall is in the way.",
    ErrorCode.TLS: "Check the server's certificate, and that it speaks TLS 1.2 or later on this port.",
    ErrorCode.TIMEOUT: "Check the server's load, and what it is waiting for.",
    ErrorCode.REDIRECT_LOOP: "Check the redirect rules of the server, the CDN and the application against each other.",
    ErrorCode.HTTP_STATUS: "Look in the server's error log for this request.",
}


def down_finding(url: str, failure: Failure) -> Finding | None:
    """Returns None for a failure that is not the site's fault, such as a bot challenge or a crash of our browser."""
    advice = _BY_REASON.get(failure.reason, _BY_STATUS.get(failure.status, _BY_CODE.get(failure.code)))
    return Finding(DOWN, url, failure.message, advice=advice) if advice else None
