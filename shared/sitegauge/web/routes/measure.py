"""Serves the routes that measure a page while the client waits."""

from base64 import b64encode
from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Query, Request, Response

from sitegauge.metrics import find_metric, metric_names, select_metrics
from sitegauge.metrics.metric import Metric
from sitegauge.model.failure import UsageError
from sitegauge.model.finding import Severity
from sitegauge.model.profile import Profile, profile_for
from sitegauge.model.report import Report
from sitegauge.scanning.expectations import Expectations
from sitegauge.scanning.exports import find_export
from sitegauge.scanning.scanner import Scanner
from sitegauge.web.admission import run_in_turn
from sitegauge.web.answers import file_answer, json_answer
from sitegauge.web.schema import answers

GATEWAY_TIMEOUT = 25.0
"""API Gateway waits 30 s, a cold start included."""

Url = Annotated[str, Query(description="The page. A bare `example.com` means `https://example.com/`.")]
Timeout = Annotated[float, Query(gt=0, le=GATEWAY_TIMEOUT, description="Seconds for the whole scan.")]
Mobile = Annotated[bool, Query(description="Load the page as a phone does.")]
WithScreenshot = Annotated[bool, Query(description="Add the PNG of `screenshot-colors`, as a data URL.")]

router = APIRouter(tags=["Measure"])


@router.get("/api/v1/metrics/{name}", responses=answers("Report"))
async def measure_one_metric(
    request: Request,
    name: Annotated[str, Path(json_schema_extra={"enum": list(metric_names())})],
    url: Url,
    timeout: Timeout = GATEWAY_TIMEOUT,
    export: Annotated[str | None, Query(description="For `css-colors`: `tokens` or `svg`.")] = None,
    screenshot: WithScreenshot = False,
    mobile: Mobile = False,
) -> Response:
    if name not in metric_names():
        raise HTTPException(404, f"There is no such metric. The metrics are: {', '.join(metric_names())}")
    metric = find_metric(name)
    writer = find_export([metric], export)[1] if export else None
    profile = metric.only_on or profile_for(mobile)
    report = await _scan(request, [metric], url, timeout, browser=not metric.prefers_served, profile=profile)
    if writer:
        return file_answer(writer.write(report.metrics[name].value), writer.media_type)
    return _report_answer(report, screenshot)


@router.get("/api/v1/scan", responses=answers("Report"))
async def scan_from_one_load(
    request: Request,
    url: Url,
    metrics: Annotated[list[str] | None, Query(description="Names, joined by commas. By default, all.")] = None,
    browser: bool = True,
    mobile: Mobile = False,
    timeout: Timeout = GATEWAY_TIMEOUT,
    screenshot: WithScreenshot = False,
    budget: Annotated[list[str] | None, Query(description="NUMBER=LIMIT, such as `weight=1.5MB`. Repeatable.")] = None,
    expect: Annotated[list[str] | None, Query(description="Text that the page must show. Repeatable.")] = None,
    fail_on: Annotated[Severity | None, Query(description="A finding this bad makes `passed` false.")] = None,
) -> Response:
    """With `budget`, `expect` or `fail_on`, the report also says whether the page `passed`."""
    expected = Expectations.parse(budget or (), expect or ())
    profile = profile_for(mobile)
    chosen = select_metrics({metric.name for metric in select_metrics(metrics, profile)} | expected.metrics_needed())
    report = await _scan(request, chosen, url, timeout, browser=browser, profile=profile, expected=expected)
    return _report_answer(report, screenshot, passed=report.passes(fail_on) if expected or fail_on else None)


async def _scan(
    request: Request,
    metrics: Sequence[Metric[Any]],
    url: str,
    timeout: float,
    *,
    browser: bool,
    profile: Profile,
    expected: Expectations | None = None,
) -> Report:
    """Scans the page and returns the report. Raises the failure if nothing at all could be measured."""
    if any(metric.has_own_load for metric in metrics):
        raise UsageError("Lighthouse takes too long for this route: use /api/v1/metrics/lighthouse")
    scanner = Scanner(
        metrics, request.app.state.settings, browser=browser, timeout=timeout, expected=expected, profile=profile
    )
    report = await run_in_turn(request, lambda: scanner.scan(url), browser=browser)
    request.app.state.observe(report)
    if report.failures and not any(outcome.status == "ok" for outcome in report.metrics.values()):
        raise next(iter(report.failures.values()))
    return report


def _report_answer(report: Report, with_screenshot: bool, *, passed: bool | None = None) -> Response:
    body = report.to_dict() | ({} if passed is None else {"passed": passed})
    if with_screenshot and report.screenshot:
        body["screenshot"] = f"data:image/png;base64,{b64encode(report.screenshot).decode()}"
    return json_answer(body)
