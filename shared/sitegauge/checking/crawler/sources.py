"""Keeps the sources that were read, for their line numbers: in memory at first, then compressed in a temporary file."""

from typing import IO

from sitegauge.checking.site import Source

MEMORY_BYTES = 64 * 1024 * 1024
_BYTES_PER_LINK, _BYTES_PER_REFERENCE = 100, 300


class Sources:
    def __init__(self) -> None:
        self._kept: dict[str, Source | tuple[int, int]] = {}
        self._room = MEMORY_BYTES
        self._file: IO[bytes] | None = None

    def close(self) -> None:
        self._kept.clear()
        if self._file:
            self._file.close()

    def __setitem__(self, url: str, source: Source) -> None:
        self._room -= len(source.text)
        self._room -= _BYTES_PER_LINK * len(source.links) + _BYTES_PER_REFERENCE * len(source.references)
        self._kept[url] = source if self._room > 0 else self._write(source)

    def __getitem__(self, url: str) -> Source:
        kept = self._kept[url]
        return kept if isinstance(kept, Source) else self._read(*kept)

    def _write(self, source: Source) -> tuple[int, int]:
        import pickle
        import tempfile
        import zlib

        self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115 - it lives until `close`
        return self._file.seek(0, 2), self._file.write(zlib.compress(pickle.dumps(source), 1))

    def _read(self, position: int, size: int) -> Source:
        import pickle
        import zlib

        assert self._file
        self._file.seek(position)
        source: Source = pickle.loads(zlib.decompress(self._file.read(size)))  # our own file, which has no name
        return source
