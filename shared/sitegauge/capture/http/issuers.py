"""Finds the intermediate certificates that a server leaves out, as a browser does."""

import re
import ssl
from collections.abc import Generator, Sequence
from typing import Any

from sitegauge.capture.http.transfer import Fetch
from sitegauge.model.failure import Failure
from sitegauge.model.response import Response
from sitegauge.page.urls import resolve
from sitegauge.page.x509 import certificates_in, read_certificate

_MAX_DOWNLOADS = 3
_MAX_FILE_BYTES = 64 * 1024
_SECONDS_FOR_A_STEP = 5

IssuerSearch = Generator[Fetch, Response | Failure, str | None]
"""It yields the requests to send and is sent their results, so that the client's other requests go on meanwhile."""


def search_issuers(origin: str, sent: Sequence[str]) -> IssuerSearch:
    """Returns the certificates, in PEM, with which the chain leads to a trusted root, or None if there are none."""
    known, found, asked = list(sent), "", set[str]()
    while len(asked) < _MAX_DOWNLOADS and (url := next((u for u in _issuer_urls(known) if u not in asked), None)):
        asked.add(url)
        file = yield Fetch(url, max_bytes=_MAX_FILE_BYTES, max_seconds=_SECONDS_FOR_A_STEP)
        if isinstance(file, Response) and file.status == 200 and (intermediates := _intermediates(file.body)):
            known += intermediates
            found += "".join(intermediates)
            trial = yield Fetch(f"{origin}/", handshake="verified", issuers=found, max_seconds=_SECONDS_FOR_A_STEP)
            if isinstance(trial, Response):
                return found
    return None


def _issuer_urls(pems: Sequence[str]) -> list[str]:
    """Returns the addresses of the issuers that are not among these certificates."""
    try:
        chain = [read_certificate(pem) for pem in pems]
    except ValueError:
        return []
    present = {each.subject for each in chain}
    written = (url for each in chain if each.issuer not in present for url in each.issuer_urls)
    return [url for each in written if (url := resolve(each, each)) and url.startswith("http://")]


def _intermediates(file: bytes) -> list[str]:
    """Returns the file's certificates of authorities, without any that could count as a root.

    libcurl takes further certificates only into its store of trusted ones. There, with partial chains switched off,
    OpenSSL ends a chain only at a certificate that names itself as its issuer, so no such one may get in.
    """
    store = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # so that the names are read by OpenSSL's own rules
    try:
        store.load_verify_locations(cadata=b"".join(certificates_in(file)))
        authorities = zip(store.get_ca_certs(), store.get_ca_certs(binary_form=True), strict=True)
    except (ValueError, ssl.SSLError):
        return []
    return [
        ssl.DER_cert_to_PEM_cert(der)
        for fields, der in authorities
        if _letters(fields["subject"]) != _letters(fields["issuer"])
    ]


def _letters(name: Any) -> list[str]:
    """Reduces a name so far that two which OpenSSL takes as equal, despite case, spaces or order, are equal here."""
    text = "".join(value for part in name for _, value in part)
    return sorted(re.sub(r"[^A-Za-z0-9]", "", text).lower())
