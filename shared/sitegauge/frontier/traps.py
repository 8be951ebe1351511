"""Notices where a site makes up URLs without end."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

MAX_REPEATED_SEGMENTS = 3
MAX_GROWTH_STEPS = 20
SERIES_LENGTH = 1000
"""A series is URLs that differ only in numbers or the query, and that lead to each other. A longer one is suspect."""

_NUMBERED = re.compile(r"-?\b[a-zA-Z_]*+\d\w*+")
_NUMBER = re.compile(r"\d{1,18}")
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?=[-/][01]?\d(?!\d))|(?<=year=)\d{4}")

LinksOf = Callable[[str], Iterable[str]]
"""The URLs that a page links to; none if there is no such page."""


class Traps:
    """Recognises paths that repeat themselves, URLs that keep growing, and numbered series without an end."""

    def __init__(self, links_of: LinksOf | None = None) -> None:
        """With `links_of`, a long series is a trap only if it still goes on far ahead. Without, it always is."""
        self.found: dict[str, str] = {}
        """For each trap, the first URL that was refused, and why."""
        self._links_of = links_of
        self._growth: dict[str, int] = {}
        self._series: Counter[str] = Counter()
        self._closed_series: set[str] = set()
        self._looping_folders: tuple[str, ...] = ()
        self._looping_names: set[str] = set()
        self._growing_urls: tuple[str, ...] = ()

    def refuses(self, url: str, via: str) -> bool:
        """Whether a URL leads into a trap. Call it once for each new URL, with the page on which it was found."""
        if self.has_closed(url):
            return True
        if reason := self._repeats(url) or self._grows(url, via) or self._counts_on(url, via):
            self.found[url] = reason
        return bool(reason)

    def has_closed(self, url: str) -> bool:
        """Whether the URL belongs to a trap that has been found already."""
        if not self.found:
            return False
        loops = url.startswith(self._looping_folders) and not self._looping_names.isdisjoint(_repeated(url))
        return loops or _shape(url) in self._closed_series

    def surrounds(self, url: str) -> bool:
        """Whether a page is part of a trap, even if it was visited before the trap was found."""
        if not self.found:
            return False
        on_the_way = url.startswith(self._looping_folders) and any(trap.startswith(url) for trap in self.found)
        return self.has_closed(url) or (on_the_way and url not in self._looping_folders) or self._has_grown(url)

    def _has_grown(self, url: str) -> bool:
        return url in self._growth and url.startswith(self._growing_urls)

    def _repeats(self, url: str) -> str | None:
        if url.count("/") < MAX_REPEATED_SEGMENTS + 4 or _repeated(url).total() <= MAX_REPEATED_SEGMENTS:
            return None
        segments = url.partition("?")[0].split("/")
        first = next(index for index in range(3, len(segments)) if segments[index] in segments[index + 1 :])
        self._looping_folders += ("/".join(segments[:first]) + "/",)
        self._looping_names.update(_repeated(url))
        return "Its path repeats itself, as when a relative link is served again below itself"

    def _grows(self, url: str, via: str) -> str | None:
        if len(url) <= len(via) or not url.startswith(via.partition("?")[0]):
            return None
        steps = self._growth[url] = self._growth.get(via, 0) + 1
        if steps <= MAX_GROWTH_STEPS:
            return None
        self._growing_urls += (min((grown for grown in self._growth if url.startswith(grown)), key=len),)
        if "?" in url:
            self._closed_series.add(_shape(url))
        return f"It is the last of {steps} URLs that each lead to a longer one"

    def _counts_on(self, url: str, via: str) -> str | None:
        shape = _shape(url)
        if shape != _shape(via):
            return None
        self._series[shape] += 1
        thousands, rest = divmod(self._series[shape], SERIES_LENGTH)
        if rest or thousands.bit_count() != 1 or not self._is_endless(url, via):  # asked again at each doubling
            return None
        self._closed_series.add(shape)
        return f"It is one of {self._series[shape]:,} URLs that differ only in a number or the query, with no end"

    def _is_endless(self, url: str, via: str) -> bool:
        if self._links_of is None:
            return True
        far = _far_ahead(url, via)
        if far is None and url.count("&") >= 2:  # filters that combine
            return True
        far = far or f"{url}x"
        onward = [link for link in self._links_of(far) if _shape(link) == _shape(url)]
        if any(_numbers(link) > _numbers(far) for link in onward):
            return True
        return bool(onward) and url not in self._links_of(via)  # each visit makes up new ones, as with session ids


def _repeated(url: str) -> Counter[str]:
    """Counts how often each folder's name comes again in the path."""
    names = [segment for segment in url.partition("?")[0].split("/")[3:-1] if not segment.isdigit()]
    return Counter(names) - Counter(set(names))


def _shape(url: str) -> str:
    """Returns the URL without its numbers and its query, which is the same for a whole series."""
    start = url.index("/", 8)
    path, mark, _ = url[start:].partition("?")
    return url[:start] + _NUMBERED.sub("#", path) + mark


def _numbers(url: str) -> list[int]:
    return [int(number) for number in _NUMBER.findall(url, url.index("/", 8))]


def _far_ahead(url: str, via: str) -> str | None:
    """Returns a URL of the same series that no real site would have reached."""
    start = url.index("/", 8)
    if year := _YEAR.search(url, start):
        return f"{url[: year.start()]}{int(year[0]) + 500}{url[year.end() :]}"
    for number, earlier in zip(_NUMBER.finditer(url, start), _numbers(via), strict=False):
        if int(number[0]) != earlier:
            return f"{url[: number.start()]}{int(number[0]) + 10**9}{url[number.end() :]}"
    return None
