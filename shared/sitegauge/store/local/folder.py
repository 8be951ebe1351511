"""Keeps blobs as files in a folder."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from io import FileIO
from pathlib import Path

from sitegauge.files.atomic import DRAFTS, when_not_in_use, write_whole
from sitegauge.model.failure import StoreError
from sitegauge.model.stored.compression import compress, decompress

_NAME = re.compile(r"(?P<kind>[\w-]+)/(?P<file>[\w-][\w.-]*)")
_OWNER = "owner.json"


class FolderBlobs:
    def __init__(self, root: Path, lock: Callable[[], AbstractContextManager[object]]) -> None:
        """Takes a `lock` that all processes share, which keeps a blob from being removed just as it is renewed."""
        self._root = root
        self._lock = lock

    def put(self, blobs: Mapping[str, bytes]) -> None:
        self._renew(blobs)
        for name, content in blobs.items():
            if self.get(name) != content:
                self._write(name, content)

    def put_compressed(self, contents: Mapping[str, bytes]) -> None:
        """Checking a file that is there takes a fraction of the time of compressing its content again."""
        self._renew(contents)
        for name, content in contents.items():
            if decompress(name, self.get(name)) != content:
                self._write(name, compress(name, content))

    def get(self, name: str) -> bytes | None:
        return self._read(self._file(name))

    def _renew(self, names: Iterable[str]) -> None:
        """Renews the age of the blobs that are there already, so that pruning spares them."""
        files = list(map(self._file, names))
        with self._lock(), self._writing():
            for file in files:
                with suppress(FileNotFoundError):
                    when_not_in_use(partial(os.utime, file))

    def _write(self, name: str, content: bytes) -> None:
        with self._writing():
            write_whole(self._path(name), content, private=True)

    def read_owner(self) -> bytes | None:
        """Returns the file that says which database these blobs belong to."""
        return self._read(self._root / _OWNER)

    def write_owner(self, content: bytes) -> None:
        with self._writing():
            write_whole(self._root / _OWNER, content, private=True)

    def is_empty(self) -> bool:
        return not any(self._root.glob("*/*/[!.]*"))

    def _read(self, path: Path | str) -> bytes | None:
        try:
            with when_not_in_use(partial(FileIO, path)) as file:
                return file.readall()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise StoreError(f"{self._root} cannot be read: {error.strerror}") from error

    def names(self, prefix: str, after: str = "") -> Iterator[str]:
        for folder in sorted((self._root / prefix).glob("*")):
            yield from (name for path in sorted(folder.glob("[!.]*")) if (name := prefix + path.name) > after)

    def delete(self, name: str) -> None:
        with self._writing():
            self._path(name).unlink(missing_ok=True)

    def last_put(self, name: str) -> float | None:
        """Returns the Unix time at which the blob was last put, or None if the file is gone or is not ours."""
        with suppress(OSError, StoreError):
            return self._path(name).stat().st_mtime
        return None

    def delete_if_older(self, name: str, time: float) -> int | None:
        """Deletes the blob if it was last put before that Unix time, and returns its size. Foreign files stay."""
        return self._unlink_if_older(self._path(name), time) if _NAME.fullmatch(name) else None

    def delete_drafts(self, time: float) -> list[int | None]:
        """Deletes what killed writers left half written before that Unix time, and returns the sizes."""
        return [self._unlink_if_older(path, time) for path in self._root.glob(f"*/*/{DRAFTS}")]

    def _unlink_if_older(self, path: Path, time: float) -> int | None:
        with self._lock(), self._writing(), suppress(FileNotFoundError):
            if (status := path.stat()).st_mtime < time:
                path.unlink()
                return status.st_size
        return None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(f"{self._root} cannot be written: {error.strerror}") from error

    def _path(self, name: str) -> Path:
        return Path(self._file(name))

    def _file(self, name: str) -> str:
        """Returns the blob's file. Files are spread by their first two characters, so no folder gets millions."""
        if not (parts := _NAME.fullmatch(name)):
            raise StoreError(f"{name[:100]!r} is no name of a blob")
        return f"{self._root}/{parts['kind']}/{parts['file'][:2]}/{parts['file']}"  # a `Path` takes as long as a read
