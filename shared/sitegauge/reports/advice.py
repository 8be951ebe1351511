"""Says what to do next about an address that could not be measured."""

from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.failure_reason import FailureReason

_SCRIPT_LOOP = (
    "The page freezes a visitor's browser too. Look for a loop in its scripts. "
    "To measure it as it is served, run sitegauge scan with --no-browser."
)
_BY_STATUS: dict[int | None, str] = {
    401: "The page asks for a password. Run sitegauge scan with --auth DOMAIN=NAME:PASSWORD.",
    403: "The server refuses this visitor. Its owner can let this machine in.",
    **dict.fromkeys((404, 410), "Check the address for a typing error, or try the home page."),
    429: "The site limits how often it is asked. Try again in a few minutes.",
    **dict.fromkeys(range(500, 600), "The server has a fault. Try again later, or look in its error log."),
}
_BY_CODE = {
    ErrorCode.INVALID_URL: "Give an http or https address. A bare example.com means https://example.com/.",
    ErrorCode.DNS: "Check the spelling of the name, and that this machine can reach the internet.",
    ErrorCode.CONNECT: "The server may be down. If it speaks only plain HTTP, start the address with http://.",
    ErrorCode.TLS: (
        "A browser would warn its visitors too. If the site speaks only plain HTTP, start the address with http://."
    ),
    ErrorCode.TIMEOUT: "Try again, or give a slow site longer: run sitegauge scan with --timeout.",
    ErrorCode.REDIRECT_LOOP: (
        "A browser would give up too. Check the redirect rules of the server, the CDN and the application."
    ),
    ErrorCode.HTTP_STATUS: "Open the address in a browser to see what the server wants.",
    ErrorCode.BLOCKED: "The site turns automated visitors away. Its owner can let this machine through.",
    ErrorCode.SIGN_IN: "Save a session with sitegauge login, and run sitegauge scan with --login.",
    ErrorCode.NOT_HTML: "Only web pages can be measured. For a file, scan the page that links to it.",
}


def advice_for(failure: Failure) -> str | None:
    if failure.reason is FailureReason.SCRIPT_LOOP:
        return _SCRIPT_LOOP
    return _BY_STATUS.get(failure.status) or _BY_CODE.get(failure.code)
