"""Reads retire.js's repository and endoflife.date's list of products. All text in them is untrusted."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from sitegauge.model.advisories import SEVERITIES, Advisory, Cycle, technology_key
from sitegauge.model.clock import parse_day
from sitegauge.model.failure import UsageError
from sitegauge.model.text import printable, shortened
from sitegauge.model.version_ranges import parse_bound
from sitegauge.model.versions import NUMBERS
from sitegauge.scanning.advisories.names import ENDOFLIFE_PRODUCTS, RETIRE_FIRST_VERSIONS, RETIRE_LIBRARIES

MAX_FACTS_OF_A_TECHNOLOGY = 2000

# It has no user name, white space, quote or angle bracket.
_LINK = re.compile(r"https?://[\w.-]+(?::\d{1,5})?(?:[/?#][\w.~:/?#!$&()*+,;=%@-]*)?", re.A)
_MAX_LINK = 160  # With its advice, it fits a line of the daily message.
_IDENTIFIER = re.compile(r"\w[\w.:/ -]{0,39}", re.A)
_UNMAINTAINED = "CWE-1104"
_MAX_SUMMARY = 80

Fact = Advisory | Cycle


class Parsed(NamedTuple):
    """What one source says now. Both fields are by `technology_key`."""

    facts: dict[str, list[Fact]]
    problems: dict[str, str]
    """Why the entry of a technology could not be read. Such a technology has no facts here."""


def parse_retire(document: object) -> Parsed:
    """Takes every variant: `jsrepository.json`, those with a version, the combined ones, and `-master`."""
    if isinstance(document, dict) and "schema_version" in document:
        raise UsageError("It is in endoflife.date's format. Give it as --end-of-life")
    if isinstance(document, dict):
        document = document.get("advisories", document)
    if not isinstance(document, dict):
        raise UsageError("It is not in retire.js's format, which is an object of libraries")
    libraries = ((name, RETIRE_LIBRARIES.get(name) or name, library) for name, library in document.items())
    return _parse(libraries, _advisories_of, "advisory in retire.js's format")


def parse_endoflife(document: object) -> Parsed:
    """Takes the answer of `/api/v1/products/full`."""
    if not isinstance(document, dict) or not isinstance(products := document.get("result"), list):
        raise UsageError('It is not in endoflife.date\'s format, which is an object with the list "result"')
    if not (schema := str(document.get("schema_version", "1.0"))).startswith("1."):
        raise UsageError(f"It has version {_quoted(schema)} of endoflife.date's format, and this release reads 1.x")
    if isinstance(total := document.get("total"), int) and total > len(products):
        raise UsageError(f"It holds only {len(products):,} of its {total:,} products")
    named = ((str(each.get("name")), each) for each in products if isinstance(each, dict))
    ours = ((name, ENDOFLIFE_PRODUCTS[name], product) for name, product in named if name in ENDOFLIFE_PRODUCTS)
    return _parse(ours, _cycles_of, "release of a product that sitegauge detects")


def _parse(entries: Iterable[tuple[str, str, Any]], read: Callable[[str, Any], Iterable[Fact]], wanted: str) -> Parsed:
    """Each entry has the source's name for it, and ours. One odd entry does not hold back the news in all others."""
    facts: dict[str, dict[Fact, None]] = {}
    problems: dict[str, str] = {}
    for name, technology, entry in entries:
        key = technology_key(technology)
        try:
            facts.setdefault(key, {}).update(dict.fromkeys(read(name, _checked(entry, dict, "Its entry"))))
            if len(facts[key]) > MAX_FACTS_OF_A_TECHNOLOGY:
                raise UsageError(f"It has more than {MAX_FACTS_OF_A_TECHNOLOGY:,} entries")
        except UsageError as error:
            problems[key] = f"{_quoted(name)}: {error}"
    usable = {key: list(found) for key, found in facts.items() if found and key not in problems}
    if not usable:
        raise UsageError(f"It holds no {wanted}" + "".join(f". {each}" for each in list(problems.values())[:1]))
    return Parsed(usable, problems)


def _advisories_of(name: str, library: dict[str, Any]) -> Iterator[Advisory]:
    for entry in _objects(library, "vulnerabilities"):
        named = _checked(entry.get("identifiers", {}), dict, '"identifiers"')
        public = _identifiers(named.get("CVE")) or _identifiers(named.get("githubID"))
        identifiers = public or _other_identifier(named, named.get("summary") or entry.get("summary"))
        if (severity := str(entry.get("severity", "medium")).strip().lower()) == "none":
            continue
        for span in _objects(entry, "ranges") if "ranges" in entry else [entry]:
            at_or_above, below = _bound(span, "atOrAbove"), _bound(span, "below")
            if not (at_or_above or below):
                raise UsageError('An advisory has neither "atOrAbove" nor "below"')
            if at_or_above in (None, "0"):
                at_or_above = RETIRE_FIRST_VERSIONS.get(name)
            yield Advisory(
                at_or_above,
                below,
                excludes=tuple(_texts(span.get("excludes"))),
                severity=severity if severity in SEVERITIES else "medium",
                identifiers=identifiers,
                link=_best_link(_texts(entry.get("info")), identifiers[0]),
                means_unsupported=not public and _UNMAINTAINED in _texts(entry.get("cwe")),
            )


def _cycles_of(_name: str, product: dict[str, Any]) -> Iterator[Cycle]:
    links = product.get("links")
    link = _best_link(_texts(links.get("html"))) if isinstance(links, dict) else None
    for release in _objects(product, "releases"):
        if re.fullmatch(NUMBERS, name := str(release.get("name")), re.A):
            has_ended = _checked(release.get("isEol"), bool, '"isEol"')
            ends = release.get("eolFrom")
            yield Cycle(name, parse_day(ends) if ends else "" if has_ended else None, link)


def _identifiers(written: object) -> tuple[str, ...]:
    return tuple(each for each in _texts(written) if _IDENTIFIER.fullmatch(each))


def _other_identifier(named: dict[str, Any], summary: object) -> tuple[str, ...]:
    """Names a flaw that has no public identifier by its ticket, or else by the start of its summary."""
    for kind in ("issue", "bug", "PR", "osvdb", "tenable"):
        for ticket in _identifiers(named.get(kind)):
            return (f"{kind} {ticket}",)
    return (f'"{_quoted(summary)}"' if isinstance(summary, str) and summary.strip() else "an unnamed flaw",)


def _best_link(addresses: Iterable[str], identifier: str = "") -> str | None:
    """Prefers the page that is about this very flaw."""
    links = [each for each in addresses if len(each) <= _MAX_LINK and _LINK.fullmatch(each)]
    return min(links, key=lambda link: identifier not in link and "/advisories/" not in link, default=None)


def _bound(span: dict[str, Any], field: str) -> str | None:
    if (bound := span.get(field)) is None:
        return None
    if not isinstance(bound, str) or not parse_bound(bound):
        raise UsageError(f'"{field}" is {_quoted(repr(bound))}, and must be a version in quotes')
    return bound.strip()


def _objects(parent: dict[str, Any], field: str) -> list[dict[str, Any]]:
    return [_checked(each, dict, f'An entry of "{field}"') for each in _checked(parent.get(field), list, f'"{field}"')]


def _texts(written: object) -> list[str]:
    """Old releases of the repository have one text where later ones have a list."""
    return [each.strip() for each in (written if isinstance(written, list) else [written]) if isinstance(each, str)]


def _checked(value: object, kind: type, what: str) -> Any:
    if not isinstance(value, kind):
        raise UsageError(f"{what} must be { {dict: 'an object', list: 'a list', bool: 'true or false'}[kind] }")
    return value


def _quoted(text: str) -> str:
    return printable(shortened(" ".join(text.split()), _MAX_SUMMARY))
