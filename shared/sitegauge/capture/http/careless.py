"""Reads the answers of careless servers, which libcurl refuses and Chromium shows."""

import re
import zlib
from typing import Literal

import pycurl

from sitegauge.model.response import Headers

Step = Literal["length", "chunks", "decoding"]
"""A part of reading an answer that libcurl can be told to leave to us."""

_E_WEIRD_SERVER_REPLY = 8
_DECODING_ERRORS = (pycurl.E_BAD_CONTENT_ENCODING, pycurl.E_WRITE_ERROR)
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]+) *(?:;[^\n]*)?\r?\n")
_GZIP_OPENING = b"\x1f\x8b\x08"
_ZLIB_HEADER = b"\x78\x01"


def has_whole_body(error: int, detail: str, headers: Headers) -> bool:
    """Whether libcurl objects only to what follows the body, and so has passed on all that a browser would show."""
    if error == _E_WEIRD_SERVER_REPLY:  # a trailer that is no header
        return True
    ends_oddly = error == pycurl.E_WRITE_ERROR or "ended before completion" in detail
    return ends_oddly and _codings(headers) in (["gzip"], ["br"])


def step_to_take_over(error: int, detail: str, headers: Headers) -> Step | None:
    """Returns the step at which libcurl gave up, if we can do it in its place."""
    if "Content-Length" in detail:
        return "length"
    if "Transfer-Encoding" in detail:
        return "chunks"
    return "decoding" if error in _DECODING_ERRORS and {"br", "zstd"}.isdisjoint(_codings(headers)) else None


def browsers_refuse(error: int, detail: str) -> bool:
    """Whether Chromium is known to refuse the answer too."""
    if error in _DECODING_ERRORS:
        return "Unrecognized" not in detail
    return "nul byte" in detail.lower() or "Multiple Location" in detail


def finish_body(body: bytes, headers: Headers, steps: frozenset[Step], max_bytes: int) -> bytes:
    """Does the steps that libcurl left out, and cuts the result just past `max_bytes`.

    Raises a `ValueError` for a body that a browser refuses too, and `NotImplementedError` for one that it may read.
    """
    is_chunked = "chunked" in _tokens(headers, "transfer-encoding")
    if "length" in steps and not is_chunked and len(set(_tokens(headers, "content-length"))) > 1:
        raise ValueError("it states two different lengths")
    if "chunks" in steps and is_chunked:
        body = _joined_chunks(body)
    # libcurl cannot decode a body whose chunks it has not joined.
    for coding in reversed(_codings(headers)) if steps & {"chunks", "decoding"} else ():
        if coding in ("br", "zstd"):
            raise NotImplementedError(f"it has {coding} within a transfer coding that is not standard")
        try:
            body = _decompressed(body, coding, max_bytes + 1)
        except (zlib.error, IndexError, ValueError):
            raise ValueError(f"its body is not valid {coding}") from None
        if len(body) > max_bytes:
            break
    return body


def _tokens(headers: Headers, name: str) -> list[str]:
    return [token.strip() for value in headers.all(name) for token in value.lower().split(",")]


def _codings(headers: Headers) -> list[str]:
    """Returns what the body is compressed with. One made-up name, such as `utf-8`, makes a browser ignore them all."""
    codings = [token.removeprefix("x-") for token in _tokens(headers, "content-encoding")]
    return codings if {"gzip", "deflate", "br", "zstd"}.issuperset(codings) else []


def _joined_chunks(body: bytes) -> bytes:
    chunks: list[bytes] = []
    position = 0
    while line := _CHUNK_SIZE.match(body, position):
        if not (size := int(line[1], 16)):
            return b"".join(chunks)
        end = min(line.end() + size, len(body))
        chunks.append(body[line.end() : end])
        position = end + (2 if body.startswith(b"\r", end) else 1)
    raise ValueError("its chunks are damaged")


def _decompressed(body: bytes, coding: str, limit: int) -> bytes:
    """Like Chromium, this ignores gzip's checksums, a missing end, and whatever follows the end."""
    if not body:
        return b""
    if coding == "gzip":
        return zlib.decompressobj(-zlib.MAX_WBITS).decompress(_after_gzip_header(body), limit)
    try:
        return zlib.decompressobj().decompress(body, limit)
    except zlib.error:
        return zlib.decompressobj().decompress(_ZLIB_HEADER + body, limit)


def _after_gzip_header(body: bytes) -> bytes:
    """Skips the header of RFC 1952. zlib would read it only together with the checksums."""
    if not body.startswith(_GZIP_OPENING):
        raise ValueError("no gzip header")
    has_checksum, has_extra, has_name, has_comment = (bool(body[3] & flag) for flag in (2, 4, 8, 16))
    position = 12 + int.from_bytes(body[10:12], "little") if has_extra else 10
    for _ in range(has_name + has_comment):
        position = body.index(b"\0", position) + 1
    return body[position + 2 * has_checksum :]
