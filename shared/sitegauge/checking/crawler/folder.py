"""A build folder, answering as a static web server would."""

import mimetypes
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from sitegauge.capture.http.transfer import Fetch
from sitegauge.model.response import Headers, Response

_INDEXES = ("index.html", "index.htm")
_PAGE_SUFFIXES = (".html", ".htm")
_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
# The commonest types, and those that Python's own table lacks in some of its releases.
_TYPES = {
    **dict.fromkeys((".html", ".htm", ".shtml"), "text/html"),
    **dict.fromkeys((".js", ".mjs"), "text/javascript"),
    **{f".{name}": f"font/{name}" for name in ("otf", "ttf", "woff", "woff2")},
    **{f".{name}": f"image/{name}" for name in ("apng", "jxl", "webp")},
    **{f".{name}": f"application/{name}+xml" for name in ("atom", "rss", "xhtml")},
    ".css": "text/css",
    ".md": "text/markdown",
    ".xml": "application/xml",
}
_SAFE_IN_PATHS = "/!$&'()*+,;=:@[]~"


class Folder:
    def __init__(self, path: Path, url: str, *, clean_urls: bool = False) -> None:
        """`url` is where the folder is published. With `clean_urls`, `/about` is `about.html`."""
        self.path = path
        self.url = url
        self.markdown_files = 0
        """How many `unvisited_pages` has passed over."""
        self._clean_urls = clean_urls
        self._listings: dict[str, dict[str, os.DirEntry[str]]] = {}
        self._served: set[str] = set()

    def answer(self, fetch: Fetch) -> Response:
        address, mark, query = fetch.url.partition("?")
        entry = self._find(address)
        if entry is None:
            return Response(fetch.url, 404)
        if entry.is_dir():
            return Response(fetch.url, 301, Headers([("location", f"{address}/{mark}{query}")]))
        self._served.add(entry.path)
        try:
            size = entry.stat().st_size
            headers = Headers([("content-type", _media_type(entry.name)), ("content-length", str(size))])
            wanted = size <= fetch.max_bytes and (not fetch.wants_body or fetch.wants_body(200, headers))
            with open(entry, "rb", buffering=0) as file:  # noqa: PTH123 - making a Path costs more than the reading
                return Response(fetch.url, 200, headers, file.read() if wanted else b"", transferred=size)
        except OSError:
            return Response(fetch.url, 403)

    def file_of(self, url: str) -> str | None:
        entry = self._find(url.partition("?")[0]) if url.startswith(self.url) else None
        return entry.path if entry else None

    def unvisited_pages(self) -> Iterator[str]:
        for folder, folders, names in os.walk(self.path):
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
            below = "".join(f"{part}/" for part in Path(folder).relative_to(self.path).parts)
            entries = self._listing(folder)
            self.markdown_files += sum(name.lower().endswith(_MARKDOWN_SUFFIXES) for name in names)
            for name in sorted(names):
                if name.lower().endswith(_PAGE_SUFFIXES) and name in entries and entries[name].path not in self._served:
                    written = below + ("" if name == _INDEXES[0] else name)
                    yield self.url + quote(os.fsencode(written), safe=_SAFE_IN_PATHS)

    def _find(self, address: str) -> os.DirEntry[str] | None:
        """By listings, so that letter case counts on every system, and `..` leads nowhere."""
        *folders, name = map(_file_name, address[len(self.url) :].split("/"))
        entries = self._listing(str(self.path))
        for folder in filter(None, folders):
            entries = self._listing(entries[folder].path) if folder in entries else {}
        names = _INDEXES if not name else (f"{name}.html", name) if self._clean_urls else (name,)
        return next((entries[name] for name in names if name in entries), None)

    def _listing(self, folder: str) -> dict[str, os.DirEntry[str]]:
        if folder not in self._listings:
            try:
                with os.scandir(folder) as entries:
                    self._listings[folder] = {entry.name: entry for entry in entries if _is_usable(entry)}
            except OSError:
                self._listings[folder] = {}
        return self._listings[folder]


def _file_name(segment: str) -> str:
    """Decodes a segment of a URL's path. On Windows, `os.fsdecode` would raise for bytes that are not UTF-8."""
    return unquote_to_bytes(segment).decode(sys.getfilesystemencoding(), "surrogateescape")


def _is_usable(entry: os.DirEntry[str]) -> bool:
    """Not a pipe, nor a link that leads nowhere."""
    try:
        return entry.is_file() or entry.is_dir()
    except OSError:
        return False


def _media_type(name: str) -> str:
    """Empty for a name without an extension, whose content then decides."""
    _, dot, extension = name.lower().rpartition(".")
    if not dot:
        return ""
    if known := _TYPES.get(f".{extension}"):
        return known
    media_type, packing = _pythons_own_types().guess_type(f"file.{extension}")
    return media_type if media_type and not packing else "application/octet-stream"


@cache
def _pythons_own_types() -> mimetypes.MimeTypes:
    """Returns a table without the machine's types, which on Windows any installed program may have changed."""
    return mimetypes.MimeTypes()
