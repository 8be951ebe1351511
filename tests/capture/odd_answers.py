"""Builds answers as careless servers write them: odd encodings, framing, status lines and headers."""

import gzip
import zlib

OK = b"HTTP/1.1 200 OK"


def page(random):
    words = " ".join(f"{random.getrandbits(32):x}" for _ in range(random.choice([3, 300, 6000])))
    return f"<!doctype html><title>Home</title><p>{words}</p>".encode()


def brotli(text):
    """One uncompressed meta-block and an empty last one (RFC 7932, section 9)."""
    return ((len(text) - 1) << 4 | 1 << 20).to_bytes(3, "little") + text + b"\x03"


def zstd(text):
    """One frame with one raw block (RFC 8878, section 3.1)."""
    return b"\x28\xb5\x2f\xfd\xa0" + len(text).to_bytes(4, "little") + (len(text) << 3 | 1).to_bytes(3, "little") + text


def gz(text):
    return gzip.compress(text, mtime=0)


def flipped(data, position):
    changed = bytearray(data)
    changed[position] ^= 0xFF
    return bytes(changed)


def chunks(body, size=b"%x", newline=b"\r\n", end=b"0\r\n\r\n"):
    parts = [body[start : start + 4000] for start in range(0, len(body), 4000)]
    return b"".join(size % len(part) + newline + part + newline for part in parts) + end


# Each gives the value of Content-Encoding and the body.
ENCODINGS = {
    "plain": lambda text: (None, text),
    "gzip": lambda text: (b"gzip", gz(text)),
    "x-gzip": lambda text: (b"x-gzip", gz(text)),
    "GZIP": lambda text: (b"GZIP", gz(text)),
    "gzip, then a newline": lambda text: (b"gzip", gz(text) + b"\n"),
    "gzip, then a comment": lambda text: (b"gzip", gz(text) + b"<!-- cached -->"),
    "gzip, then zeros": lambda text: (b"gzip", gz(text) + bytes(40_000)),
    "gzip, then another member": lambda text: (b"gzip", gz(text) + gz(b"more")),
    "gzip without its trailer": lambda text: (b"gzip", gz(text)[:-8]),
    "gzip with half its trailer": lambda text: (b"gzip", gz(text)[:-4]),
    "gzip without its trailer, then a comment": lambda text: (b"gzip", gz(text)[:-8] + b"<!-- cached -->"),
    "gzip with a wrong checksum": lambda text: (b"gzip", flipped(gz(text), -6)),
    "gzip with a wrong size": lambda text: (b"gzip", flipped(gz(text), -2)),
    "gzip with a file name": lambda text: (b"gzip", b"\x1f\x8b\x08\x08" + bytes(6) + b"a.html\0" + gz(text)[10:]),
    "gzip with an extra field": lambda text: (b"gzip", b"\x1f\x8b\x08\x04" + bytes(6) + b"\2\0ab" + gz(text)[10:]),
    "gzip with a wrong header checksum": lambda text: (b"gzip", b"\x1f\x8b\x08\x02" + bytes(8) + gz(text)[10:]),
    "gzip cut in half": lambda text: (b"gzip", gz(text)[: len(gz(text)) // 2]),
    "gzip with damaged data": lambda text: (b"gzip", gz(text)[:10] + b"\xff" * 40),
    "gzip after a newline": lambda text: (b"gzip", b"\n" + gz(text)),
    "gzip twice": lambda text: (b"gzip, gzip", gz(gz(text))),
    "gzip twice, then a newline": lambda text: (b"gzip, gzip", gz(gz(text) + b"\n") + b"\n"),
    "gzip once, declared twice": lambda text: (b"gzip, gzip", gz(text)),
    "plain as gzip": lambda text: (b"gzip", text),
    "zlib as gzip": lambda text: (b"gzip", zlib.compress(text)),
    "nothing as gzip": lambda text: (b"gzip", b""),
    "deflate": lambda text: (b"deflate", zlib.compress(text)),
    "raw deflate": lambda text: (b"deflate", zlib.compress(text)[2:-4]),
    "deflate, then a comment": lambda text: (b"deflate", zlib.compress(text) + b"<!-- cached -->"),
    "raw deflate, then a comment": lambda text: (b"deflate", zlib.compress(text)[2:-4] + b"<!-- cached -->"),
    "deflate without its checksum": lambda text: (b"deflate", zlib.compress(text)[:-4]),
    "deflate with a wrong checksum": lambda text: (b"deflate", flipped(zlib.compress(text), -2)),
    "gzip as deflate": lambda text: (b"deflate", gz(text)),
    "brotli": lambda text: (b"br", brotli(text)),
    "brotli, then a comment": lambda text: (b"br", brotli(text) + b"<!-- cached -->"),
    "brotli without its end": lambda text: (b"br", brotli(text)[:-1]),
    "plain as brotli": lambda text: (b"br", text),
    "zstd": lambda text: (b"zstd", zstd(text)),
    "zstd, then a comment": lambda text: (b"zstd", zstd(text) + b"<!-- cached -->"),
    "identity": lambda text: (b"identity", text),
    "none": lambda text: (b"none", text),
    "a charset": lambda text: (b"UTF-8", text),
    "a word with br in it": lambda text: (b"hebrew", text),
    "empty": lambda text: (b"", text),
    "plain as gzip and a charset": lambda text: (b"gzip, utf-8", text),
}

_CHUNKED = b"Transfer-Encoding: chunked"


def _length(body, form=b"%d", more=0):
    return b"Content-Length: " + form % (len(body) + more)


# Each gives header lines and what follows the head.
FRAMINGS = {
    "length": lambda body: ([_length(body)], body),
    "until the connection ends": lambda body: ([], body),
    "chunked": lambda body: ([_CHUNKED], chunks(body)),
    "length, then more bytes": lambda body: ([_length(body)], body + b"\r\nmore"),
    "length too large": lambda body: ([_length(body, more=9)], body),
    "length too small": lambda body: ([_length(body, more=-3)], body),
    "length twice": lambda body: ([_length(body)] * 2, body),
    "length as a list": lambda body: ([_length(body) + b", %d" % len(body)], body),
    "two lengths": lambda body: ([_length(body), _length(body, more=1)], body),
    "length with a plus": lambda body: ([_length(body, b"+%d")], body),
    "length with a unit": lambda body: ([_length(body, b"%d bytes")], body),
    "negative length": lambda body: ([b"Content-Length: -1"], body),
    "empty length": lambda body: ([b"Content-Length:"], body),
    "length as a word": lambda body: ([b"Content-Length: null"], body),
    "length beyond 64 bits": lambda body: ([b"Content-Length: " + b"9" * 30], body),
    "chunked and a length": lambda body: ([_length(body, more=5), _CHUNKED], chunks(body)),
    "chunked and a bad length": lambda body: ([b"Content-Length: x", _CHUNKED], chunks(body)),
    "chunked twice": lambda body: ([_CHUNKED] * 2, chunks(body)),
    "chunked in capitals": lambda body: ([_CHUNKED.upper()], chunks(body, b"%X")),
    "chunked, then identity": lambda body: ([_CHUNKED + b", identity"], chunks(body)),
    "made-up transfer coding": lambda body: ([b"Transfer-Encoding: binary", _length(body)], body),
    "transfer coding identity": lambda body: ([b"Transfer-Encoding: identity", _length(body)], body),
    "transfer coding gzip": lambda body: ([b"Transfer-Encoding: gzip, chunked"], chunks(body)),
    "chunk extensions": lambda body: ([_CHUNKED], chunks(body, b"%x;a=b")),
    "chunk sizes with a space": lambda body: ([_CHUNKED], chunks(body, b"%x  ")),
    "chunk sizes with many zeros": lambda body: ([_CHUNKED], chunks(body, b"%020x")),
    "chunk sizes with 0x": lambda body: ([_CHUNKED], chunks(body, b"0x%x")),
    "chunks with bare newlines": lambda body: ([_CHUNKED], chunks(body, newline=b"\n", end=b"0\n\n")),
    "chunks with a trailer": lambda body: ([_CHUNKED], chunks(body, end=b"0\r\nA: b\r\n\r\n")),
    "chunks with an odd trailer": lambda body: ([_CHUNKED], chunks(body, end=b"0\r\nodd\r\n\r\n")),
    "chunks, then more bytes": lambda body: ([_CHUNKED], chunks(body) + b"more"),
    "chunks without the last": lambda body: ([_CHUNKED], chunks(body, end=b"")),
    "chunks without the last line": lambda body: ([_CHUNKED], chunks(body, end=b"0\r\n")),
    "chunks cut short": lambda body: ([_CHUNKED], chunks(body)[:-12]),
    "declared chunked, but not": lambda body: ([_CHUNKED], body),
}

STATUS_LINES = {
    line.decode("latin-1"): line
    for line in [
        *(OK, b"HTTP/1.0 200 OK", b"HTTP/1.1 200", b"HTTP/1.1 200 ", b"HTTP/1.1 200OK", b"HTTP/1.1  200  OK"),
        *(b"HTTP/1.1\t200\tOK", b"http/1.1 200 ok", b"HTTP/1.2 200 OK", b"HTTP/2 200", b"HTTP/2.0 200 OK"),
        *(b"HTTP/1 200 OK", b"HTTP 200 OK", b"HTTP/1.1", b"HTTP/1.1 OK", b"HTTP/1.1 200 \xe9\xff", b"HTTP/1.1 299 Odd"),
        *(b"HTTP/1.1 404", b"http/1.1 404 no", b"HTTP/1.2 404 No", b"HTTP/1.1 404.3 No", b"HTTP/1.1 600 Odd"),
        *(b"\r\n" + OK, b" " + OK, b"\xef\xbb\xbf" + OK, b"\r\nHTTP/1.1 404 No", b"a warning\r\n" + OK, b"ICY 200 OK"),
        *(b"HTTP/1.1 100 Continue\r\n\r\n" + OK, b"HTTP/1.1 103 Early Hints\r\nA: b\r\n\r\n" + OK),
    ]
}

HEADERS = {
    "usual": b"A: b",
    "no colon": b"a warning from PHP",
    "no name": b": b",
    "no value": b"A:",
    "space in the name": b"A b: c",
    "space before the colon": b"A : b",
    "folded": b"A: b\r\n  c",
    "bare carriage return": b"A: b\rc",
    "bare newline": b"A: b\nC: d",
    "two carriage returns": b"A: b\r",
    "zero byte": b"A: b\0c",
    "control character": b"A: b\1\x7fc",
    "not ASCII": b"\xe9: \xff",
    "second status line": OK,
    "two equal locations": b"Location: /a\r\nLocation: /a",
    "two locations": b"Location: /a\r\nLocation: /b",
    "120 KB in one": b"A: " + b"b" * 120_000,
    "300 KB in one": b"A: " + b"b" * 300_000,
    "6,000 of them": b"\r\n".join([b"A: b"] * 6000),
}

PARTS = {"encoding": ENCODINGS, "framing": FRAMINGS, "status": STATUS_LINES, "header": HEADERS}


def answer(text, encoding="plain", framing="length", status="HTTP/1.1 200 OK", header="usual"):
    declared, body = ENCODINGS[encoding](text)
    lines, sent = FRAMINGS[framing](body)
    lines += [] if declared is None else [b"Content-Encoding: " + declared]
    head = [STATUS_LINES[status], b"Content-Type: text/html", b"Connection: close", HEADERS[header], *lines]
    return b"\r\n".join([*head, b"", sent])
