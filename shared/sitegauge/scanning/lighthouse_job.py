"""Runs Lighthouse as a background job."""

from typing import Any

from sitegauge.metrics import find_metric
from sitegauge.model.settings import Settings
from sitegauge.scanning.scanner import Scanner


def audit(arguments: dict[str, Any], settings: Settings) -> dict[str, Any]:
    report = Scanner([find_metric("lighthouse")], settings).scan(arguments["url"])
    if not report.ok:
        raise report.failures["lighthouse"]
    return report.to_dict()
