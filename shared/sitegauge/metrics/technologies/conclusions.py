"""Turns sightings into technologies, with their confidence, their versions and what they imply."""

import re
from collections import defaultdict
from collections.abc import Sequence

from typing_extensions import TypedDict

from sitegauge.metrics.technologies.categories import PLATFORMS, SITE_SYSTEMS
from sitegauge.metrics.technologies.copies import Copy, copies_from, plain_address, version_of, version_rank
from sitegauge.metrics.technologies.definitions import Rule
from sitegauge.metrics.technologies.patterns import Signal
from sitegauge.metrics.technologies.sightings import Sighting
from sitegauge.model.secrets.redaction import REDACTED
from sitegauge.model.versions import version_order

MIN_CONFIDENCE = 50
MAX_EVIDENCE = 5
MAX_EXCERPT = 120

_PLAUSIBLE_VERSION = re.compile(r"(?!(?:true|false|null|undefined)$)\w[\w.+ -]{0,39}", re.A)
_LEADING_V = re.compile(r"^[vV](?=\d)")
_SECRETS = re.compile(
    r"""(?<=//) [^/@\s]+ (?=@)                                       # a user and password
      | (?P<kept> [?&] (?!(?:v|ver|version)=) [\w.-]+= ) [^&\s"'<>]+  # a value in a query
      | (?<![\w+-]) (?=[\w+-]*\d) [\w+-]{32,}                         # anything long enough to be a token
    """,
    re.X,
)


class Evidence(TypedDict):
    signal: Signal
    resource: str
    """The URL of the page or file, without its query."""
    excerpt: str
    version: str | None


class Technology(TypedDict):
    name: str
    version: str | None
    categories: list[str]
    confidence: int
    copies: list[Copy]
    """Values that were stored before version 3 of the metric lack it, so read it with `copies_of`."""
    evidence: list[Evidence]


def copies_of(technology: Technology) -> list[Copy]:
    """Returns a technology's copies. A value that was stored without them has one, with the technology's version."""
    if "copies" in technology:
        return technology["copies"]
    return [Copy(version=technology["version"], resource=technology["evidence"][0]["resource"])]


def versions_of(technology: Technology) -> list[str]:
    """Returns the technology's version, or all of them, the oldest first, if its copies differ."""
    versions = {version for copy in copies_of(technology) if (version := copy["version"])}
    if len(versions) < 2 and technology["version"]:
        return [technology["version"]]
    return sorted(versions, key=version_order)


def technologies_from(sightings: Sequence[Sighting], rules: dict[str, Rule], url: str) -> list[Technology]:
    by_name = defaultdict(list)
    for sighting in sightings:
        version = _LEADING_V.sub("", sighting.version).rstrip(".-")
        plausible = version if _PLAUSIBLE_VERSION.fullmatch(version) else ""
        by_name[sighting.pattern.technology].append(sighting._replace(version=plausible))
    proven = (name for name, found in by_name.items() if _confidence(found) >= MIN_CONFIDENCE)
    seen = sorted((_technology(name, by_name[name], rules[name]) for name in proven), key=_surest_first)

    excluded: set[str] = set()
    for technology in _related(seen, rules, url, set()).values():
        if technology["name"] not in excluded:
            excluded.update(set(rules[technology["name"]].excludes) - {technology["name"]})
    return sorted(_related(seen, rules, url, excluded).values(), key=lambda each: (each["name"].lower(), each["name"]))


def _related(seen: list[Technology], rules: dict[str, Rule], url: str, excluded: set[str]) -> dict[str, Technology]:
    """Keeps the technologies whose requirements are met, with all that they imply. One may meet another's."""
    accepted: dict[str, Technology] = {}
    waiting = [technology for technology in seen if technology["name"] not in excluded]
    while ready := [each for each in waiting if _has_requirements(rules[each["name"]], accepted)]:
        accepted |= {technology["name"]: technology for technology in ready}
        waiting = [each for each in waiting if accepted.get(each["name"]) is not each]
        for technology in ready:  # grows as it goes
            for name, share, version in rules[technology["name"]].implies:
                confidence = min(technology["confidence"], share)
                is_new = name in rules and name not in accepted and name not in excluded
                if is_new and confidence >= MIN_CONFIDENCE and not _has_rival(name, technology, seen, rules):
                    evidence = _evidence("implied", url, technology["name"], version)
                    accepted[name] = Technology(
                        name=name,
                        version=version or None,
                        categories=list(rules[name].categories),
                        confidence=confidence,
                        copies=[Copy(version=version or None, resource=evidence["resource"])],
                        evidence=[evidence],
                    )
                    ready.append(accepted[name])
    return accepted


def _has_rival(implied: str, source: Technology, seen: list[Technology], rules: dict[str, Rule]) -> bool:
    """Tells whether the page directly shows that the site is built on another system than the implied one."""
    if SITE_SYSTEMS.isdisjoint(rules[implied].categories):
        return False
    for each in seen:
        name, rule = each["name"], rules[each["name"]]
        is_add_on = rule.requires or rule.required_categories
        is_sure = each["confidence"] >= source["confidence"]
        is_system = is_sure and not is_add_on and not SITE_SYSTEMS.isdisjoint(rule.categories)
        if is_system and implied not in _with_implied(name, rules) and name not in _with_implied(implied, rules):
            return True
    return False


def _with_implied(name: str, rules: dict[str, Rule]) -> list[str]:
    names = [name]
    for each in names:  # grows as it goes
        names += [other for other, _, _ in rules[each].implies if other in rules and other not in names]
    return names


def _has_requirements(rule: Rule, accepted: dict[str, Technology]) -> bool:
    return (
        not (rule.requires or rule.required_categories)
        or any(name in accepted for name in rule.requires)
        or any(category in rule.required_categories for each in accepted.values() for category in each["categories"])
    )


def _surest_first(technology: Technology) -> tuple[int, str]:
    return -technology["confidence"], technology["name"]


def _confidence(sightings: list[Sighting]) -> int:
    """A pattern counts once, however often it matches and however many packs have it. So do a signal's hints."""
    shares = {
        (signal,) if pattern.is_hint else (signal, pattern.key, pattern.selector, pattern.regex): pattern.confidence
        for pattern, signal, *_ in sightings
    }
    return min(sum(shares.values()), 100)


def _technology(name: str, sightings: list[Sighting], rule: Rule) -> Technology:
    telling = sorted(
        (each for each in sightings if each.pattern.confidence or each.version),
        key=lambda each: (not each.version, version_rank(each), each.resource),
    )
    distinct: dict[tuple[str, str, str], Sighting] = {}
    for each in telling:
        distinct.setdefault((each.signal, each.pattern.key or each.pattern.regex or each.excerpt, each.version), each)
    # Each version gets a place in the evidence before any gets a second one.
    first = {each.version: each for each in reversed(distinct.values()) if each.version}
    shown = sorted(distinct.values(), key=lambda each: first.get(each.version) is not each)[:MAX_EVIDENCE]
    return Technology(
        name=name,
        version=version_of(telling),
        categories=list(rule.categories),
        confidence=_confidence(sightings),
        copies=copies_from(telling, is_platform=not PLATFORMS.isdisjoint(rule.categories)),
        evidence=[_evidence(*each[1:]) for each in shown],
    )


def _evidence(signal: Signal, resource: str, excerpt: str, version: str) -> Evidence:
    excerpt = " ".join(excerpt[: 4 * MAX_EXCERPT].split())
    excerpt = _SECRETS.sub(lambda secret: (secret["kept"] or "") + REDACTED, excerpt)
    return Evidence(
        signal=signal,
        resource=plain_address(resource),
        excerpt=excerpt if len(excerpt) <= MAX_EXCERPT else f"{excerpt[:70]}…{excerpt[71 - MAX_EXCERPT :]}",
        version=version or None,
    )
