"""Writes findings for people, grouped by rule."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from pathlib import Path

from sitegauge.model.finding import FOLDER_URL, Finding, Place
from sitegauge.model.text import counted, printable

PLACES_SHOWN = 5
WARNINGS_SHOWN = 20

_STYLES = {"error": "1;31", "warning": "1;33", "ok": "1;32", "bold": "1", "dim": "2"}


def format_findings(
    findings: Iterable[Finding], *, everything: bool = True, color: bool = False, files: Mapping[str, str] | None = None
) -> str:
    """Returns the findings as text. Without `everything`, long lists of warnings and places are cut short."""
    lines = []
    for (severity, rule), grouped in groupby(sorted(findings, key=_kind), _kind):
        group = list(grouped)
        lines.append(styled(f"{rule}: {counted(len(group), severity)}", severity, color))
        entries = _entries(group)
        listed = entries if everything or severity == "error" else entries[:WARNINGS_SHOWN]
        for url, message, places in listed:
            lines += [f"  {styled(shown(url), 'bold', color)}"] if rule != "unused-rule" else []
            lines.append(f"    {shown(message)} ({shown(rule)})")
            lines += [styled(f"    {line}", "dim", color) for line in _places(places, everything, files or {})]
        if len(listed) < len(entries):
            lines.append(f"  and {len(entries) - len(listed):,} more, which -v lists")
        lines.append("")
    return "\n".join(lines)


def _entries(findings: list[Finding]) -> list[tuple[str, str, list[Place]]]:
    """Groups findings for display, so that a fault in a template, which is on every page, is told once."""
    alike: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        on_itself = {place.page for place in finding.found_on} == {finding.url}
        alike.setdefault(("" if on_itself else finding.url, finding.message), []).append(finding)
    return [
        (
            same[0].url + (f" and {counted(len(same) - 1, 'other page')}" if len(same) > 1 else ""),
            same[0].message,
            [place for finding in same for place in finding.found_on],
        )
        for same in alike.values()
    ]


def describe_place(place: Place, files: Mapping[str, str]) -> str:
    """Names a page and a line. A file is written as `path:line`, which editors and terminals can open."""
    if place.page in files:
        return printable(files[place.page]) + (f":{place.line}" if place.line else "")
    return shown(place.page) + (f", line {place.line}" if place.line else "")


def _kind(finding: Finding) -> tuple[str, str]:
    return finding.severity, finding.rule


def _places(places: list[Place], everything: bool, files: Mapping[str, str]) -> Iterator[str]:
    listed = places if everything else places[:PLACES_SHOWN]
    yield from (f"on {describe_place(place, files)}" for place in listed)
    if len(listed) < len(places):
        yield f"and in {counted(len(places) - len(listed), 'more place')}, which -v lists"


def repository_path(file: str) -> str:
    """Returns a file's path as CI systems want it: from the working folder, unless it lies elsewhere."""
    path = Path(os.path.normpath(Path(file).absolute()))
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()


def shown(text: str) -> str:
    """Returns the text on one printable line, without the address that stands in for a folder's."""
    return printable(text.replace(FOLDER_URL, "/"))


def styled(text: str, style: str, color: bool) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if color else text
