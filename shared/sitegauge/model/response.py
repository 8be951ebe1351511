"""Holds one answer from a server, with the redirects that led to it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, Self

from sitegauge.model.secrets.names import is_secret_name
from sitegauge.model.secrets.redaction import REDACTED
from sitegauge.model.target import without_credentials

HTML_TYPES = ("text/html", "application/xhtml+xml")
_URL_HEADERS = {"location", "content-location"}
_CHARSET = re.compile(r""";\s*charset\s*=\s*["']?([^\s;,"']+)""", re.I)


class Headers(tuple[tuple[str, str], ...]):
    """Lower-case names with their values, in order and with repeats."""

    __slots__ = ()

    @classmethod
    def received(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        """Builds headers from the wire, and drops cookie values and credentials. Every load must use it."""
        return cls([(name.lower(), _redact(name.lower(), value)) for name, value in pairs])

    def all(self, name: str) -> list[str]:
        return [value for key, value in self if key == name]

    def first(self, name: str) -> str:
        """Returns the header's first value, or an empty text if it is absent."""
        for key, value in self:
            if key == name:
                return value
        return ""

    @property
    def media_type(self) -> str:
        return self.content_type.partition(";")[0].partition(",")[0].strip().lower()

    @property
    def charset(self) -> str | None:
        match = _CHARSET.search(self.content_type)
        return match[1] if match else None

    @property
    def content_type(self) -> str:
        for key, value in reversed(self):  # of several, a browser takes the last
            if key == "content-type":
                return value
        return ""


def is_json(media_type: str) -> bool:
    return media_type.endswith(("/json", "+json"))


def _redact(name: str, value: str) -> str:
    if name == "set-cookie":
        pair, semicolon, attributes = value.partition(";")
        cookie_name = pair.partition("=")[0].strip() if "=" in pair else ""
        return f"{cookie_name}={REDACTED}{semicolon}{attributes}"
    if name in _URL_HEADERS:
        return without_credentials(value)
    return REDACTED if is_secret_name(name) or "cookie" in name else value


@dataclass(frozen=True, slots=True)
class Redirect:
    """A response that sent the visitor on to `location`."""

    url: str
    status: int
    headers: Headers
    location: str
    kind: Literal["http", "refresh", "script"] = "http"


@dataclass(frozen=True, slots=True)
class Timings:
    """A request's times in milliseconds. The first three are phases, and the last two count from its start."""

    dns: float = 0
    connect: float = 0
    tls: float = 0
    first_byte: float = 0
    total: float = 0


@dataclass(frozen=True, slots=True)
class Response:
    url: str
    status: int
    headers: Headers = field(default=Headers())
    body: bytes = field(default=b"", repr=False)
    """The body is decompressed, but not yet decoded into text."""
    redirects: tuple[Redirect, ...] = ()
    timings: Timings = field(default=Timings())
    protocol: str = ""
    address: str = ""
    transferred: int = 0
    """Bytes of the body as they came over the wire."""
