"""Holds what the rules that are lists of entries share."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from sitegauge.checking.checker import Checker, Item
from sitegauge.checking.site import Site
from sitegauge.model.finding import Finding

Expected = TypeVar("Expected")


class Entry(NamedTuple, Generic[Expected]):
    name: str
    pattern: re.Pattern[str]
    expected: Expected


class ListRule(Checker, Generic[Expected]):
    """A rule in which the first entry that matches applies. An entry that never applied gives a warning."""

    site: Site
    patterns_are_users = True

    def __init__(self, entries: list[Entry[Expected]]) -> None:
        self.entries = entries
        self.used: set[str] = set()

    def start(self, site: Site) -> None:
        self.site = site

    def first(self, *texts: str) -> tuple[Expected, re.Match[str]] | None:
        """Returns what the first entry that matches one of the texts expects, and the match."""
        for name, pattern, expected in self.entries:
            if match := next(filter(None, map(pattern.search, texts)), None):
                self.used.add(name)
                return expected, match
        return None

    def for_page(self, item: Item, *texts: str) -> tuple[Expected, re.Match[str]] | None:
        """Does as `first` for a page's URL. A pattern for production also matches a preview that is mapped to it."""
        return self.first(*texts, self.site.scope.published(item.url), item.url) if item.is_page else None

    def finish(self, analyses: Mapping[str, Any], site: Site) -> Iterator[Finding]:
        for name, pattern, _ in self.entries:
            if site.complete and name not in self.used:
                yield unused_rule(f"{name} ({pattern.pattern})" if self.patterns_are_users else name, site)


def unused_rule(entry: str, site: Site) -> Finding:
    return Finding("unused-rule", site.url, f"{entry} applied to nothing", "warning", (site.rules_place,))
