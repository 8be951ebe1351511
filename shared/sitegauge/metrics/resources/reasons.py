"""Names the reasons for which a request fails, and says each in words, with advice."""

from typing import NamedTuple

from sitegauge.model.failure import ErrorCode


class Reason(NamedTuple):
    word: str
    detail: str = ""


_RESTORE = "Restore the file, or correct the address that refers to it."
_CHECK_HOST = "Check that the host still exists and answers, or serve the file from the site itself."
REASONS = {
    "status": ("answers {detail}", _RESTORE),
    "type": ("is sent as {detail}, so the browser does not use it", "Send the real file, with its own Content-Type."),
    "not_an_image": ("is not an image that the browser can show", _RESTORE),
    "not_a_font": ("is not a font that the browser can read", _RESTORE),
    "integrity": ("does not match its integrity hash", "Find out why the file changed, and then update the hash."),
    "integrity_without_cors": (
        "has an integrity hash, but is not asked for with CORS",
        "Add `crossorigin` to its tag.",
    ),
    "csp": ("is blocked by the Content-Security-Policy", "Allow its source in the policy, or stop loading it."),
    "mixed_content": ("is blocked as plain HTTP on an HTTPS page", "Load it over HTTPS."),
    "cors": ("is blocked for lack of a CORS header", "Send it with an Access-Control-Allow-Origin header."),
    "blocked": ("is blocked by the browser ({detail})", "Check that the address gives the file, and to other origins."),
    "dns": ("is on a host whose name does not resolve", _CHECK_HOST),
    "connection": ("could not be fetched from its host", _CHECK_HOST),
    "tls": ("is on a host without a valid secure connection", "Renew or correct that host's certificate."),
    "redirect_loop": ("redirects in a loop", "Check the redirect rules that apply to this address."),
    "rate_limit": ("answers 429", ""),
    "guard": ("is on an address that sitegauge may not contact", ""),
    "unfinished": ("was given up ({detail})", ""),
}
"""What a message says of the file, and the advice."""
NOT_THE_SITES_FAULT = frozenset(word for word, (_, advice) in REASONS.items() if not advice)

_BY_CODE: dict[str, str] = {
    ErrorCode.DNS: "dns",
    ErrorCode.CONNECT: "connection",
    ErrorCode.TLS: "tls",
    ErrorCode.REDIRECT_LOOP: "redirect_loop",
    ErrorCode.FORBIDDEN_ADDRESS: "guard",
    "csp": "csp",
    "mixed-content": "mixed_content",
    "integrity": "integrity",
}
_BY_PART_OF_ERROR = {
    "TOO_MANY_REDIRECTS": "redirect_loop",
    "_CERT": "tls",
    "_SSL_": "tls",
    "BLOCKED_BY_CSP": "csp",
    "BLOCKED_BY_ORB": "blocked",
    "BLOCKED_BY_RESPONSE": "blocked",
    "UNSAFE_PORT": "blocked",
    **dict.fromkeys(("CONNECTION", "EMPTY_RESPONSE", "_HTTP", "CONTENT_", "CHUNKED", "RESPONSE_HEADERS"), "connection"),
}


def reason_of_problem(problem: str) -> Reason:
    """Reads the problem that a gap in the capture gives for a style sheet or script."""
    if problem.startswith("status "):
        return Reason("rate_limit" if problem == "status 429" else "status", problem.removeprefix("status "))
    if problem.startswith("sent as ") or problem == "an HTML page":
        return Reason("type", problem.removeprefix("sent as ")[:100].replace("an HTML page", "text/html"))
    return reason_of_error(problem)


def reason_of_error(error: str) -> Reason:
    """Reads one of our error codes or Chromium's. One that is not known may be of our making, and blames nobody."""
    if error in _BY_CODE:
        return Reason(_BY_CODE[error])
    return Reason(next((word for part, word in _BY_PART_OF_ERROR.items() if part in error), "unfinished"), error[:100])
