"""The address that a user asked for, parsed once."""

import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import unquote_to_bytes

from ada_url import URL

from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.secrets.credentials import basic_authorization

MAX_URL_LENGTH = 8000
_MAX_KEY_LENGTH = 1000  # DynamoDB takes 1,024 bytes in a sort key

# "mailto:x" and "https://x" name a scheme; "localhost:8000" and "me:secret@example.com" do not.
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:/|(?:about|blob|data|file|https?|javascript|mailto|tel|view-source):", re.I)
_USER_AND_PASSWORD = re.compile(r"^((?:[a-z][a-z0-9+.-]*:)?[/\\]{2,})[^/\\?#]*@", re.I)
_HOST = re.compile(r"\[.+\]|[\w-]+(?:\.[\w-]+)*\.?")


@dataclass(frozen=True, slots=True)
class Target:
    """A normalised http or https URL, free of credentials. The fragment stays, since an app may route by it."""

    url: str
    host: str
    origin: str
    authorization: str | None = field(default=None, repr=False, compare=False)
    """The Authorization header for `origin` alone, if the user wrote a name and password into the URL."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """A bare `example.com` means `https://example.com/`. Raises an `invalid_url` failure."""
        text = text.strip()
        if len(text) > MAX_URL_LENGTH:
            raise Failure(ErrorCode.INVALID_URL, f"The URL is longer than {MAX_URL_LENGTH:,} characters")
        try:
            url = URL(text if _SCHEME.match(text) else f"https://{text}")
        except ValueError:
            raise _invalid(text, "is not a valid URL") from None
        href, host = url.href, url.hostname  # Each attribute is a call into the parser's library, and lists are long.
        if not href.startswith(("http:", "https:")):
            raise _invalid(text, "is not an http or https URL")
        if not _HOST.fullmatch(host) or (text.startswith("/") and not text.startswith("//")):
            raise _invalid(text, "has no valid host name")
        authorization = None
        if "@" in href and (url.username or url.password):
            authorization = basic_authorization(unquote_to_bytes(f"{url.username}:{url.password}"))
            url.username = url.password = ""
            href = url.href
        # Without credentials, the origin is what comes before the path.
        return cls(href, host, href[: href.index("/", len("https://"))], authorization)

    @classmethod
    def entered(cls, text: str) -> Self:
        """For an address that is new to us. A stored site goes through `parse`, so that it always opens."""
        target = cls.parse(text)
        last_label = target.host.removesuffix(".").rpartition(".")[2]
        if last_label.startswith("-") or last_label.endswith("-") or not last_label.strip("_"):
            raise _invalid(text, "has no valid host name")
        return target

    @property
    def key(self) -> str:
        """The site's name in the store: its URL without `https://` and without a lone `/`."""
        whole_site = self.url == f"{self.origin}/"
        key = (self.origin if whole_site else self.url).removeprefix("https://")
        if len(key) <= _MAX_KEY_LENGTH:
            return key
        from hashlib import sha256

        return f"{key[: _MAX_KEY_LENGTH - 65]}~{sha256(key.encode()).hexdigest()}"


def without_credentials(text: str) -> str:
    """Of a URL or of a relative reference."""
    return _USER_AND_PASSWORD.sub(r"\1", text) if "@" in text else text


def _invalid(text: str, problem: str) -> Failure:
    return Failure(ErrorCode.INVALID_URL, f"{printable_url(text)!r} {problem}")


def printable_url(text: str) -> str:
    """What a user typed, safe to report although it did not parse: a password may hold `/`, `?` or `#`."""
    scheme, slashes, rest = text.strip().partition("://")
    if "@" in rest:
        return f"{scheme}{slashes}{rest.rpartition('@')[2]}"[:200]
    return text.strip().rpartition("@")[2][:200]
