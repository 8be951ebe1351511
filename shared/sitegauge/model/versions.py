"""Puts the versions of software in order, and writes those of a library's several copies as one text."""

import re
from collections.abc import Sequence
from functools import lru_cache

Numbers = tuple[int, ...]

NUMBERS = r"\d{1,18}(?:\.\d{1,18})*"
SEPARATOR = ", "
"""It stands between the versions of one technology. No version holds a comma."""


def version_order(version: str | None) -> tuple[Numbers, bool, str]:
    """A sort key that puts 1.9 before 1.12, a beta before its release, and an unknown version first."""
    return numbers_in(version or ""), "-" not in (version or ""), version or ""


@lru_cache(4096)  # thousands of sites share a few versions
def numbers_in(version: str) -> Numbers:
    found = re.search(NUMBERS, version)
    return tuple(map(int, found[0].split("."))) if found else ()


def with_versions(name: str, versions: Sequence[str]) -> str:
    return f"{name} {SEPARATOR.join(versions)}" if versions else name
