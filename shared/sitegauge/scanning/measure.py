"""Runs one metric over one page, and returns any failure as an outcome."""

from collections import defaultdict
from functools import partial
from typing import Any

from sitegauge.metrics.metric import Metric
from sitegauge.model.capture import NEEDS_PAGE
from sitegauge.model.failure import NOT_THE_SITE, ErrorCode, Failure
from sitegauge.model.report import BROUGHT_IN, Outcome
from sitegauge.model.secrets.logs import get_logger
from sitegauge.model.secrets.redaction import Secrets
from sitegauge.page.page import Page
from sitegauge.page.urls import host_of

_MAX_GAPS_LISTED = 20
_MAX_NAMED_URL = 300  # a gap cuts a URL here


def measure(metric: Metric[Any], page: Page, secrets: Secrets | None = None) -> Outcome:
    """Measures the page as it is, and then masks the `secrets` in the outcome."""
    outcome = _outcome(metric, page, secrets)
    return secrets.mask(outcome) if secrets else outcome


def _outcome(metric: Metric[Any], page: Page, secrets: Secrets | None) -> Outcome:
    capture = page.capture
    if capture.failure and metric.needs & NEEDS_PAGE:
        return Outcome("failed", metric.version, error=capture.failure)
    try:
        value = _value(metric, page)
    except Failure as failure:
        return Outcome("failed", metric.version, error=failure)
    except Exception as error:  # a fault in one metric must spoil no other
        get_logger(__name__).exception("The metric %s failed on %s", metric.name, page.url, extra={"secrets": secrets})
        fault = Failure(ErrorCode.INTERNAL, f"The metric raised {type(error).__name__}: {str(error)[:200]}")
        return Outcome("failed", metric.version, error=fault)
    gaps = _listed_gaps(metric, page)
    wrong_page = capture.failure if capture.failure and capture.failure.code in NOT_THE_SITE else None
    return Outcome("ok", metric.version, capture.source, value, tuple(gaps), wrong_page=wrong_page)


def _value(metric: Metric[Any], page: Page) -> Any:
    if metric.depends_on is None:
        return metric.measure(page)
    return page.reuse(
        f"{metric.name} {metric.version}", partial(metric.depends_on, page), partial(metric.measure, page)
    )


def _listed_gaps(metric: Metric[Any], page: Page) -> list[str]:
    """Lists the gaps that touch the metric: first the site's own, and then those in what third parties bring in."""
    reasons = {gap.reason for gap in page.capture.gaps if gap.affects & metric.needs}
    outside = reasons & page.view(_brought_in_gaps) if reasons and page.capture.rendering else set()
    gaps = [*sorted(reasons - outside), *(BROUGHT_IN + reason for reason in sorted(outside))]
    if left_out := gaps[_MAX_GAPS_LISTED:]:
        gaps[_MAX_GAPS_LISTED:] = [f"{BROUGHT_IN * left_out[0].startswith(BROUGHT_IN)}and {len(left_out)} more"]
    return gaps


def _brought_in_gaps(page: Page) -> set[str]:
    """Returns the gaps that name a request or a host, where the site itself asked for nothing that they name."""
    from sitegauge.metrics.resources.ownership import Ownership

    owners: defaultdict[str, set[bool]] = defaultdict(set)
    for request in page.rendering.requests:
        for name in (request.url[:_MAX_NAMED_URL].rstrip(":"), host_of(request.url)):
            owners[name].add(page.view(Ownership).is_own(request))
    reasons = (gap.reason for gap in page.capture.gaps if not gap.reason.endswith(" more"))
    return {
        reason
        for reason in reasons
        if {is_own for word in reason.split() for is_own in owners.get(word.rstrip(":"), ())} == {False}
    }
