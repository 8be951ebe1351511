"""Works out from a technology's sightings which version it has, and which copies of it the page loads."""

import re
from collections.abc import Sequence

from typing_extensions import TypedDict

from sitegauge.metrics.technologies.patterns import Signal
from sitegauge.metrics.technologies.sightings import Sighting
from sitegauge.model.target import without_credentials

MAX_COPIES = 10
MAX_RESOURCE = 300

_RUNNING = ("global", "property")
_IN_CODE = ("script", "css")
_IN_AN_ADDRESS = ("load", "script-url")
# What is running outranks what was shipped, and both outrank what an address claims.
_VERSION_RANKS: dict[Signal, int] = {"global": 0, "property": 0, "load": 2, "script-url": 2, "html": 2, "url": 2}


class Copy(TypedDict):
    version: str | None
    resource: str
    """The URL of the file that holds it, without its query. It is the page's URL if no file is known."""


def version_rank(sighting: Sighting) -> int:
    return _VERSION_RANKS.get(sighting.signal, 1)


def agree(one: str, other: str) -> bool:
    """Tells whether two readings can be of one version. "3" agrees with "3.1", and "6.5" with "6.5-RC1"."""
    shorter, longer = sorted((one.lower(), other.lower()), key=len)
    return longer.startswith(shorter) and not longer[len(shorter) :][:1].isdigit()


def version_of(best_first: Sequence[Sighting]) -> str | None:
    """Returns the version on which the best kind of evidence agrees."""
    versions = {
        each.version for each in best_first if each.version and version_rank(each) == version_rank(best_first[0])
    }
    longest = max(sorted(versions), key=len, default="")
    return longest if longest and all(agree(longest, each) for each in versions) else None


def copies_from(best_first: Sequence[Sighting], *, is_platform: bool) -> list[Copy]:
    """Returns at least one copy. Only code can show a second copy of a platform, since a site runs on just one."""
    copies = _copies_in_code(best_first)
    claimed = [] if is_platform else _copies_by_address(best_first, copies)
    files = [each.resource for each in best_first if each.signal in _IN_CODE and not each.version]
    files += [each.resource for each in best_first if each.signal in _IN_AN_ADDRESS and not is_platform]
    free_files = [file for file in map(plain_address, files) if all(file != each["resource"] for each in copies)]

    running = [each.version for each in best_first if each.signal in _RUNNING and each.version and not is_platform]
    for version in filter(None, [version_of(best_first), *running]):
        if _absorbs(copies, version):
            continue
        if not _absorbs(claimed, version) and claimed:
            claimed[0]["version"] = version  # It has to come from some file, so this address names a wrong version.
        elif not claimed:
            resource = free_files.pop(0) if free_files else plain_address(best_first[0].resource)
            copies.append(Copy(version=version, resource=resource))
    unknown = Copy(version=None, resource=next(iter(free_files), plain_address(best_first[0].resource)))
    return _bounded([*copies, *claimed]) or [unknown]


def _copies_in_code(sightings: Sequence[Sighting]) -> list[Copy]:
    """A library may be spread over files. Another file with its version is a second copy only if it repeats code."""
    copies: list[Copy] = []
    seen = set()
    for each in sightings:
        if each.signal not in _IN_CODE or not each.version or len(copies) > 10 * MAX_COPIES:
            continue
        resource, code = plain_address(each.resource), (each.pattern.regex, each.version)
        rivals = [copy for copy in copies if code not in seen or copy["resource"] == resource]
        seen.add(code)
        if not _absorbs(rivals, each.version):
            copies.append(Copy(version=each.version, resource=resource))
    return copies


def _copies_by_address(sightings: Sequence[Sighting], in_code: list[Copy]) -> list[Copy]:
    """A version in a query is left out, since it is often that of the site or of its theme."""
    copies: list[Copy] = []
    for each in sightings:
        resource = plain_address(each.resource)
        if each.signal in _IN_AN_ADDRESS and each.version and each.version in resource and len(copies) < MAX_COPIES:
            known = [*in_code, *copies]
            if all(copy["resource"] != resource for copy in known) and not _absorbs(known, each.version):
                copies.append(Copy(version=each.version, resource=resource))
    return copies


def _absorbs(copies: Sequence[Copy], version: str) -> bool:
    """Tells whether one of the copies has this version. That one then keeps the more exact of the two readings."""
    if any(copy["version"] == version for copy in copies):
        return True
    for copy in copies:
        if (known := copy["version"]) and agree(known, version):
            copy["version"] = max(known, version, key=len)
            return True
    return False


def _bounded(copies: list[Copy]) -> list[Copy]:
    """Keeps a copy of each version before any second copy of one."""
    first = {copy["version"]: copy for copy in reversed(copies)}
    return sorted(copies, key=lambda copy: first[copy["version"]] is not copy)[:MAX_COPIES]


def plain_address(url: str) -> str:
    return re.split("[?#;]", without_credentials(url))[0][:MAX_RESOURCE]
