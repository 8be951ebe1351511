"""Keeps the pages, style sheets, scripts and sitemaps that a check has read, so that findings can name their lines."""

import zlib
from typing import IO, NamedTuple

from sitegauge.checking.extraction.references import Reference

MEMORY_BYTES = 64 * 1024 * 1024
_BYTES_PER_LINK, _BYTES_PER_REFERENCE = 100, 300


class SiteText(NamedTuple):
    """A page, a style sheet or a sitemap. Its targets are those of `links`, then those of `references`."""

    text: bytes
    links: list[str]
    references: list[Reference]


class SiteTexts:
    """Maps URLs to their texts. The first 64 MB stay in memory, and the rest is compressed into a temporary file."""

    def __init__(self) -> None:
        self._kept: dict[str, SiteText | tuple[int, int]] = {}
        self._room = MEMORY_BYTES
        self._file: IO[bytes] | None = None

    def close(self) -> None:
        self._kept.clear()
        if self._file:
            self._file.close()

    def __setitem__(self, url: str, source: SiteText) -> None:
        self._room -= len(source.text)
        self._room -= _BYTES_PER_LINK * len(source.links) + _BYTES_PER_REFERENCE * len(source.references)
        self._kept[url] = source if self._room > 0 else self._write(source)

    def __contains__(self, url: str) -> bool:
        return url in self._kept

    def __getitem__(self, url: str) -> SiteText:
        kept = self._kept[url]
        return kept if isinstance(kept, SiteText) else self._read(*kept)

    def _write(self, source: SiteText) -> tuple[int, int]:
        import pickle
        import tempfile

        self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115 - it lives until `close`
        return self._file.seek(0, 2), self._file.write(zlib.compress(pickle.dumps(source), 1))

    def _read(self, position: int, size: int) -> SiteText:
        import pickle

        assert self._file
        self._file.seek(position)
        source: SiteText = pickle.loads(zlib.decompress(self._file.read(size)))  # our own file, which has no name
        return source
