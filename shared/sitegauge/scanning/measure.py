"""Runs one metric over one page, and returns any failure as an outcome."""

from typing import Any

from sitegauge.metrics.metric import Metric
from sitegauge.model.capture import NEEDS_PAGE
from sitegauge.model.failure import NOT_THE_SITE, ErrorCode, Failure
from sitegauge.model.logs import get_logger
from sitegauge.model.redaction import Secrets
from sitegauge.model.report import Outcome
from sitegauge.page.page import Page

_MAX_GAPS_LISTED = 20


def measure(metric: Metric[Any], page: Page, secrets: Secrets | None = None) -> Outcome:
    """Measures the page as it is, and then masks the `secrets` in the outcome."""
    outcome = _outcome(metric, page, secrets)
    return secrets.mask(outcome) if secrets else outcome


def _outcome(metric: Metric[Any], page: Page, secrets: Secrets | None) -> Outcome:
    capture = page.capture
    if capture.failure and metric.needs & NEEDS_PAGE:
        return Outcome("failed", metric.version, error=capture.failure)
    try:
        value = metric.measure(page)
    except Failure as failure:
        return Outcome("failed", metric.version, error=failure)
    except Exception as error:  # a fault in one metric must spoil no other
        get_logger(__name__).exception("The metric %s failed on %s", metric.name, page.url, extra={"secrets": secrets})
        fault = Failure(ErrorCode.INTERNAL, f"The metric raised {type(error).__name__}: {str(error)[:200]}")
        return Outcome("failed", metric.version, error=fault)
    gaps = sorted({gap.reason for gap in capture.gaps if gap.affects & metric.needs})
    if len(gaps) > _MAX_GAPS_LISTED:
        gaps[_MAX_GAPS_LISTED:] = [f"and {len(gaps) - _MAX_GAPS_LISTED} more"]
    wrong_page = capture.failure if capture.failure and capture.failure.code in NOT_THE_SITE else None
    return Outcome("ok", metric.version, capture.source, value, tuple(gaps), wrong_page=wrong_page)
