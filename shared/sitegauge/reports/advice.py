"""Says what to do next about an address that could not be measured."""

import re

from sitegauge.model.failure import ErrorCode, Failure

# The first entry that has the failure's code, and whose pattern is in its message, applies.
_ADVICE = (
    (ErrorCode.INVALID_URL, "", "Give an http or https address. A bare example.com means https://example.com/."),
    (ErrorCode.DNS, "", "Check the spelling of the name, and that this machine can reach the internet."),
    (ErrorCode.CONNECT, "", "The server may be down. If it speaks only plain HTTP, start the address with http://."),
    (
        ErrorCode.TLS,
        "",
        "A browser would warn its visitors too. If the site speaks only plain HTTP, start the address with http://.",
    ),
    (
        ErrorCode.TIMEOUT,
        "^A script on ",
        "The page freezes a visitor's browser too. Look for a loop in its scripts. "
        "To measure it as it is served, run sitegauge scan with --no-browser.",
    ),
    (ErrorCode.TIMEOUT, "", "Try again, or give a slow site longer: run sitegauge scan with --timeout."),
    (
        ErrorCode.REDIRECT_LOOP,
        "",
        "A browser would give up too. Check the redirect rules of the server, the CDN and the application.",
    ),
    (
        ErrorCode.HTTP_STATUS,
        r" answers 401\b",
        "The page asks for a password. Run sitegauge scan with --auth DOMAIN=NAME:PASSWORD.",
    ),
    (ErrorCode.HTTP_STATUS, r" answers 403\b", "The server refuses this visitor. Its owner can let this machine in."),
    (ErrorCode.HTTP_STATUS, r" answers 4(04|10)\b", "Check the address for a typing error, or try the home page."),
    (ErrorCode.HTTP_STATUS, r" answers 429\b", "The site limits how often it is asked. Try again in a few minutes."),
    (ErrorCode.HTTP_STATUS, r" answers 5\d\d\b", "The server has a fault. Try again later, or look in its error log."),
    (ErrorCode.HTTP_STATUS, "", "Open the address in a browser to see what the server wants."),
    (ErrorCode.BLOCKED, "", "The site turns automated visitors away. Its owner can let this machine through."),
    (ErrorCode.SIGN_IN, "", "Save a session with sitegauge login, and run sitegauge scan with --login."),
    (ErrorCode.NOT_HTML, "", "Only web pages can be measured. For a file, scan the page that links to it."),
)


def advice_for(failure: Failure) -> str | None:
    fitting = (text for code, pattern, text in _ADVICE if code == failure.code and re.search(pattern, failure.message))
    return next(fitting, None)
