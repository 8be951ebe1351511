"""Defines what is stored of a scheduled check. Each one lists all findings that hold, so it needs no earlier one."""

from collections.abc import Mapping, Sequence
from typing import Any

from sitegauge.history.findings.stored import finding_from
from sitegauge.model.finding import Finding
from sitegauge.model.stored.formats import require_known_format

CHECK_RECORD = "check"
CHECK_VERSION = 1
MAX_PLACES = 5

NOT_ALL_LISTED = "not-all-listed"
"""The rule of the finding that counts the errors for which there was no room."""


def check_value(findings: Sequence[Finding]) -> dict[str, Any]:
    return {"format": CHECK_VERSION, "findings": [finding._asdict() for finding in findings]}


def findings_of_check(value: Mapping[str, Any]) -> list[Finding]:
    require_known_format(value["format"], CHECK_VERSION)
    return list(map(finding_from, value["findings"]))
