"""Sends many HTTP requests at once on one thread, behind the address guard."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pycurl

from sitegauge.capture.deadline import Deadline
from sitegauge.capture.failures import redirect_loop
from sitegauge.capture.guard import AddressPolicy
from sitegauge.capture.http.transfer import Fetch, Transfer
from sitegauge.capture.identity import request_headers
from sitegauge.capture.limits import MAX_REDIRECTS
from sitegauge.capture.redirects import redirect_location, request_url
from sitegauge.model.failure import Failure
from sitegauge.model.gatherer import Chain
from sitegauge.model.response import Redirect, Response
from sitegauge.model.secrets.credentials import ANONYMOUS, Credentials, without_headers
from sitegauge.page.urls import origin_of

if TYPE_CHECKING:
    from sitegauge.capture.http.issuers import IssuerSearch

Result = tuple[Fetch, Response | Failure]

# There, libcurl leaves certificates to the system, which has its own authorities and fetches missing issuers itself.
_USES_WINDOWS_TLS = os.name == "nt"


@dataclass(slots=True)
class _Search:
    """A search for the issuers that one origin leaves out, and the failed transfers that wait for its end."""

    origin: str
    steps: "IssuerSearch"
    waiting: list[tuple[Transfer, Failure]]


class HttpClient:
    """Keeps connections and cookies for as long as it is open, as one visitor's browser would.

    It follows redirects itself, so that URLs join as in a browser and credentials stay with their origin.
    """

    def __init__(
        self,
        policy: AddressPolicy,
        limit: Deadline | float,
        credentials: Credentials = ANONYMOUS,
        connections_per_host: int = 8,
        *,
        reads_certificates: bool = False,
    ) -> None:
        """`limit` is one deadline for all requests, or the seconds for each."""
        self._policy = policy
        self._limit = limit
        self._authorizations = credentials.authorizations
        self._own_headers = credentials.headers
        self._multi = pycurl.CurlMulti()
        self._multi.setopt(pycurl.M_MAX_HOST_CONNECTIONS, connections_per_host)
        self._multi.setopt(pycurl.M_MAX_TOTAL_CONNECTIONS, max(128, connections_per_host))
        self._cookies = pycurl.CurlShare()
        self._cookies.setopt(pycurl.SH_SHARE, pycurl.LOCK_DATA_COOKIE)
        self._running: dict[pycurl.Curl, Transfer] = {}
        self._idle: list[pycurl.Curl] = []
        self._has_timed_out = False
        self._reads_certificates = reads_certificates
        self.chains: dict[str, Chain] = {}
        """What each origin sent. Without `reads_certificates`, it has only the chains that needed a closer look."""
        self._issuers: dict[str, str | None] = {}
        """The certificates that complete each origin's chain, or None where the search for them failed."""
        self._searches: dict[Fetch, _Search] = {}
        self.on_header: Callable[[str, str], None] | None = None
        self.on_cookie: Callable[[str, str], None] | None = None
        """Gets the URL and the value of each Set-Cookie header, which a `Response` holds only in redacted form."""
        if credentials.session:
            self._idle.append(self._new_handle())
            for cookie in credentials.session["cookies"]:
                self._idle[0].setopt(pycurl.COOKIELIST, _cookie_line(cookie))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for curl in self._running:
            self._multi.remove_handle(curl)
        for curl in (*self._running, *self._idle):
            curl.close()
        self._cookies.close()
        if self._running or self._has_timed_out:  # libcurl waits for any name server that has not answered yet
            threading.Thread(target=self._multi.close, daemon=True).start()
        else:
            self._multi.close()
        self._running.clear()

    @property
    def busy(self) -> bool:
        return bool(self._running)

    @property
    def bytes_in_flight(self) -> int:
        return sum(transfer.size for transfer in self._running.values())

    def get(self, fetch: Fetch) -> Response:
        """Sends one request while no other is under way, and returns its response or raises its failure."""
        self.start(fetch)
        [(_, result)] = self.results()
        if isinstance(result, Failure):
            raise result
        return result

    def start(self, fetch: Fetch) -> None:
        self._send(Transfer(fetch, request_url(fetch.url), (), self._policy))

    def results(self) -> Iterator[Result]:
        """Yields each request as it ends, including those that are started meanwhile."""
        while self.busy:
            yield from self.poll()

    def poll(self, wait: float = 0.1) -> list[Result]:
        """Returns the requests that have ended, after waiting at most `wait` seconds for traffic."""
        if wait and (due := self._multi.timeout()):
            wait = min(wait, due / 1000) if due > 0 else wait
            if not self._multi.select(wait):  # it returns at once when it has no socket to watch
                time.sleep(min(wait, 0.001))
        self._multi.perform()
        _, succeeded, failed = self._multi.info_read()
        ended = [self._finish(*how) for how in (*((curl, 0, "") for curl in succeeded), *failed)]
        return [result for each in ended if each for result in self._hand_on(*each)]

    def _hand_on(self, fetch: Fetch, result: Response | Failure) -> list[Result]:
        """Returns the result for the caller, unless it belongs to a search for issuers, which then goes on."""
        if (search := self._searches.pop(fetch, None)) is None:
            return [(fetch, result)]
        try:
            self._take_step(search, search.steps.send(result))
        except StopIteration as end:
            self._issuers[search.origin] = end.value
            if end.value is None:
                return [(transfer.fetch, failure) for transfer, failure in search.waiting]
            for transfer, _ in search.waiting:
                self._send_again(transfer)
        return []

    def _retries_with_issuers(self, transfer: Transfer, failure: Failure) -> bool:
        """Takes over a transfer that failed for want of an issuer. Returns False if nothing more can be tried."""
        origin = origin_of(transfer.url)
        if _USES_WINDOWS_TLS:
            return False
        if transfer.issuers or transfer.fetch in self._searches or self._issuers.get(origin, "") is None:
            return False
        if origin in self._issuers:
            self._send_again(transfer)
        elif search := next((each for each in self._searches.values() if each.origin == origin), None):
            search.waiting.append((transfer, failure))
        else:
            search = _Search(origin, self._search_issuers(origin), [(transfer, failure)])
            self._take_step(search, next(search.steps))
        return True

    def _search_issuers(self, origin: str) -> "IssuerSearch":
        from sitegauge.capture.http.issuers import search_issuers

        if isinstance((yield Fetch(f"{origin}/", handshake="unverified")), Failure) or origin not in self.chains:
            return None
        return (yield from search_issuers(origin, self.chains[origin].pems))

    def _take_step(self, search: _Search, fetch: Fetch) -> None:
        self._searches[fetch] = search
        self._send(Transfer(fetch, fetch.url, (), self._policy))

    def _send_again(self, transfer: Transfer) -> None:
        self._send(Transfer(transfer.fetch, transfer.url, transfer.redirects, self._policy))

    def _release(self, curl: pycurl.Curl, transfer: Transfer, result: Response | Failure) -> None:
        """Notes the certificates that the handle saw, and frees it."""
        handshake = transfer.fetch.handshake
        reads_chain = (self._reads_certificates or handshake) and isinstance(result, Response)
        if reads_chain and (pems := _certificate_chain(curl)):  # a reused connection shows none
            lacks_intermediate = None if handshake == "unverified" else bool(transfer.issuers)
            self.chains[origin_of(transfer.url)] = Chain(pems, lacks_intermediate)
        self._multi.remove_handle(curl)
        if handshake or transfer.issuers or transfer.own_steps:  # no other request may inherit these options
            curl.close()
        else:
            self._idle.append(curl)

    def _finish(self, curl: pycurl.Curl, error: int, detail: str) -> Result | None:
        """Returns the request's result, or None if it goes on with another transfer."""
        transfer = self._running.pop(curl)
        fetch, result = transfer.fetch, transfer.result(curl, error, detail)
        self._release(curl, transfer, result)
        lacks_issuer = error == pycurl.E_PEER_FAILED_VERIFICATION and "issuer certificate" in detail
        if lacks_issuer and isinstance(result, Failure) and self._retries_with_issuers(transfer, result):
            return None
        self._has_timed_out |= error == pycurl.E_OPERATION_TIMEDOUT
        if self.on_header or self.on_cookie:
            self._report_headers(transfer)
        if isinstance(result, Failure) and (again := transfer.more_lenient(error, detail)):
            self._send(again)
            return None
        if isinstance(result, Failure) or not fetch.follow_redirects:
            return fetch, result
        try:
            location = redirect_location(result)
        except Failure as failure:
            return fetch, failure
        if location is None or (fetch.refuses and fetch.refuses(location)):
            return fetch, result
        if len(result.redirects) >= MAX_REDIRECTS:
            return fetch, redirect_loop(fetch.url)
        hop = Redirect(result.url, result.status, result.headers, location)
        self._send(Transfer(fetch, location, (*result.redirects, hop), self._policy))
        return None

    def _report_headers(self, transfer: Transfer) -> None:
        for line in transfer.header_lines:
            name, _, value = line.decode(errors="replace").partition(":")
            if self.on_header:
                self.on_header(name, value.strip())
            if self.on_cookie and name.lower() == "set-cookie":
                self.on_cookie(transfer.url, value.strip())

    def _send(self, transfer: Transfer) -> None:
        curl = self._idle.pop() if self._idle else self._new_handle()
        fetch, limit = transfer.fetch, self._limit
        headers = [f"Accept: {fetch.accept}", *request_headers(as_browser=fetch.as_browser, profile=fetch.profile)]
        if fetch.referer:
            headers.append(f"Referer: {origin_of(fetch.referer)}/")
        if authorization := self._authorizations.get(origin_of(transfer.url)):
            headers.append(f"Authorization: {authorization}")
        if self._own_headers:
            headers = _with_own_headers(curl, headers, self._own_headers.get(origin_of(transfer.url), {}))
        if transfer.url.startswith("https:"):
            transfer.issuers = transfer.issuers or self._issuers.get(origin_of(transfer.url)) or ""
            _set_verification(curl, transfer)
        transfer.deadline = limit if isinstance(limit, Deadline) else Deadline(limit)
        left = transfer.deadline.remaining
        left = min(left, fetch.max_seconds or left)
        curl.setopt(pycurl.TIMEOUT_MS, max(1, round(left * 1000)))
        curl.setopt(pycurl.URL, transfer.url)
        if transfer.own_steps:
            _leave_steps_to_us(curl, transfer)
            headers.append("Connection: close")  # libcurl may no longer know where the body ends
        curl.setopt(pycurl.HTTPHEADER, headers)
        curl.setopt(pycurl.OPENSOCKETFUNCTION, transfer.open_socket)
        curl.setopt(pycurl.HEADERFUNCTION, transfer.header_lines.append)
        curl.setopt(pycurl.WRITEFUNCTION, transfer.write)
        self._running[curl] = transfer
        self._multi.add_handle(curl)

    def _new_handle(self) -> pycurl.Curl:
        curl = pycurl.Curl()
        curl.setopt(pycurl.PROTOCOLS, pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS)
        curl.setopt(pycurl.PROXY, "")  # through a proxy, the guard would see only the proxy's address
        curl.setopt(pycurl.NOSIGNAL, 1)
        curl.setopt(pycurl.ACCEPT_ENCODING, "")  # all that this libcurl can decode
        curl.setopt(pycurl.BUFFERSIZE, 128 * 1024)
        curl.setopt(pycurl.SHARE, self._cookies)
        curl.setopt(pycurl.COOKIEFILE, "")
        curl.setopt(pycurl.OPT_CERTINFO, self._reads_certificates)
        return curl


def _leave_steps_to_us(curl: pycurl.Curl, transfer: Transfer) -> None:
    curl.setopt(pycurl.IGNORE_CONTENT_LENGTH, "length" in transfer.own_steps)
    curl.setopt(pycurl.HTTP_TRANSFER_DECODING, "chunks" not in transfer.own_steps)
    curl.setopt(pycurl.HTTP_CONTENT_DECODING, transfer.own_steps.isdisjoint({"chunks", "decoding"}))


def _set_verification(curl: pycurl.Curl, transfer: Transfer) -> None:
    if not _USES_WINDOWS_TLS or os.environ.get("SSL_CERT_FILE"):
        curl.setopt(pycurl.CAINFO, _certificate_authorities())
    # On Windows, libcurl would otherwise ask the authority, past the guard, and fail if it gets no answer.
    curl.setopt(pycurl.SSL_OPTIONS, pycurl.SSLOPT_NO_REVOKE)
    if transfer.issuers:
        # Without this option, libcurl would trust the fetched certificates themselves.
        curl.setopt(pycurl.SSL_OPTIONS, pycurl.SSLOPT_NO_REVOKE | pycurl.SSLOPT_NO_PARTIALCHAIN)
        roots = Path(_certificate_authorities()).read_bytes()
        curl.setopt(pycurl.CAINFO_BLOB, b"\n".join([roots, transfer.issuers.encode()]))
    if transfer.fetch.handshake:
        curl.setopt(pycurl.CONNECT_ONLY, 1)
        curl.setopt(pycurl.OPT_CERTINFO, 1)
        curl.setopt(pycurl.SSL_SESSIONID_CACHE, 0)  # a resumed session shows no chain
        curl.setopt(pycurl.SSL_VERIFYPEER, transfer.fetch.handshake == "verified")


def _with_own_headers(curl: pycurl.Curl, lines: list[str], own: Mapping[str, str]) -> list[str]:
    """Returns the header lines with the user's among them. Their cookies join the site's, in a single header."""
    cookies = [value for name, value in own.items() if name.lower() == "cookie"]
    if cookies:
        curl.setopt(pycurl.COOKIE, "; ".join(cookies))
    else:  # The handle may have served the site before.
        curl.unsetopt(pycurl.COOKIE)
    ours = without_headers(dict(line.split(": ", 1) for line in lines), own)
    return [f"{name}: {value}" for name, value in (ours | dict(own)).items() if name.lower() != "cookie"]


def _certificate_chain(curl: pycurl.Curl) -> tuple[str, ...]:
    certificates = curl.getinfo_raw(pycurl.INFO_CERTINFO)
    return tuple(value.decode() for fields in certificates for name, value in fields if name == b"Cert")


def _cookie_line(cookie: Mapping[str, Any]) -> bytes:
    """Writes a cookie as a line of cookies.txt, where a leading dot on the domain includes its subdomains."""
    flags = ["TRUE" if flag else "FALSE" for flag in (cookie["domain"].startswith("."), cookie.get("secure"))]
    expires = max(0, int(cookie.get("expires", 0)))
    return "\t".join(
        [cookie["domain"], flags[0], cookie["path"], flags[1], str(expires), cookie["name"], cookie["value"]]
    ).encode()


@cache
def _default_authorities() -> str:
    import certifi

    return certifi.where()


def _certificate_authorities() -> str:
    return os.environ.get("SSL_CERT_FILE") or _default_authorities()
