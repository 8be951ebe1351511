"""The rules `vulnerable-version` and `end-of-life`, which hold each copy of a technology to the advisories."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sitegauge.metrics.technologies.conclusions import Technology, copies_of
from sitegauge.metrics.technologies.value import Technologies
from sitegauge.model.advisories import (
    END_OF_LIFE,
    ENDOFLIFE,
    RETIRE,
    SEVERITIES,
    VULNERABLE_VERSION,
    Advisories,
    Advisory,
    Cycle,
)
from sitegauge.model.finding import Finding, worst_first
from sitegauge.model.rule import Evidence
from sitegauge.model.version_ranges import Reading, Version, is_within, parse_bound, read_version
from sitegauge.model.versions import numbers_in

# Distributions fix these without changing their version, and go on doing so after the makers have stopped.
_SERVER_SOFTWARE = {"Web servers", "Reverse proxies", "Programming languages", "Databases", "Operating systems"}
_DISTRIBUTIONS = {"Debian", "Ubuntu", "Raspbian", "Red Hat", "CentOS", "AlmaLinux", "Rocky Linux", "Fedora", "SUSE"}
_UNLESS_PATCHED = ", or dismiss this finding if your distribution or host still patches it"
_SERIOUS = ("high", "critical")
_MAX_IDENTIFIERS = 35
# retire.js ends the range of a flaw that has no fix at a version such as 999.999.999, 1.999 or 100.0.0.
_NO_SUCH_RELEASE = re.compile(r"^(?:99|100)(?:\.|$)|(?<!\d)999")


class _InUse(NamedTuple):
    """One version of a technology, with the first file that holds it."""

    name: str
    version: str
    reading: Reading
    resource: str
    is_server_software: bool


def vulnerable_version(evidence: Evidence[Technologies]) -> list[Finding] | None:
    if (advisories := evidence.advisories) is None:
        return None
    found = (_vulnerable(each, advisories) for each in _in_use(evidence, advisories) if not each.is_server_software)
    return sorted(filter(None, found), key=worst_first)


def end_of_life(evidence: Evidence[Technologies]) -> list[Finding] | None:
    if (advisories := evidence.advisories) is None:
        return None
    names_distribution = any(each["name"] in _DISTRIBUTIONS for each in evidence.value["technologies"])
    judged = (each for each in _in_use(evidence, advisories) if not (each.is_server_software and names_distribution))
    found = filter(None, (_unsupported(each, advisories) for each in judged))
    return sorted({finding.subject: finding for finding in reversed(list(found))}.values(), key=worst_first)


def _in_use(evidence: Evidence[Technologies], advisories: Advisories) -> list[_InUse]:
    """Returns the versions that the site itself is known to use, of the technologies that any advisory is about."""
    brought_in = evidence.value.get("brought_in", ())
    found: dict[tuple[str, str], _InUse] = {}
    for technology in evidence.value["technologies"]:
        name, is_server_software = technology["name"], not _SERVER_SOFTWARE.isdisjoint(technology["categories"])
        if name in brought_in or not advisories.about(name):
            continue
        for copy in copies_of(technology):
            if (version := copy["version"]) and (reading := read_version(version)) and _is_sure(version, technology):
                in_use = _InUse(name, version, reading, copy["resource"], is_server_software)
                found.setdefault((name, version), in_use)
    return [*found.values(), *_out_of_sight(evidence, list(found.values()))]


def _is_sure(version: str, technology: Technology) -> bool:
    """A version in a query, such as `?ver=6.4`, is often the site's own. One that is only implied is a guess too.

    A style sheet's version says nothing of the scripts, which are where the flaws are.
    """
    in_a_query = re.compile(rf"[?&;][\w.-]*=?v?{re.escape(version)}")
    doubts = [
        each["signal"] in ("implied", "css")
        or (each["signal"] in ("load", "script-url", "url") and version not in each["resource"])
        or (each["signal"] in ("html", "dom") and bool(in_a_query.search(each["excerpt"])))
        for each in technology["evidence"]
        if each["version"] == version
    ]
    return not (doubts and all(doubts))


def _out_of_sight(evidence: Evidence[Technologies], seen: Sequence[_InUse]) -> Iterator[_InUse]:
    """Yields the versions of open findings that may be in a file which this load could not read."""
    unread = evidence.value.get("unread")
    for finding in evidence.open.values() if evidence.is_partial else ():
        if _UNLESS_PATCHED in finding.advice:  # A server's version is in the headers, which every load reads.
            continue
        name, _, version = finding.subject.rpartition(" ")
        versions_seen = [each.version for each in seen if each.name == name]
        may_be_anywhere = unread is None or any(file["is_on_own_domain"] for file in unread)
        is_hidden = any(file["url"] == finding.url for file in unread or ()) or (may_be_anywhere and not versions_seen)
        if is_hidden and version not in versions_seen and (reading := read_version(version)):
            yield _InUse(name, version, reading, finding.url, is_server_software=False)


def _vulnerable(in_use: _InUse, advisories: Advisories) -> Finding | None:
    known = [each for each in advisories.about(in_use.name) if isinstance(each, Advisory)]
    flaws = [each for each in known if not each.means_unsupported]
    if not (matching := _affecting(in_use.version, flaws)):
        return None
    matching.sort(
        key=lambda each: (-SEVERITIES.index(each.severity), "CVE" not in each.identifiers[0], each.identifiers)
    )
    identifiers = list(dict.fromkeys(name for each in matching for name in each.identifiers))
    more = f" and {len(identifiers) - _MAX_IDENTIFIERS} more" if len(identifiers) > _MAX_IDENTIFIERS else ""
    worst, subject = matching[0].severity, f"{in_use.name} {in_use.version}"
    count = f"{len(identifiers)} known vulnerabilities, the worst" if identifiers[1:] else "a known vulnerability"
    fixed = _lowest_fix(in_use.version, flaws)
    if fixed and any(each.means_unsupported for each in _affecting(fixed, known)):
        fixed = _fix_in_next_line(fixed, flaws) or fixed
    remedy = f"Upgrade {in_use.name} to {fixed} or later" if fixed else f"Replace {in_use.name}, which has no full fix"
    return Finding(
        VULNERABLE_VERSION,
        in_use.resource,
        f"{subject} has {count} of {worst} severity: {', '.join(identifiers[:_MAX_IDENTIFIERS])}{more}",
        "error" if worst in _SERIOUS else "warning",
        advice=_advice(remedy, RETIRE, next((each.link for each in matching if each.link), None)),
        name=subject,
    )


def _affecting(version: str, advisories: Sequence[Advisory]) -> list[Advisory]:
    reading = read_version(version)
    return [
        each
        for each in advisories
        if reading and is_within(reading, each.at_or_above, each.below) and version not in each.excludes
    ]


def _lowest_fix(version: str, flaws: Sequence[Advisory]) -> str | None:
    """Returns the lowest later release that no advisory affects. The fix of one flaw may be where another begins."""
    while matching := _affecting(version, flaws):
        if len(ends := _fixing_releases(matching)) < len(matching):
            return None
        numbers = max(ends).numbers
        version = ".".join(map(str, (*numbers, 0, 0, 0)[: max(3, len(numbers))]))
    return version


def _fix_in_next_line(version: str, flaws: Sequence[Advisory]) -> str | None:
    """In an abandoned line, a range may end at a release that never came, such as Bootstrap 3.4.2."""
    major = numbers_in(version)[0] + 1
    has_next_line = any(end.numbers >= (major,) for end in _fixing_releases(flaws))
    return _lowest_fix(f"{major}.0.0", flaws) if has_next_line else None


def _fixing_releases(flaws: Sequence[Advisory]) -> list[Version]:
    ends = (parse_bound(each.below) for each in flaws if each.below and not _NO_SUCH_RELEASE.search(each.below))
    return list(filter(None, ends))


def _unsupported(in_use: _InUse, advisories: Advisories) -> Finding | None:
    facts = advisories.about(in_use.name)
    cycles = sorted((each for each in facts if isinstance(each, Cycle)), key=lambda each: numbers_in(each.name))
    if own := _cycles_of(in_use.reading.numbers, cycles):
        return _ended_cycle(in_use, own, cycles, advisories.day)
    notes = [each for each in facts if isinstance(each, Advisory) and each.means_unsupported]
    for note in _affecting(in_use.version, notes):
        advice = _advice(f"Move to a release of {in_use.name} that is maintained, or replace it", RETIRE, note.link)
        return _end_of_life(in_use, str(in_use.reading.numbers[0]), "", advice)
    return None


def _cycles_of(numbers: tuple[int, ...], cycles: Sequence[Cycle]) -> list[Cycle]:
    """Returns the cycles that a version may be in. Drupal 9 may be any of 9.0 to 9.5, once 10 is out."""
    if exact := [each for each in cycles if numbers[: len(numbers_in(each.name))] == numbers_in(each.name)]:
        return exact[-1:]
    possible = [each for each in cycles if numbers_in(each.name)[: len(numbers)] == numbers]
    return possible if possible and possible[-1] is not cycles[-1] else []


def _ended_cycle(in_use: _InUse, own: Sequence[Cycle], cycles: Sequence[Cycle], day: str) -> Finding | None:
    if not all(each.has_ended(day) for each in own):
        return None
    later = (each for each in cycles[cycles.index(own[-1]) :] if not each.has_ended(day))
    supported = next(later, None)
    remedy = f"Move to {in_use.name} {supported.name} or later" if supported else f"Replace {in_use.name}"
    if in_use.is_server_software:
        remedy += _UNLESS_PATCHED
    is_in_one = len(numbers_in(own[-1].name)) <= len(in_use.reading.numbers)
    ended = max(each.ends or "" for each in own) if own[-1].ends else ""
    line = own[-1].name if is_in_one else in_use.version
    return _end_of_life(in_use, line, ended, _advice(remedy, ENDOFLIFE, own[-1].link))


def _end_of_life(in_use: _InUse, line: str, ended: str, advice: str) -> Finding:
    subject = f"{in_use.name} {line}"
    message = f"{subject} is no longer supported by its makers" + (f", since {ended}" if ended else "")
    return Finding(END_OF_LIFE, in_use.resource, message, "warning", advice=advice, name=subject)


def _advice(remedy: str, source: str, link: str | None) -> str:
    """The link comes last, so that no punctuation is taken for a part of it."""
    return f"{remedy}. From {source}: {link}" if link else f"{remedy}. From {source}."
