"""Keeps the results of pure functions, so that none runs twice on the same input, for any site or on any day.

A result's key is a hash of the function's name, of its inputs, and of all our code and rules. So a result is never out
of date: after any change it is simply not found.
"""

import io
import pickle
import sys
import threading
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Protocol

from sitegauge.model.secrets.redaction import Secrets

MAX_RESULT_BYTES = 32_000_000

_LIBRARY = Path(__file__).parents[1]
_MEASURING_PACKAGES = ("metrics", "page", "model", "capture/gatherers")  # all that a metric may import
# Python measures on one core anyway. In turns, what several sites bring at once is worked out only for the first.
_turn = threading.RLock()


class Shelf(Protocol):
    """Where results are kept. It may lose any of them, and it never raises an error."""

    def get(self, key: bytes) -> bytes | None: ...

    def put(self, key: bytes, content: bytes) -> None: ...


class ReusedResults:
    """Gives one load the results on a shelf, and adds those of its own that hold none of its secrets."""

    def __init__(self, shelf: Shelf, secrets: Secrets) -> None:
        self._shelf = shelf
        self._secrets = secrets

    def __call__(self, name: str, inputs: Callable[[], object], compute: Callable[[], Any]) -> Any:
        with _turn:
            read = inputs()
            key = digest_of((code_digest(), name, read))
            if found := _unpacked(key, self._shelf.get(key)):
                return found[0]
            result = compute()
            content = pickle.dumps((key, result), pickle.HIGHEST_PROTOCOL)
            # A result may hold a part of a secret in its inputs, or spell out one that the inputs have encoded.
            if len(content) <= MAX_RESULT_BYTES and not self._holds_secret(read, content):
                self._shelf.put(key, zlib.compress(content, 1))
            return result

    def _holds_secret(self, *data: object) -> bool:
        return bool(self._secrets) and self._secrets.mask(data) is not data


def digest_of(data: object) -> bytes:
    """Hashes plain data and dataclasses. Only equal data has the same hash."""
    digest = sha256()
    pickler = pickle.Pickler(SimpleNamespace(write=digest.update), pickle.HIGHEST_PROTOCOL)
    pickler.fast = True  # otherwise, two equal texts would be written in another way than one text that stands twice
    pickler.dump(data)
    return digest.digest()


@cache
def code_digest() -> bytes:
    """Hashes the code and the rules that measure, the version of Python, and that of every installed library."""
    files = sorted(file for package in _MEASURING_PACKAGES for file in (_LIBRARY / package).rglob("*.*"))
    ours = [
        (file.relative_to(_LIBRARY).as_posix(), file.read_bytes())
        for file in files
        if "__pycache__" not in file.parts and file.is_file()
    ]
    libraries = sorted({each.name for folder in sys.path for each in Path(folder).glob("*.dist-info")})
    return digest_of((ours, sys.version, libraries))


def _unpacked(key: bytes, content: bytes | None) -> tuple[Any] | None:
    """Returns a new copy of the result, or None if it is missing, damaged or that of another key."""
    if content is None:
        return None
    try:
        own_key, result = _DataUnpickler(io.BytesIO(zlib.decompress(content))).load()
    except Exception:  # damage can show as nearly any error
        return None
    return (result,) if own_key == key else None


class _DataUnpickler(pickle.Unpickler):
    """Builds only plain data and our own records of it, so that nothing on a shelf can run code."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "Counter"):
            return Counter
        if module.startswith(("sitegauge.page.", "sitegauge.metrics.")) and "." not in name:
            found = super().find_class(module, name)
            if isinstance(found, type) and (issubclass(found, tuple) or is_dataclass(found)):
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is not plain data")
