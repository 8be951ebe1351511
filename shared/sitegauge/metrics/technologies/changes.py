"""Says how technologies are watched. Their lines are the moves: `before` and `after` are versions, "" or None.

The versions of a library's several copies are one text, so a copy that comes or goes is one line, whichever of them
owns the global and whatever its file is called.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from sitegauge.metrics.technologies.categories import PLATFORMS
from sitegauge.metrics.technologies.conclusions import Evidence, Technology, versions_of
from sitegauge.metrics.technologies.copies import agree
from sitegauge.metrics.technologies.themes import THEME_SUBJECTS
from sitegauge.metrics.technologies.value import Technologies
from sitegauge.model.versions import SEPARATOR
from sitegauge.model.watched import MAJOR, NOTABLE, Move, Text, Texts, Watched
from sitegauge.page.urls import host_of, site_of

_IN_THE_PAGE = ("header", "meta", "url")
_READ_BY_NAME = ("header", "meta", "global", "property", "cookie")
_IN_A_FILE = ("script", "css", "load", "script-url", "request")
# These are nothing but a header, so the lines of `headers` with these subjects tell the same fact.
_MERE_HEADERS = {"HSTS": ("Strict-Transport-Security", "Security grade")}


def watch(value: Technologies) -> Iterator[Watched]:
    found = {each["name"]: each for each in value["technologies"]}
    texts = {
        name: Text(
            name,
            SEPARATOR.join(versions_of(each)),
            meaning=SEPARATOR.join(versions_of(each)),  # a version may look like a date or a hash
            is_version=True,
            is_same=_is_same_version,
            is_in_page=_is_in_page(each, found),
            importance=NOTABLE + (10 if PLATFORMS.isdisjoint(each["categories"]) else 20),
            detail=_detail(each, value, found),
        )
        for name, each in found.items()
    }
    tell = partial(_tell, value)
    for name, causes in _MERE_HEADERS.items():
        yield replace(texts.pop(name, Text(name, None)), tell=tell, explained_by=causes)
    yield Texts("Technologies", list(texts.values()), importance=NOTABLE + 10, tell=tell)
    for platform, names in value["themes"].items():
        theme = " and ".join(names)
        yield Text(THEME_SUBJECTS[platform], theme, is_version=True, is_in_page=True, importance=MAJOR + 15)


def _grounds(technology: Technology, found: dict[str, Technology]) -> list[Evidence]:
    """Returns a technology's evidence. For one that is only implied, it is the evidence of what implies it."""
    evidence = technology["evidence"]
    for _ in found:
        if evidence[0]["signal"] != "implied" or evidence[0]["excerpt"] not in found:
            break
        evidence = found[evidence[0]["excerpt"]]["evidence"]
    return evidence


def _is_in_page(technology: Technology, found: dict[str, Technology]) -> bool:
    return any(each["signal"] in _IN_THE_PAGE for each in _grounds(technology, found))


def _detail(technology: Technology, value: Technologies, found: dict[str, Technology]) -> dict[str, Any]:
    versions = defaultdict(set)
    for each in technology["evidence"]:
        if each["version"]:
            name = each["excerpt"].partition(":")[0].lower() if each["signal"] in _READ_BY_NAME else ""
            versions[f"{each['signal']} {name}".strip()].add(each["version"])
    files = (each["resource"] for each in _grounds(technology, found) if each["signal"] in _IN_A_FILE)
    return {
        "versions": {source: sorted(each) for source, each in versions.items()},
        "is_in_page": _is_in_page(technology, found),
        "domains": sorted({site_of(host_of(url)) for url in files}),
        "is_brought_in": technology["name"] in value["brought_in"],
        "is_advertising": "Advertising" in technology["categories"],
    }


def _is_same_version(move: Move) -> bool:
    """Tells a version that is seen better or worse from an upgrade: in an upgrade, one source changes its word."""
    if not (move.before and move.after):
        return True
    if SEPARATOR in move.before + move.after:
        return not any(_gone_and_come(move))
    old, new = move.detail_before["versions"], move.detail_after["versions"]
    if shared := old.keys() & new.keys():
        if any(move.before in set(old[each]) - set(new[each]) and move.after in new[each] for each in shared):
            return False
        if all(old[each] == new[each] for each in shared):
            return True
    return all(one == other for one, other in zip(move.before.split("."), move.after.split("."), strict=False))


def _gone_and_come(move: Move) -> tuple[str, str]:
    """Returns the versions that only the earlier day has, and those that only the later one has."""
    old, new = move.before.split(SEPARATOR), move.after.split(SEPARATOR)
    gone, come = [each for each in old if each not in new], [each for each in new if each not in old]
    return (
        SEPARATOR.join(each for each in gone if not any(agree(each, other) for other in come)),
        SEPARATOR.join(each for each in come if not any(agree(each, other) for other in gone)),
    )


def _tell_of_copies(today: Technologies, move: Move) -> str | None:
    gone, come = _gone_and_come(move)
    if gone and come:
        return f"{move.subject} {gone} to {come}"
    if come:
        return f"{move.subject} {come} added, beside {move.before}"
    # A file that failed may be the one with that copy, whatever shows the other copies.
    return (
        None
        if _could_be_hidden(move.detail_before | {"is_in_page": False}, today)
        else f"{move.subject} {gone} removed, {move.after} stays"
    )


def _tell(today: Technologies, move: Move) -> str | None:
    if move.before is not None and move.after is not None:
        if SEPARATOR in move.before + move.after:
            return _tell_of_copies(today, move)
        return f"{move.subject} {move.before} to {move.after}"
    detail = move.detail_before if move.after is None else move.detail_after
    if detail["is_brought_in"] and detail["is_advertising"]:
        return None  # An auction chose it. The network's line about third parties covers them all.
    if move.after is None and _could_be_hidden(detail, today):
        return None
    name = f"{move.subject} {move.before or move.after or ''}".strip()
    return f"{name} {'removed' if move.after is None else 'added'}"


def _could_be_hidden(detail: dict[str, Any], today: Technologies) -> bool:
    """Tells whether what failed in today's load could have shown a technology, to judge by its earlier evidence."""
    if detail["is_in_page"]:
        return False
    if today["unread"] is None:
        return True
    if detail["is_brought_in"] or not detail["domains"]:  # any script may have been the one that loaded it
        return bool(today["unread"])
    return any(
        each["is_on_own_domain"] or site_of(host_of(each["url"])) in detail["domains"] for each in today["unread"]
    )
