"""What a load signs in with. It is never part of a capture, a report or a state file."""

import re
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from sitegauge.model.failure import UsageError
from sitegauge.model.secrets.names import is_secret_name, looks_random

HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.A)
# The first ones belong to the connection, and Chromium refuses them. The last would turn a GET into another method.
_RESERVED_HEADER = (
    r"host|connection|keep-alive|te|trailer|upgrade|transfer-encoding|content-length|set-cookie|cookie2|proxy-.*"
    r"|x-(?:http-)?method(?:-override)?"
)
_PUBLIC_HEADER = r"accept(?:-.*)?|user-agent|referer|origin|cache-control|pragma"


@dataclass(frozen=True, slots=True, repr=False)
class Credentials:
    authorizations: Mapping[str, str] = field(default_factory=dict)
    """The Authorization header for each origin that has one."""
    session: Mapping[str, Any] | None = None
    """A signed-in browser's `cookies`, and its storage for some `origins`, as playwright saves them."""
    headers: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The user's own request headers for each origin that has any. They replace ours of the same name."""

    def __bool__(self) -> bool:
        """Whether a load is signed in. A header such as Accept-Language does not make it so."""
        return bool(self.authorizations or self.session) or any(
            name.lower() == "cookie" or is_secret_name(name) or looks_random(value)
            for name, value in self.private_headers()
        )

    def private_headers(self) -> list[tuple[str, str]]:
        """Returns the user's headers, except the standard ones that never hold a secret."""
        pairs = (pair for headers in self.headers.values() for pair in headers.items())
        return [(name, value) for name, value in pairs if not re.fullmatch(_PUBLIC_HEADER, name, re.I)]

    def with_authorization(self, origin: str, header: str | None) -> Self:
        return replace(self, authorizations={**self.authorizations, origin: header}) if header else self


ANONYMOUS = Credentials()


def require_sendable(headers: Mapping[str, str]) -> None:
    """Refuses a header that cannot be sent. The message never repeats what may be a secret."""
    for name, value in headers.items():
        if not HEADER_NAME.fullmatch(name) or not value.strip():
            raise UsageError("--header takes 'Name: value', and one lacks its name, its colon or its value")
        if not (value.isascii() and value.isprintable()):
            raise UsageError(f"--header: the value of {name} may hold only printable ASCII")
        if re.fullmatch(_RESERVED_HEADER, name, re.I):
            raise UsageError(f"--header cannot set {name}")


def without_headers(headers: Mapping[str, str], replaced: Mapping[str, str]) -> dict[str, str]:
    """Returns the headers whose names are not in `replaced`, in any letter case."""
    names = {name.lower() for name in replaced}
    return {name: value for name, value in headers.items() if name.lower() not in names}


def basic_authorization(name_and_password: bytes) -> str:
    return f"Basic {b64encode(name_and_password).decode()}"
