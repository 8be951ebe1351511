"""Writes SARIF 2.1.0 with a result for each place, since viewers show only a result's first location."""

import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sitegauge.checking.formats.text import repository_path, shown
from sitegauge.checking.result import CheckResult
from sitegauge.model.finding import FOLDER_URL, Finding, Place
from sitegauge.model.text import counted, shortened
from sitegauge.model.version import __version__
from sitegauge.page.urls import is_web_url

MAX_RESULTS = 25_000
"""GitHub refuses a run that has more."""
MAX_PLACES = 10
"""For each finding, since a broken link in a template is on every page."""

_LONGEST_MESSAGE = 1000


def to_sarif(result: CheckResult) -> str:
    findings = result.findings[:MAX_RESULTS]
    most_places = next(
        most
        for most in range(MAX_PLACES, 0, -1)
        if sum(min(most, len(finding.found_on) or 1) for finding in findings) <= MAX_RESULTS
    )
    invocation: dict[str, Any] = {"executionSuccessful": result.complete}
    if left_out := len(result.findings) - len(findings):
        note = f"This file leaves out {counted(left_out, 'finding')}, since it may hold only {MAX_RESULTS:,}"
        invocation["toolExecutionNotifications"] = [{"level": "warning", "message": {"text": note}}]
    rules = [{"id": rule} for rule in sorted({finding.rule for finding in result.findings})]
    run = {
        "tool": {"driver": {"name": "sitegauge", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "results": [
            _result(finding, place, result.files.get(place.page, place.page), len(finding.found_on) - most_places)
            for finding in findings
            for place in finding.found_on[:most_places] or [Place(finding.url)]
        ],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _result(finding: Finding, place: Place, source: str, places_left_out: int) -> dict[str, Any]:
    location = {"artifactLocation": {"uri": _uri(source)}, "region": {"startLine": place.line or 1}}
    text = shortened(shown(f"{finding.url}: {finding.message}"), _LONGEST_MESSAGE)
    if places_left_out > 0:
        text += f" (in {len(finding.found_on):,} places, of which {places_left_out:,} are not listed)"
    # Square brackets would make a link.
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": location}],
    }


def _uri(source: str) -> str:
    """Returns a relative URI, such as `host/path` for a page, since GitHub refuses a whole file for one `https:`."""
    if source.startswith(FOLDER_URL):
        source = source.removeprefix(FOLDER_URL) or "index.html"
    elif is_web_url(source):
        source = source.partition("://")[2]
    else:
        path = repository_path(source)
        return Path(path).as_uri() if Path(path).is_absolute() else quote(path, errors="surrogateescape")
    return quote(re.sub("%(?![0-9A-Fa-f]{2})", "%25", source), safe="%/")
