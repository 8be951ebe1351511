"""Compares a version with the range of an advisory, and never guesses what a version leaves unsaid."""

import re
from functools import lru_cache
from typing import NamedTuple

_VERSION = re.compile(r"v?(\d{1,18}(?:\.\d{1,18}){0,7})(?:[-.]?([a-z0-9][a-z0-9.-]{0,60}))?(?:\+([\w.-]{1,60}))?", re.A)
_PRE_RELEASE = re.compile(r"(?:alpha|beta|rc|pre|dev|next|canary|experimental|nightly|snapshot)(?![a-z])|[ab]\d")
_DISTRIBUTION = re.compile(r"deb|dfsg|ubuntu")
_WORD_OR_NUMBER = re.compile(r"[a-z]+|\d+", re.A)
_SHORT_FORMS = {"a": "alpha", "b": "beta"}
_WHOLE = 3
"""A version with fewer numbers than this may stand for any version that begins with them."""
_PAST_EVERY_NUMBER = 10**18


class Version(NamedTuple):
    """Versions compare as Semantic Versioning says, with any count of numbers: 1.9 < 1.12.0-rc.1 < 1.12 = 1.12.0."""

    numbers: tuple[int, ...]
    """The numbers without the zeros at their end."""
    is_release: bool
    label: tuple[tuple[str, int], ...] = ()
    """The words and numbers that name a pre-release. A number has an empty word, and so comes before any word."""


class Reading(NamedTuple):
    """The versions that a site may be running, going by what it shows."""

    numbers: tuple[int, ...]
    lowest: Version
    highest: Version


@lru_cache(4096)
def parse_bound(text: str) -> Version | None:
    """Reads one end of a range, such as `3`, `1.9.0b1` or `3.0.RC3`. Returns None if it is no version."""
    if not (parts := _VERSION.fullmatch(text.strip().lower())):
        return None
    words = _WORD_OR_NUMBER.findall(parts[2] or "")
    label = tuple(("", int(word)) if word.isdigit() else (_SHORT_FORMS.get(word, word), 0) for word in words)
    numbers = list(map(int, parts[1].split(".")))
    while numbers and not numbers[-1]:
        numbers.pop()
    return Version(tuple(numbers), not label, label)


@lru_cache(4096)
def read_version(text: str) -> Reading | None:
    """Reads the version that a site shows. A build such as `1.12.4-aem` gives None, since it may have any fix."""
    parts, version = _VERSION.fullmatch(text.strip().lower()), parse_bound(text)
    if not parts or not version or _DISTRIBUTION.search(parts[0]) or (parts[2] and not _PRE_RELEASE.match(parts[2])):
        return None
    if not version.numbers:  # A build from any commit may call itself 0.0.0.
        return None
    numbers = tuple(map(int, parts[1].split(".")))
    is_exact = len(numbers) >= _WHOLE or not version.is_release
    return Reading(numbers, version, version if is_exact else Version((*numbers, _PAST_EVERY_NUMBER), True))


def is_within(reading: Reading, at_or_above: str | None, below: str | None) -> bool:
    """Tells whether every version that the site may be running is in the range. A missing end leaves it open."""
    first, end = (parse_bound(bound) if bound else None for bound in (at_or_above, below))
    return (first is None or first <= reading.lowest) and (end is None or reading.highest < end)
