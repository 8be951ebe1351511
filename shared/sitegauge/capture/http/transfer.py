"""Describes a request, and collects its answer from libcurl."""

import re
import socket
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import pycurl

from sitegauge.capture.deadline import Deadline
from sitegauge.capture.failures import (
    DroppedConnection,
    Unreachable,
    UnreadableAnswer,
    forbidden,
    insecure,
    too_large,
)
from sitegauge.capture.guard import AddressPolicy
from sitegauge.capture.http.careless import Step, browsers_refuse, finish_body, has_whole_body, step_to_take_over
from sitegauge.capture.limits import MAX_RESOURCE_BYTES
from sitegauge.capture.offline import unresolved
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.failure_reason import FailureReason
from sitegauge.model.profile import Profile
from sitegauge.model.response import Headers, Redirect, Response, Timings
from sitegauge.page.urls import host_of

ACCEPT_PAGE = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
ACCEPT_IMAGE = "image/avif,image/webp,image/apng,image/svg+xml,image/*,*/*;q=0.8"
ACCEPT_SHEET = "text/css,*/*;q=0.1"

_NON_ASCII = re.compile(rb"[\x80-\xff]")
_STATUS_LINE = re.compile(r"(\S+)\s*([0-9]{0,3})")
_TLS_ERRORS = {pycurl.E_SSL_CONNECT_ERROR, pycurl.E_PEER_FAILED_VERIFICATION, pycurl.E_SSL_CIPHER}
_E_HTTP2_STREAM = 92
_E_HEADERS_TOO_LARGE = 100
_DROPPED = {pycurl.E_GOT_NOTHING, pycurl.E_RECV_ERROR, pycurl.E_SEND_ERROR, pycurl.E_PARTIAL_FILE, _E_HTTP2_STREAM}


@dataclass(slots=True, eq=False)
class Fetch:
    """A GET request. It comes back with its result and compares by identity, so a caller can use it as a key."""

    url: str
    accept: str = "*/*"
    referer: str | None = None
    max_bytes: int = MAX_RESOURCE_BYTES
    follow_redirects: bool = True
    refuses: Callable[[str], bool] | None = None
    """Tells whether a redirect's location must not be followed, so that the redirect itself is the answer."""
    as_browser: bool = False
    profile: Profile = "desktop"
    wants_body: Callable[[int, Headers], bool] | None = None
    """Tells from the status and headers whether to read the body. If not, the response has none."""
    max_seconds: float | None = None
    """A time limit that is shorter than the client's own."""
    handshake: Literal["verified", "unverified"] | None = None
    """If it is given, no request is sent, and the client only notes the server's certificates."""
    issuers: str = ""
    """Intermediate certificates, in PEM, that may complete the server's chain."""


class Transfer:
    """One request on the wire. A `Fetch` that is redirected takes several."""

    def __init__(self, fetch: Fetch, url: str, redirects: tuple[Redirect, ...], policy: AddressPolicy) -> None:
        self.fetch = fetch
        self.url = url
        self.redirects = redirects
        self.header_lines: list[bytes] = []
        self.size = 0
        self.deadline: Deadline
        self.own_steps: frozenset[Step] = frozenset()
        """What libcurl is told to leave to us, since it refused an earlier answer."""
        self.issuers = fetch.issuers
        self._policy = policy
        self._chunks: list[bytes] = []
        self._head: tuple[str, int, Headers] | None = None
        self._body_declined = False
        self._refused = self._permitted = False

    def open_socket(self, _purpose: int, address: Any) -> socket.socket | int:
        """libcurl calls this with the very address that it will connect to, so DNS cannot change it afterwards."""
        if not self._policy.permits(host_of(self.url), address.addr[0]):
            self._refused = True
            return pycurl.SOCKET_BAD
        self._permitted = True
        try:
            return socket.socket(address.family, address.socktype, address.protocol)
        except OSError:  # no IPv6 here; libcurl goes on to the next address
            return pycurl.SOCKET_BAD

    def write(self, chunk: bytes) -> int | None:
        """Takes a chunk of the body from libcurl, and returns 0 to make it end the transfer."""
        if not self.size and self.fetch.wants_body and not self.fetch.wants_body(*self.head[1:]):
            self._body_declined = True
            return 0
        self.size += len(chunk)
        if self.size > self.fetch.max_bytes:
            self._chunks.clear()
            return 0
        self._chunks.append(chunk)
        return None

    @property
    def head(self) -> tuple[str, int, Headers]:
        """Returns the protocol, the status and the headers."""
        if self._head is None:
            self._head = parse_head(self.header_lines)
        return self._head

    def result(self, curl: pycurl.Curl, error: int, detail: str) -> Response | Failure:
        if self._has_failed(error, detail):
            return self._failure(error, detail)
        protocol, status, headers = self.head
        body = b"".join(self._chunks)
        self._chunks.clear()
        if self.own_steps and not self._body_declined:
            try:
                body = finish_body(body, headers, self.own_steps, self.fetch.max_bytes)
            except ValueError as damage:
                return self._damaged(str(damage))
            except NotImplementedError as limit:
                return UnreadableAnswer(host_of(self.url), str(limit))
            if len(body) > self.fetch.max_bytes:
                return too_large(self.url, self.fetch.max_bytes)
        return Response(
            url=self.url,
            status=status,
            headers=headers,
            body=body,
            redirects=self.redirects,
            timings=_timings(curl),
            protocol=protocol,
            address=curl.getinfo(pycurl.PRIMARY_IP),
            transferred=curl.getinfo(pycurl.SIZE_DOWNLOAD_T),
        )

    def more_lenient(self, error: int, detail: str) -> "Transfer | None":
        """Returns another attempt at a failed transfer, if we can read for ourselves what libcurl refused."""
        step = step_to_take_over(error, detail, self.head[2])
        if step is None or step in self.own_steps or self.size > self.fetch.max_bytes or self._body_declined:
            return None
        again = Transfer(self.fetch, self.url, self.redirects, self._policy)
        again.own_steps = self.own_steps | {step}
        return again

    def _has_failed(self, error: int, detail: str) -> bool:
        if not error or self._body_declined:
            return False
        return not (self._chunks and has_whole_body(error, detail, self.head[2]))

    def _damaged(self, reason: str) -> Failure:
        message = f"The answer of {host_of(self.url)} cannot be read: {reason}"
        return Failure(ErrorCode.CONNECT, message, retryable=False, reason=FailureReason.UNREADABLE)

    def _failure(self, error: int, detail: str) -> Failure:
        host = host_of(self.url)
        if self.size > self.fetch.max_bytes:
            return too_large(self.url, self.fetch.max_bytes)
        if self._refused and not self._permitted:
            return forbidden(host)
        if error in _DROPPED and "hex-length longer" not in detail:
            return DroppedConnection(host)
        if error in _TLS_ERRORS:
            return insecure(host, detail)
        match error:
            case pycurl.E_COULDNT_RESOLVE_HOST:
                return unresolved(host)
            case pycurl.E_COULDNT_CONNECT:
                return Unreachable(self.url.split("/")[2])
            case pycurl.E_OPERATION_TIMEDOUT:
                what = "finish its answer" if self.header_lines else "answer"
                return self.deadline.missed(f"{self.url} did not {what}")
            case pycurl.E_URL_MALFORMAT:
                return Failure(ErrorCode.INVALID_URL, f"{self.url} cannot be requested: {detail}")
        return self._unreadable(error, detail)

    def _unreadable(self, error: int, detail: str) -> Failure:
        if error == _E_HEADERS_TOO_LARGE:
            return Failure(ErrorCode.TOO_LARGE, f"The headers of {self.url} are too large or too many")
        if browsers_refuse(error, detail):
            return self._damaged(detail)
        return UnreadableAnswer(host_of(self.url), detail or f"error {error} of libcurl")


def parse_head(lines: list[bytes]) -> tuple[str, int, Headers]:
    """Reads the last response's lines: interim ones, such as 103 Early Hints, come before it."""
    protocol, status = "", 0
    pairs: list[tuple[str, str]] = []
    ended = True
    for line in lines:
        if ended and line[:5].upper() == b"HTTP/":
            version, code = _STATUS_LINE.findall(line.decode("latin-1").lower())[0]
            protocol, status, pairs, ended = "h2" if version == "http/2" else version, int(code or 200), [], False
        elif line.isspace():
            ended = True
        elif not ended:
            pairs += _parse_header(line)
    return protocol, status, Headers(pairs)


@lru_cache(maxsize=128)  # a site's responses have most of their lines in common
def _parse_header(line: bytes) -> Headers:
    name, colon, value = line.partition(b":")
    if not value.isascii() and name.lower() == b"location":  # a browser keeps these bytes as they are
        value = _NON_ASCII.sub(lambda byte: b"%%%02X" % byte[0][0], value)
    return Headers.received([(name.decode("latin-1").strip(), value.decode(errors="replace").strip())] if colon else [])


def _timings(curl: pycurl.Curl) -> Timings:
    resolved, connected = curl.getinfo(pycurl.NAMELOOKUP_TIME_T), curl.getinfo(pycurl.CONNECT_TIME_T)
    return Timings(
        dns=resolved / 1000,
        connect=max(0, connected - resolved) / 1000,
        tls=max(0, curl.getinfo(pycurl.APPCONNECT_TIME_T) - connected) / 1000,
        first_byte=curl.getinfo(pycurl.STARTTRANSFER_TIME_T) / 1000,
        total=curl.getinfo(pycurl.TOTAL_TIME_T) / 1000,
    )
