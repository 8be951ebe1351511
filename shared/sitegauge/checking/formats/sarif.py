"""Writes SARIF 2.1.0 with a result for each place, since viewers show only a result's first location."""

import json
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from sitegauge.checking.result import CheckResult
from sitegauge.model.finding import Finding, Place
from sitegauge.model.version import __version__
from sitegauge.page.urls import is_web_url


def to_sarif(result: CheckResult) -> str:
    rules = [{"id": rule} for rule in sorted({finding.rule for finding in result.findings})]
    run = {
        "tool": {"driver": {"name": "sitegauge", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": result.complete}],
        "results": [
            _result(finding, place, result.files.get(place.page, place.page))
            for finding in result.findings
            for place in finding.found_on or [Place(finding.url)]
        ],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _result(finding: Finding, place: Place, source: str) -> dict[str, Any]:
    location: dict[str, Any] = {"artifactLocation": {"uri": _uri(source)}}
    if place.line:
        location["region"] = {"startLine": place.line}
    # Square brackets would make a link.
    text = f"{finding.url}: {finding.message}".replace("[", r"\[").replace("]", r"\]")
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": location}],
    }


def _uri(source: str) -> str:
    if is_web_url(source):
        return quote(source, safe="%/:?#[]@!$&'()*+,;=")
    path = PurePath(source)
    return ("file://" if path.is_absolute() else "") + quote(path.as_posix(), errors="surrogateescape")
