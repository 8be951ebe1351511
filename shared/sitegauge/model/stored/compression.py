"""Compresses the blobs whose names end with `.gz`. Their hash is that of the plain content."""

import gzip
import zlib

_LEVEL = 4  # twice as fast as the default, and a tenth larger


def compress(name: str, content: bytes) -> bytes:
    return gzip.compress(content, _LEVEL, mtime=0) if name.endswith(".gz") else content


def decompress(name: str, stored: bytes | None) -> bytes | None:
    """Returns a blob's plain content, or None if it is missing or cannot be decompressed."""
    try:
        return zlib.decompress(stored, wbits=31) if stored is not None and name.endswith(".gz") else stored
    except zlib.error:
        return None
