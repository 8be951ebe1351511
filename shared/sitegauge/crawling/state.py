"""Keeps a crawl's progress as JSON lines. A page's counts and links share a line, so both are kept or neither."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from sitegauge.files.atomic import write_whole
from sitegauge.files.lock import lock
from sitegauge.model.failure import StoreError, UsageError

_HEADER = {"sitegauge": "crawl", "format": 1}


@dataclass(frozen=True, slots=True)
class RequestCounts:
    """The requests that one page made. They are -1 if the page failed."""

    html: int = -1
    json: int = -1
    forwarded: bool = False
    error: str = ""


@dataclass(slots=True)
class KnownPage:
    """A page that the crawl has found, whether or not it has been visited."""

    depth: int
    login: str | None = None
    """The origin of the row that led here, if that row signs in."""
    count: RequestCounts | None = None
    is_due: bool = True
    """A page that is to be visited again keeps its old count until then."""
    is_cut_short: bool = False
    """DEPTH or MAX_PAGES kept some of its links out."""

    @property
    def has_failed(self) -> bool:
        return self.count is not None and self.count.html < 0

    def is_like(self, other: "KnownPage") -> bool:
        return (self.depth, self.login) == (other.depth, other.login)


class CrawlState:
    """The state file, which is locked while it is open. Each change is on the disk before it takes effect."""

    def __init__(self, path: Path) -> None:
        self.pages: dict[str, KnownPage] = {}
        """The pages by URL, in the order in which they were found."""
        self.left_alone: dict[str, str] = {}
        """The reason for each URL that may act. Nonces and session keys are masked."""
        self.is_full = False
        """MAX_PAGES has kept pages out."""
        self.path = path

    def __enter__(self) -> Self:
        with self._reported():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self.path.open("a+b", buffering=0)
            try:
                if not lock(self._file):
                    raise UsageError(f"Another crawl is using {self.path}")
                self._read()
            except BaseException:
                self._file.close()
                raise
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def record(
        self,
        found: dict[str, KnownPage],
        visited: tuple[str, RequestCounts] | None = None,
        *,
        is_full: bool = False,
        is_too_deep: bool = False,
    ) -> None:
        """Appends the pages that were found, with the counts of the page that led to them."""
        line: dict[str, Any] = {"found": [[url, page.depth, page.login] for url, page in found.items()]}
        if visited:
            line |= {"visited": visited[0], "count": asdict(visited[1])}
        if is_too_deep:
            line["too_deep"] = True
        self._append(line | {"full": True} if is_full else line)

    def leave_alone(self, reasons: dict[str, str]) -> None:
        if new := {url: reason for url, reason in reasons.items() if url not in self.left_alone}:
            self._append({"found": [], "left_alone": new})

    def visit_again(self, urls: Iterable[str]) -> None:
        self._append({"again": list(urls)})

    def back_up(self) -> Path:
        """Copies the file to a name that no earlier backup has, and returns that path."""
        number = 1
        while (backup := self.path.with_name(f"{self.path.name}.{number}.bak")).exists():
            number += 1
        with self._reported():
            write_whole(backup, self._content())
        return backup

    def _content(self) -> bytes:
        self._file.seek(0)
        return self._file.read()

    def _read(self) -> None:
        content = self._content()
        *lines, torn = content.split(b"\n")
        if not lines and _encoded(_HEADER).startswith(torn):
            self._file.truncate(0)
            self._write(_HEADER)
            return
        for number, line in enumerate(lines or [torn], 1):
            try:
                self._check_header(json.loads(line)) if number == 1 else self._apply(json.loads(line))
            except UsageError:
                raise
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                problem = "is no state file of a crawl" if number == 1 else f"is damaged in line {number}"
                raise UsageError(
                    f"{self.path} {problem}. Put a backup in its place, or remove it to start anew"
                ) from None
        self._file.truncate(len(content) - len(torn))  # what a kill cut short; that page is visited again

    def _check_header(self, header: dict[str, Any]) -> None:
        if header["sitegauge"] != _HEADER["sitegauge"]:
            raise ValueError
        if header["format"] > _HEADER["format"]:
            raise UsageError(f"{self.path} is from a later release of sitegauge")

    def _apply(self, line: dict[str, Any]) -> None:
        if not line.keys() & {"found", "again"}:
            raise ValueError
        for url, depth, login in line.get("found", ()):
            page = self.pages.setdefault(url, KnownPage(int(depth)))
            page.depth, page.login = int(depth), login
        self.left_alone.update(line.get("left_alone", {}))
        self.is_full = "full" in line or (self.is_full and "again" not in line)
        for url in line.get("again", ()):
            self.pages[url].is_due = True
        if "visited" in line:
            page = self.pages[line["visited"]]
            page.count, page.is_due = RequestCounts(**line["count"]), False
            page.is_cut_short = "full" in line or "too_deep" in line

    def _append(self, line: dict[str, Any]) -> None:
        with self._reported():
            self._write(line)
        self._apply(line)

    def _write(self, line: dict[str, Any]) -> None:
        left = memoryview(_encoded(line))
        while left:
            left = left[self._file.write(left) :]
        os.fsync(self._file.fileno())

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(f"{self.path} cannot be used: {error.strerror}") from None


def _encoded(line: dict[str, Any]) -> bytes:
    return json.dumps(line, separators=(",", ":")).encode() + b"\n"
