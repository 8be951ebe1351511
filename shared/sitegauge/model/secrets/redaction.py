"""Masks secrets: known values wherever a site repeats them, and secret-looking URL parameters in any text."""

import html
import json
import re
from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote, quote_plus, unquote

from sitegauge.model.failure import Failure
from sitegauge.model.secrets.credentials import Credentials
from sitegauge.model.secrets.names import is_secret_name, is_secret_parameter, is_setting_name, looks_random

if TYPE_CHECKING:
    from ahocorasick_rs import BytesAhoCorasick

Data = TypeVar("Data")

REDACTED = "[redacted]"
MAX_RECEIVED_BYTES = 250_000
"""Limits the secrets that one scan or check remembers, since a site may set a new cookie with each answer."""

# The separators may be percent-encoded, as they are when one URL is a parameter of another.
_PARAMETER_NAME = re.compile(r"(?:[?&;#]|%3F|%26|\\u0026)((?:[\w.\[\]-]|%5[BD]){1,100})(=|%3D)", re.I)
_PARAMETER_VALUE = re.compile(r"""[^\s&#"<>\\]*[^\s&#"<>\\'.,:;)]""")
_PIECE = re.compile(r"[A-Za-z0-9_-]{8,}")
_TOKEN = re.compile(r"[A-Za-z0-9_+/=.~-]+")
# A page has its own uses for these, so masking them would change what it says.
_COMMON_PASSWORD = re.compile(r".{0,5}|[A-Za-z][a-z]{0,8}|\d{0,7}", re.S)
_COMMON_VALUE = re.compile(r"(?:[A-Za-z][a-z]{0,14}(?:[ _-]|$)){1,2}|\d*+[.:-][\d.:TZ-]*")
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")
_COLOR = re.compile(rb"#(?:[0-9a-fA-F]{2}){3,4}")
_FIELD_NAME = re.compile(r"[a-z_]{1,16}")
_CHUNK = 16
_UNESCAPED_IN_A_QUERY = "!$%&()*+,/:;=?@[\\]^`{|}"


class Secrets:
    """The credentials that were sent to a site, and the secret cookies and headers that it sent back."""

    def __init__(self, *sent: Credentials) -> None:
        self._sent: set[str] = set()
        self._received: set[str] = set()
        self._received_bytes = 0
        self._common_passwords: set[str] = set()
        self._public: set[str] = set()
        self._finder: tuple[int, BytesAhoCorasick | None] = (0, None)
        for credentials in sent:
            for header in credentials.authorizations.values():
                self._note_authorization(header)
            for name, value in credentials.private_headers():
                self._note_own_header(name, value)
            self._sent.update(_stored_secrets("", credentials.session))

    def __bool__(self) -> bool:
        return bool(self._sent or self._received)

    def note_header(self, name: str, value: str) -> None:
        """Remembers any secret in a response header, which is given as it came over the wire."""
        if name.lower() == "set-cookie":
            cookie, equals, content = value.partition(";")[0].partition("=")
            self.note_cookie(*((cookie.strip(), content) if equals else ("", cookie)))
        elif is_secret_name(name):
            self.note_cookie(name, value.strip().removeprefix("Bearer "))

    def note_cookie(self, name: str, value: str) -> None:
        if self._received_bytes < MAX_RECEIVED_BYTES:
            new = set(_secret_parts(name, value)) - self._received
            self._received |= new
            self._received_bytes += sum(map(len, new))

    def note_public(self, texts: Iterable[str]) -> None:
        """Remembers public texts, such as a host's name. A cookie that repeats one of them is no secret."""
        self._public.update(texts)

    def mask(self, data: Data) -> Data:
        """Returns a copy in which each secret is as many x's, so that sizes and offsets hold."""
        if not (finder := self._current_finder()):
            return data
        masked: Data = _map_texts(data, partial(self._mask_text, finder))
        return masked

    def redact(self, url: str) -> str:
        """Returns the address with `[redacted]` for each secret, so that nobody takes it for one that works."""
        masked = self.mask(url)
        return url if masked == url else re.sub("x{6,}", REDACTED, masked)

    def _note_authorization(self, header: str) -> None:
        scheme, _, token = header.partition(" ")
        secrets = [token or scheme]
        if scheme == "Basic" and _BASE64.fullmatch(token):
            pair = b64decode(token).decode(errors="replace")
            name, _, password = pair.partition(":")
            # Some services take a key as the name, with no password to speak of.
            secrets = [password or name, *_secret_parts("", name)]
            self._sent.update([token, token.rstrip("="), *([pair] if name and password else [])])
        self._note_sent(secrets)

    def _note_own_header(self, name: str, value: str) -> None:
        if name.lower().endswith("authorization") or value.startswith("Bearer "):
            self._note_authorization(value)
        elif name.lower() == "cookie":
            cookies = (cookie.strip().partition("=") for cookie in value.split(";"))
            self._note_sent([value, *(content for cookie, _, content in cookies if not is_setting_name(cookie))])
        elif is_secret_name(name) or looks_random(value):
            self._note_sent([value])
        elif not _COMMON_PASSWORD.fullmatch(value):
            self._received.add(value)  # Unlike a credential, it may turn out to be public, as a host's name is.

    def _note_sent(self, secrets: Iterable[str]) -> None:
        for secret in secrets:
            if _COMMON_PASSWORD.fullmatch(secret):
                self._common_passwords.add(secret)
            else:
                self._sent.update([secret, *filter(looks_random, _PIECE.findall(secret))])

    def _current_finder(self) -> "BytesAhoCorasick | None":
        known = len(self._sent) + len(self._received) + len(self._public)
        if known != self._finder[0]:
            public = " ".join(self._public)
            secrets = self._sent | {secret for secret in self._received.copy() if secret not in public}
            self._finder = known, _finder_of(secrets) if secrets or self._common_passwords else None
        return self._finder[1]

    def _mask_text(self, finder: "BytesAhoCorasick", text: str | bytes) -> str | bytes:
        if isinstance(text, bytes):
            return _blank_matches(finder, text)
        if self._common_passwords:
            text = _replace_parameters(text, lambda old: "x" * len(old) if old in self._common_passwords else old)
        return _blank_matches(finder, text.encode(errors="surrogatepass")).decode(errors="surrogatepass")


def mask_parameters(data: Data) -> Data:
    """Returns a copy in which the value of each secret-looking URL parameter reads `[redacted]`."""
    masked: Data = _map_texts(data, lambda text: _replace_parameters(text, lambda _: REDACTED))
    return masked


def _replace_parameters(text: str | bytes, replacement: Callable[[str], str]) -> Any:
    if isinstance(text, bytes):
        return _replace_parameters(text.decode(errors="surrogateescape"), replacement).encode(errors="surrogateescape")
    parts, done = [], 0
    for name in _PARAMETER_NAME.finditer(text):
        is_secret = name.start() >= done and is_secret_parameter(unquote(name[1]))
        if is_secret and (value := _PARAMETER_VALUE.match(text, name.end())):
            parts += [text[done : value.start()], replacement(value[0])]
            done = value.end()
    return "".join([*parts, text[done:]])


def _secret_parts(name: str, written: str) -> Iterator[str]:
    """Yields the secrets in a value, and leaves out words, such as a user's name, that the page needs elsewhere."""
    if is_setting_name(name):
        return
    value = unquote(written).strip('" ')
    pieces = [piece for piece in _PIECE.findall(value) if looks_random(piece)]
    yield from pieces
    if is_secret_name(name):
        if not (_COMMON_PASSWORD.fullmatch(value) or _COMMON_VALUE.fullmatch(value) or value.startswith(("{", "["))):
            yield value
    elif _TOKEN.fullmatch(value) and "=" not in value.rstrip("=") and not value.startswith("/") and looks_random(value):
        yield value


def _stored_secrets(name: str, stored: object, depth: int = 0) -> Iterator[str]:
    """Yields the secrets in a saved session's cookies and storage, whose values are often JSON themselves."""
    match stored:
        case _ if depth > 20:
            return
        case {"name": str(own_name), "value": value}:
            yield from _stored_secrets(own_name, value, depth + 1)
        case dict():
            for key in stored.keys() - {"origin"}:
                yield from _stored_secrets(key, stored[key], depth + 1)
        case list():
            for each in stored:
                yield from _stored_secrets(name, each, depth + 1)
        case str():
            if stored.startswith(("{", "[")):
                with suppress(ValueError, RecursionError):
                    yield from _stored_secrets(name, json.loads(stored), depth + 1)
                    return
            yield from _secret_parts(name, stored)


def _finder_of(secrets: set[str]) -> "BytesAhoCorasick":
    from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

    patterns = {spelling.encode(errors="replace") for secret in secrets for spelling in _spellings(secret)}
    return BytesAhoCorasick(list(patterns), MatchKind.LeftmostLongest, implementation=Implementation.ContiguousNFA)


def _spellings(secret: str) -> Iterator[str]:
    """Yields the ways in which a URL, JSON and markup write a secret."""
    yield secret
    if _PIECE.fullmatch(secret):
        # Messages and values cut long texts short, so a long token is also known by its parts.
        chunks = (secret[start : start + _CHUNK] for start in range(0, len(secret) - _CHUNK + 1, _CHUNK))
        yield from (chunk for chunk in chunks if len(set(chunk)) > 5 and looks_random(secret))
        return
    raw = secret.encode(errors="replace")
    for encoded in (quote(raw, safe=""), quote(raw), quote_plus(raw), quote(raw, safe=_UNESCAPED_IN_A_QUERY)):
        yield from (encoded, re.sub("%..", lambda escape: escape[0].lower(), encoded), quote(encoded, safe=""))
    for escaped in (json.dumps(secret)[1:-1], json.dumps(secret, ensure_ascii=False)[1:-1]):
        yield from (escaped, escaped.replace("/", "\\/"), re.sub("[<>&]", lambda c: f"\\u{ord(c[0]):04x}", escaped))
    yield from (html.escape(secret), html.escape(secret, quote=False))


def _blank_matches(finder: "BytesAhoCorasick", text: bytes) -> bytes:
    if not (matches := finder.find_matches_as_indexes(text)):
        return text
    blanked = bytearray(text)
    for _, start, end in matches:
        if not _COLOR.fullmatch(text, max(start - 1, 0), end):
            blanked[start:end] = b"x" * (end - start)
    return bytes(blanked)


def _map_texts(data: Any, change: Callable[[Any], Any]) -> Any:
    """Applies `change` to every text in the data. Whatever holds no changed text is returned itself."""
    match data:
        case str() | bytes():
            changed = change(data)
        case tuple() | list():
            items = [_map_texts(each, change) for each in data]
            changed = getattr(data, "_make", type(data))(items)
        case dict():
            changed = {}
            for key, each in data.items():
                new_key = key if _FIELD_NAME.fullmatch(str(key)) else _map_texts(key, change)
                while new_key is not key and (new_key in changed or new_key in data):  # two entries stay two
                    new_key += "x"
                changed[new_key] = _map_texts(each, change)
        case Failure():
            message = _map_texts(data.message, change)
            return data if message is data.message else data.with_message(message)
        case _ if is_dataclass(data) and not isinstance(data, type):
            names = _text_fields(type(data))
            changed = replace(data, **{name: _map_texts(getattr(data, name), change) for name in names})
        case _:
            return data
    return data if changed == data else changed


@lru_cache
def _text_fields(kind: Any) -> list[str]:
    return [each.name for each in fields(kind) if each.name != "screenshot"]
