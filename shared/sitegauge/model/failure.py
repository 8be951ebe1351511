"""The closed list of ways in which a measurement fails."""

from enum import StrEnum
from typing import Any, Self

from sitegauge.model.failure_reason import FailureReason, read_old_message


class ErrorCode(StrEnum):
    INVALID_URL = "invalid_url"
    FORBIDDEN_ADDRESS = "forbidden_address"
    DNS = "dns"
    CONNECT = "connect"
    TLS = "tls"
    TIMEOUT = "timeout"
    REDIRECT_LOOP = "redirect_loop"
    HTTP_STATUS = "http_status"
    BLOCKED = "blocked"
    SIGN_IN = "sign_in"
    NOT_HTML = "not_html"
    NOT_IMAGE = "not_image"
    BROKEN_IMAGE = "broken_image"
    TOO_LARGE = "too_large"
    BROWSER_UNAVAILABLE = "browser_unavailable"
    BROWSER_CRASH = "browser_crash"
    INTERNAL = "internal"


NOT_THE_SITE = frozenset({ErrorCode.HTTP_STATUS, ErrorCode.BLOCKED, ErrorCode.SIGN_IN})
"""A server answered, but with an error page, a bot challenge or a sign-in form in place of the site's page."""

_PASSING_TROUBLE = {ErrorCode.DNS, ErrorCode.CONNECT, ErrorCode.TIMEOUT, ErrorCode.BROWSER_CRASH}


class Failure(Exception):  # noqa: N818 - it is stored and reported as data more often than it is raised
    """Why a site could not be measured. `retryable` says whether another attempt may well succeed.

    The message is for people. Code decides by `code`, and within one code by `reason` or the HTTP `status`.
    """

    def __init__(
        self,
        code: ErrorCode,
        message: str,
        retryable: bool | None = None,
        reason: FailureReason | None = None,
        status: int | None = None,
    ) -> None:
        self.code = code
        self.message = message
        self.retryable = code in _PASSING_TROUBLE if retryable is None else retryable
        self.reason = reason
        self.status = status
        super().__init__(code, message, self.retryable, reason, status)

    def __str__(self) -> str:
        return self.message

    def __reduce__(self) -> tuple[type["Failure"], tuple[Any, ...]]:
        """Copies and pickles as a plain failure, since subclasses take other arguments."""
        return Failure, self.args

    def with_message(self, message: str) -> "Failure":
        return Failure(self.code, message, self.retryable, self.reason, self.status)

    def to_dict(self) -> dict[str, Any]:
        return {
            "code": self.code.value,
            "message": self.message,
            "retryable": self.retryable,
            **({"reason": self.reason.value} if self.reason else {}),
            **({"status": self.status} if self.status else {}),
        }

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        reason = FailureReason(fields["reason"]) if "reason" in fields else None
        status = fields.get("status")
        if not (reason or status):
            reason, status = read_old_message(fields["code"], fields["message"])
        return cls(ErrorCode(fields["code"]), fields["message"], fields["retryable"], reason, status)


class UsageError(ValueError):
    """The caller's own mistake: a wrong option, setting or file. Exit status 2, or HTTP 400."""


class StoreError(Exception):
    """The store cannot be opened, read or written."""
