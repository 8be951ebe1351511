"""Names the groups that sites are put in, and finds the sites of one."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Protocol, TypeVar

from sitegauge.model.failure import UsageError

MAX_GROUP_LENGTH = 100
_GROUPS_SHOWN = 20


class Grouped(Protocol):
    @property
    def group(self) -> str | None: ...


Site = TypeVar("Site", bound=Grouped)


class UnknownGroupError(UsageError):
    """No tracked site is in the group that was asked for."""


def parse_group(text: str) -> str:
    """Returns a group's name with single spaces. The empty name stands for no group."""
    name = unicodedata.normalize("NFC", " ".join(text.split()))
    if len(name) > MAX_GROUP_LENGTH:
        raise UsageError(f"The group {name[:40]!r}… is longer than {MAX_GROUP_LENGTH} characters")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise UsageError(f"The group {name[:40]!r} holds a control character, or is not valid Unicode")
    return name


def count_groups(sites: Iterable[Grouped]) -> dict[str, int]:
    """Returns the number of sites in each group, in the order of the groups' names."""
    counts = Counter(site.group for site in sites if site.group)
    return {name: counts[name] for name in sorted(counts, key=str.casefold)}


def members_of(name: str, sites: Iterable[Site]) -> list[Site]:
    """Returns the sites that are in a group, whatever the letter case of `name`, or raises `UnknownGroupError`."""
    wanted = parse_group(name).casefold()
    grouped = [site for site in sites if site.group]
    if members := [site for site in grouped if site.group and site.group.casefold() == wanted]:
        return members
    known = [*map(repr, count_groups(grouped))]
    shown = ", ".join(known[:_GROUPS_SHOWN]) + (" and more" if len(known) > _GROUPS_SHOWN else "")
    advice = f"The groups are {shown}" if known else "No site has a group yet. `sites add URL --group NAME` gives one"
    raise UnknownGroupError(f"There is no group {name!r}. {advice}")
