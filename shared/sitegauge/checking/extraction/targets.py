"""Turns a site's references into URLs, working each out once for all the pages of a folder."""

from collections import defaultdict
from collections.abc import Callable
from sys import intern
from urllib.parse import quote

import webencodings

from sitegauge.model.target import without_credentials
from sitegauge.page.urls import is_web_url, resolve

INVALID = "invalid:"
"""The target of a reference that cannot be parsed."""
NOT_WEB = "other:"
"""The target of `mailto:` and the like."""

_MAX_REMEMBERED = 200_000
_PADDING = "".join(map(chr, range(33)))


class Targets:
    def __init__(self, rewrite: Callable[[str], str]) -> None:
        self._rewrite = rewrite
        self._folders: dict[str, _Folder] = {}
        self._shared: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        self._remembered = 0

    def of(self, references: list[str], base: str, encoding: str = "utf-8") -> tuple[str, ...]:
        """Returns an absolute URL for each reference, with its fragment and without credentials."""
        if self._remembered > _MAX_REMEMBERED:
            self._folders.clear()
            self._shared.clear()
            self._remembered = 0
        name = base.partition("#")[0].partition("?")[0].rpartition("/")[0]
        if (folder := self._folders.get(name)) is None:
            folder = self._folders[name] = self._new_folder(name)
        folder.base, folder.encoding = base, encoding
        before = len(folder)
        targets = tuple(map(folder.__getitem__, references))
        self._remembered += len(folder) - before + 1
        return targets

    def _new_folder(self, name: str) -> "_Folder":
        origin = "/".join(name.split("/")[:3])
        parent = name if name == origin else name.rpartition("/")[0]
        return _Folder(self._rewrite, self._shared["origin", origin], self._shared["parent", parent])


class _Folder(dict[str, str]):
    """Maps the references of a folder's pages to their targets. `base` and `encoding` are the current page's."""

    base: str
    encoding: str

    def __init__(self, rewrite: Callable[[str], str], of_origin: dict[str, str], of_siblings: dict[str, str]) -> None:
        """The two tables are shared with other folders, for references that mean the same there."""
        self.rewrite, self.of_origin, self.of_siblings = rewrite, of_origin, of_siblings

    def __missing__(self, written: str) -> str:
        address, _, fragment = written.partition("#")
        path = address.partition("?")[0].rstrip(_PADDING)
        if not path or path[0] <= " " or path[-1] == ":" or not written.isascii():
            return self._join(self._with_encoded_query(written))  # it may depend on the page, not just its folder
        if fragment and fragment[0] not in "/!" and " " not in written and written.isprintable():  # not a route
            url = self[address]
            target = url if url is INVALID or url is NOT_WEB else intern(f"{url}#{fragment}")
        elif written.startswith(("../", "/", "https://", "http://")):
            shared = self.of_siblings if written[0] == "." else self.of_origin
            target = shared[written] = shared.get(written) or self._join(written)
        else:
            target = self._join(written)
        self[written] = target
        return target

    def _join(self, written: str) -> str:
        url = resolve(self.base, written)
        if url is None:
            return INVALID
        return intern(self.rewrite(without_credentials(url.removesuffix("#")))) if is_web_url(url) else NOT_WEB

    def _with_encoded_query(self, written: str) -> str:
        """A browser writes the path in UTF-8, but the query in the page's own encoding."""
        address, mark, fragment = written.strip(_PADDING).partition("#")
        path, _, query = address.partition("?")
        if query.isascii() or self.encoding.startswith("utf"):
            return written
        codec = (webencodings.lookup(self.encoding) or webencodings.UTF8).codec_info.name
        query = quote(query, safe=bytes(range(128)), encoding=codec, errors="xmlcharrefreplace")
        return f"{path}?{query}{mark}{fragment}"
