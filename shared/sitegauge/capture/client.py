"""Sends many HTTP requests at once on one thread, behind the address guard."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, Self

import pycurl

from sitegauge.capture.deadline import Deadline
from sitegauge.capture.failures import redirect_loop
from sitegauge.capture.guard import AddressPolicy
from sitegauge.capture.identity import request_headers
from sitegauge.capture.limits import MAX_REDIRECTS
from sitegauge.capture.redirects import redirect_location, request_url
from sitegauge.capture.transfer import Fetch, Transfer
from sitegauge.model.credentials import ANONYMOUS, Credentials
from sitegauge.model.failure import Failure
from sitegauge.model.response import Redirect, Response
from sitegauge.page.urls import origin_of

Result = tuple[Fetch, Response | Failure]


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
        self._multi = pycurl.CurlMulti()
        self._multi.setopt(pycurl.M_MAX_HOST_CONNECTIONS, connections_per_host)
        self._multi.setopt(pycurl.M_MAX_TOTAL_CONNECTIONS, max(128, connections_per_host))
        self._cookies = pycurl.CurlShare()
        self._cookies.setopt(pycurl.SH_SHARE, pycurl.LOCK_DATA_COOKIE)
        self._running: dict[pycurl.Curl, Transfer] = {}
        self._idle: list[pycurl.Curl] = []
        self._has_timed_out = False
        self._reads_certificates = reads_certificates
        self.certificates: dict[str, tuple[str, ...]] = {}
        """The chain that each origin sent, in PEM, if `reads_certificates` is set."""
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
        return [result for result in ended if result]

    def _finish(self, curl: pycurl.Curl, error: int, detail: str) -> Result | None:
        """Returns the request's result, or None if it goes on with another transfer."""
        transfer = self._running.pop(curl)
        fetch, result = transfer.fetch, transfer.result(curl, error, detail)
        if self._reads_certificates and (chain := _certificate_chain(curl)):  # a reused connection shows none
            self.certificates[origin_of(transfer.url)] = chain
        self._multi.remove_handle(curl)
        self._idle.append(curl)
        self._has_timed_out |= error == pycurl.E_OPERATION_TIMEDOUT
        if self.on_header or self.on_cookie:
            self._report_headers(transfer)
        if error == pycurl.E_BAD_CONTENT_ENCODING and transfer.decompress and _has_made_up_encoding(transfer):
            again = Transfer(fetch, transfer.url, transfer.redirects, self._policy)
            again.decompress = False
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
        headers = [f"Accept: {fetch.accept}", *request_headers(as_browser=fetch.as_browser)]
        if fetch.referer:
            headers.append(f"Referer: {origin_of(fetch.referer)}/")
        if authorization := self._authorizations.get(origin_of(transfer.url)):
            headers.append(f"Authorization: {authorization}")
        if transfer.url.startswith("https:"):
            curl.setopt(pycurl.CAINFO, _certificate_authorities())
        transfer.timeout, left = (limit.seconds, limit.remaining) if isinstance(limit, Deadline) else (limit, limit)
        curl.setopt(pycurl.TIMEOUT_MS, max(1, round(left * 1000)))
        curl.setopt(pycurl.URL, transfer.url)
        curl.setopt(pycurl.HTTPHEADER, headers)
        curl.setopt(pycurl.HTTP_CONTENT_DECODING, transfer.decompress)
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


def _has_made_up_encoding(transfer: Transfer) -> bool:
    """A browser ignores `Content-Encoding: utf-8` and the like, where libcurl gives up."""
    encodings = ",".join(transfer.head[2].all("content-encoding")).lower()
    return not any(real in encodings for real in ("gzip", "deflate", "br", "zstd"))


@cache
def _default_authorities() -> str:
    import certifi

    return certifi.where()


def _certificate_authorities() -> str:
    return os.environ.get("SSL_CERT_FILE") or _default_authorities()
