"""Reports the essentials of a Lighthouse report: scores, timings, and the audits that most need work."""

import json
from collections.abc import Iterator
from typing import Any

from typing_extensions import TypedDict

from sitegauge.metrics.metric import Metric, Summary
from sitegauge.model.capture import Need
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.failure_reason import FailureReason
from sitegauge.model.shapes import Fact, KeyNumber, Listing, Shape
from sitegauge.model.watched import Figure, Tolerance, Watched
from sitegauge.page.page import Page

_KEY_AUDITS = (
    "first-contentful-paint",
    "largest-contentful-paint",
    "total-blocking-time",
    "cumulative-layout-shift",
    "speed-index",
    "total-byte-weight",
)
_GOOD, _FAIR = 90, 50
_MAX_FAILING = 30
_ERROR_CODES = {
    "NO_FCP": ErrorCode.TIMEOUT,
    "PAGE_HUNG": ErrorCode.TIMEOUT,
    "PROTOCOL_TIMEOUT": ErrorCode.TIMEOUT,
    "ERRORED_DOCUMENT_REQUEST": ErrorCode.HTTP_STATUS,
    "FAILED_DOCUMENT_REQUEST": ErrorCode.CONNECT,
    "CHROME_INTERSTITIAL_ERROR": ErrorCode.CONNECT,
    "INSECURE_DOCUMENT_REQUEST": ErrorCode.TLS,
    "NOT_HTML": ErrorCode.NOT_HTML,
}


class Audit(TypedDict):
    title: str
    score: int | None
    value: float | None
    display: str | None


class LighthouseValue(TypedDict):
    """A Lighthouse result. Scores run from 0 to 100, and move with its version and the machine's `benchmark_index`."""

    scores: dict[str, int | None]
    audits: dict[str, Audit]
    failing: dict[str, Audit]
    warnings: list[str]
    version: str
    benchmark_index: float
    form_factor: str
    report_url: str | None
    """The viewer for the gist, or else the route of the stored report."""
    stored_report: str | None


def measure(page: Page) -> LighthouseValue:
    report = json.loads(page.capture.lighthouse or b"")
    if error := report.get("runtimeError"):
        code = _ERROR_CODES.get(error["code"], ErrorCode.BROWSER_CRASH)
        reason = FailureReason.THIS_MACHINE if code is ErrorCode.TIMEOUT else None
        raise Failure(code, f"Lighthouse: {error['message']}", reason=reason)
    audits = {name: _audit(audit) for name, audit in report["audits"].items()}
    failing = [name for name in _by_weight(report) if _is_failing(audits[name]) and name not in _KEY_AUDITS]
    return {
        "scores": {name: _percent(category["score"]) for name, category in report["categories"].items()},
        "audits": {name: audits[name] for name in _KEY_AUDITS if name in audits},
        "failing": {name: audits[name] for name in failing[:_MAX_FAILING]},
        "warnings": report["runWarnings"],
        "version": report["lighthouseVersion"],
        "benchmark_index": report["environment"]["benchmarkIndex"],
        "form_factor": report["configSettings"]["formFactor"],
        "report_url": None,
        "stored_report": None,
    }


def _by_weight(report: dict[str, Any]) -> list[str]:
    """Returns the audits that a person sees in the report, those that count most first."""
    refs = (ref for category in report["categories"].values() for ref in category["auditRefs"])
    shown = [ref for ref in refs if ref.get("group") != "hidden"]
    return list(dict.fromkeys(ref["id"] for ref in sorted(shown, key=lambda ref: -ref["weight"])))


def _audit(audit: dict[str, Any]) -> Audit:
    value = audit.get("numericValue")
    return {
        "title": audit["title"],
        "score": _percent(audit["score"]),
        "value": value and round(value, 4),
        "display": audit.get("displayValue") or None,
    }


def _percent(score: float | None) -> int | None:
    return None if score is None else round(score * 100)


def _is_failing(audit: Audit) -> bool:
    return audit["score"] is not None and audit["score"] < _GOOD


def summarize(value: LighthouseValue) -> Summary:
    return {
        **value["scores"],
        "version": value["version"],
        "benchmark_index": value["benchmark_index"],
        "report_url": value["report_url"],
    }


def show(value: LighthouseValue) -> list[Shape]:
    return [
        *(_score(name, score) for name, score in value["scores"].items()),
        _listing(f"Simulated {value['form_factor']} load", value["audits"]),
        _listing("To improve", value["failing"]),
        Listing("Warnings", ("Warning",), [(warning,) for warning in value["warnings"]]),
        Fact("Version", value["version"]),
        Fact("Report", value["report_url"]),
    ]


def _listing(label: str, audits: dict[str, Audit]) -> Listing:
    return Listing(label, ("Audit", "Result"), [(audit["title"], audit["display"] or "") for audit in audits.values()])


def _label(category: str) -> str:
    return "SEO" if category == "seo" else category.replace("-", " ").capitalize()


def _score(category: str, score: int | None) -> Fact:
    label = _label(category)
    if score is None:
        return Fact(label, None)
    return Fact(label, score, rating="good" if score >= _GOOD else "fair" if score >= _FAIR else "poor")


def watch(value: LighthouseValue) -> Iterator[Watched]:
    """Watches the scores. That of performance swings by ten points from run to run, while the others hardly move."""
    for category, score in value["scores"].items():
        points, days = (15, 2) if category == "performance" else (5, 1)
        yield Figure(f"{_label(category)} score", score, tolerance=Tolerance(0, points), days=days)


METRIC = Metric(
    name="lighthouse",
    title="Lighthouse",
    position=100,
    version=1,
    needs=Need.LIGHTHOUSE,
    measure=measure,
    summarize=summarize,
    show=show,
    key_numbers=[
        KeyNumber("performance", "Lighthouse", "performance", best="highest", position=110, in_ranks_table=False)
    ],
    watch=watch,
    added_after_measuring=("report_url", "stored_report"),
    basis=lambda value: (value["version"].partition(".")[0], value["form_factor"]),
)
