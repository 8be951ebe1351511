"""Words the failures that both served and rendered loads report."""

from sitegauge.capture.limits import MB
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.failure_reason import FailureReason, reason_of_tls_error


class DroppedConnection(Failure):
    """The server accepted the connection and closed it early, as some do to clients that they do not know."""

    def __init__(self, host: str) -> None:
        message = f"{host} closed the connection before its answer was complete"
        super().__init__(ErrorCode.CONNECT, message, reason=FailureReason.DROPPED)


class UnreadableAnswer(Failure):
    """The answer breaks the rules of HTTP in a way that libcurl refuses, and that a browser may forgive."""

    def __init__(self, host: str, reason: str) -> None:
        message = f"The answer of {host} cannot be read, though a browser may show it: {reason}"
        super().__init__(ErrorCode.CONNECT, message, retryable=False, reason=FailureReason.NEEDS_BROWSER)


class Unreachable(Failure):
    """Nothing at the host's port accepted the connection."""

    def __init__(self, host: str) -> None:
        super().__init__(ErrorCode.CONNECT, f"Could not connect to {host}")


def forbidden(host: str) -> Failure:
    # The resolved address stays out of the message: an API's caller must not learn the private network's layout.
    return Failure(ErrorCode.FORBIDDEN_ADDRESS, f"{host} is not a public address, and SITEGAUGE_ALLOW does not list it")


def insecure(host: str, error: str) -> Failure:
    return Failure(ErrorCode.TLS, f"No secure connection to {host}: {error}", reason=reason_of_tls_error(error))


def too_large(what: str, limit: int) -> Failure:
    return Failure(ErrorCode.TOO_LARGE, f"{what} is larger than {limit / MB:g} MB")


def redirect_loop(url: str) -> Failure:
    return Failure(ErrorCode.REDIRECT_LOOP, f"{url} redirects or reloads without end")
