"""Turns sightings into technologies, with their confidence, their versions and what they imply."""

import re
from collections import defaultdict
from collections.abc import Sequence

from typing_extensions import TypedDict

from sitegauge.metrics.technologies.definitions import Rule
from sitegauge.metrics.technologies.patterns import Signal
from sitegauge.metrics.technologies.sightings import Sighting
from sitegauge.model.secrets.redaction import REDACTED
from sitegauge.model.target import without_credentials

MIN_CONFIDENCE = 50
MAX_EVIDENCE = 5
MAX_EXCERPT = 120
MAX_RESOURCE = 300

_PLAUSIBLE_VERSION = re.compile(r"(?!(?:true|false|null|undefined)$)\w[\w.+ -]{0,39}", re.A)
# What is running outranks what was shipped, and both outrank what an address claims.
_VERSION_RANKS: dict[Signal, int] = {"global": 0, "property": 0, "load": 2, "script-url": 2, "html": 2, "url": 2}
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
    evidence: list[Evidence]


def technologies_from(sightings: Sequence[Sighting], rules: dict[str, Rule], url: str) -> list[Technology]:
    by_name = defaultdict(list)
    for sighting in sightings:
        version = sighting.version.rstrip(".-")
        plausible = version if _PLAUSIBLE_VERSION.fullmatch(version) else ""
        by_name[sighting.pattern.technology].append(sighting._replace(version=plausible))
    seen = [_technology(name, found, rules[name]) for name, found in by_name.items()]
    seen = sorted((each for each in seen if each["confidence"] >= MIN_CONFIDENCE), key=_surest_first)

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
                if name in rules and name not in accepted and name not in excluded and confidence >= MIN_CONFIDENCE:
                    evidence = _evidence("implied", url, technology["name"], version)
                    accepted[name] = Technology(
                        name=name,
                        version=version or None,
                        categories=list(rules[name].categories),
                        confidence=confidence,
                        evidence=[evidence],
                    )
                    ready.append(accepted[name])
    return accepted


def _has_requirements(rule: Rule, accepted: dict[str, Technology]) -> bool:
    return (
        not (rule.requires or rule.required_categories)
        or any(name in accepted for name in rule.requires)
        or any(category in rule.required_categories for each in accepted.values() for category in each["categories"])
    )


def _surest_first(technology: Technology) -> tuple[int, str]:
    return -technology["confidence"], technology["name"]


def _technology(name: str, sightings: list[Sighting], rule: Rule) -> Technology:
    # A pattern counts once, however often it matches and however many packs have it.
    patterns = {(each.signal, each.pattern.key, each.pattern.selector, each.pattern.regex): each for each in sightings}
    telling = sorted(
        (each for each in sightings if each.pattern.confidence or each.version),
        key=lambda each: (not each.version, _VERSION_RANKS.get(each.signal, 1), each.resource),
    )
    distinct: dict[tuple[str, str, str], Sighting] = {}
    for each in telling:
        distinct.setdefault((each.signal, each.pattern.key or each.pattern.regex or each.excerpt, each.version), each)
    return Technology(
        name=name,
        version=_version(telling),
        categories=list(rule.categories),
        confidence=min(sum(each.pattern.confidence for each in patterns.values()), 100),
        evidence=[_evidence(*each[1:]) for each in list(distinct.values())[:MAX_EVIDENCE]],
    )


def _version(best_first: list[Sighting]) -> str | None:
    """Returns the version on which the best kind of evidence agrees. "3" agrees with "3.1", and "3.2" does not."""
    rank = best_first and _VERSION_RANKS.get(best_first[0].signal, 1)
    versions = {each.version for each in best_first if each.version and _VERSION_RANKS.get(each.signal, 1) == rank}
    longest = max(sorted(versions), key=len, default=None)
    return longest if all(f"{longest}.".startswith(f"{each}.") for each in versions) else None


def plain_address(url: str) -> str:
    return re.split("[?#;]", without_credentials(url))[0][:MAX_RESOURCE]


def _evidence(signal: Signal, resource: str, excerpt: str, version: str) -> Evidence:
    excerpt = " ".join(excerpt[: 4 * MAX_EXCERPT].split())
    excerpt = _SECRETS.sub(lambda secret: (secret["kept"] or "") + REDACTED, excerpt)
    return Evidence(
        signal=signal,
        resource=plain_address(resource),
        excerpt=excerpt if len(excerpt) <= MAX_EXCERPT else f"{excerpt[:70]}…{excerpt[71 - MAX_EXCERPT :]}",
        version=version or None,
    )
