"""Loads a page once, and runs metrics over that one capture."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Any

from sitegauge.capture.deadline import Deadline
from sitegauge.capture.guard import AddressPolicy
from sitegauge.capture.plan import Plan
from sitegauge.metrics import select_metrics
from sitegauge.metrics.metric import Metric
from sitegauge.model.advisories import Advisories
from sitegauge.model.capture import Need
from sitegauge.model.failure import Failure, StoreError, UsageError
from sitegauge.model.finding import worst_first
from sitegauge.model.profile import Profile, profile_for
from sitegauge.model.report import Outcome, Report
from sitegauge.model.secrets.credentials import ANONYMOUS, Credentials
from sitegauge.model.secrets.logs import get_logger
from sitegauge.model.secrets.redaction import Secrets
from sitegauge.model.settings import Settings
from sitegauge.model.target import Target, printable_url
from sitegauge.page.page import Page
from sitegauge.page.visible_text import visible_text
from sitegauge.scanning.advisories.stored import advisories_to_judge_by
from sitegauge.scanning.expectations import Budgets, Expectations, judge_scan
from sitegauge.scanning.findings import judge
from sitegauge.scanning.loading import LoadResult, load_for
from sitegauge.scanning.measure import measure
from sitegauge.scanning.sign_in import SignIn

if TYPE_CHECKING:
    from sitegauge.scanning.reuse import Shelf

DEFAULT_TIMEOUT = 30.0
LIGHTHOUSE_TIMEOUT = 100.0
MAX_TIMEOUT = 3600.0


def scan(
    url: str,
    metrics: Iterable[str] | str | None = None,
    browser: bool = True,
    *,
    timeout: float | None = None,
    sign_in: SignIn | None = None,
    budgets: Budgets = (),
    expect: Iterable[str] | str = (),
    mobile: bool = False,
) -> Report:
    """Measures one page. What goes wrong with the site is in the report; only a wrong argument raises.

    The host that `url` names may be contacted even if it is not public.
    """
    profile = profile_for(mobile)
    chosen, settings = select_metrics(metrics, profile), Settings.from_environment()
    expected = Expectations.parse(budgets, expect)
    return Scanner(
        chosen,
        settings,
        browser=browser,
        timeout=timeout,
        trusts_target=True,
        sign_in=sign_in,
        expected=expected,
        profile=profile,
    ).scan(url)


async def scan_async(
    url: str,
    metrics: Iterable[str] | str | None = None,
    browser: bool = True,
    *,
    timeout: float | None = None,
    sign_in: SignIn | None = None,
    budgets: Budgets = (),
    expect: Iterable[str] | str = (),
    mobile: bool = False,
) -> Report:
    """Does what `scan` does, without blocking the event loop."""
    import asyncio

    return await asyncio.to_thread(
        scan, url, metrics, browser, timeout=timeout, sign_in=sign_in, budgets=budgets, expect=expect, mobile=mobile
    )


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Scanner:
    """Scans any number of pages with the same metrics and options."""

    def __init__(
        self,
        metrics: Sequence[Metric[Any]],
        settings: Settings,
        *,
        browser: bool = True,
        timeout: float | None = None,
        trusts_target: bool = False,
        sign_in: SignIn | None = None,
        scrolls: bool = False,
        returns_captures: bool = False,
        expected: Expectations | None = None,
        profile: Profile = "desktop",
        shelf: "Shelf | None" = None,
    ) -> None:
        """`trusts_target` is for URLs that the user of this machine gave, never for those of a request or message.

        With a `shelf`, what has been measured before is taken from there. Without one, all is measured afresh.
        """
        self._shelf = shelf
        self._expected = expected
        self._profile = profile
        if expected:
            expected.require_measurable(browser=browser)
            metrics = select_metrics({metric.name for metric in metrics} | expected.metrics_needed())
        self._has_own_loads = any(metric.has_own_load for metric in metrics)
        if timeout is None:
            timeout = LIGHTHOUSE_TIMEOUT if self._has_own_loads else DEFAULT_TIMEOUT
        if not 0 < timeout <= MAX_TIMEOUT:
            raise UsageError(f"The timeout must be more than 0 and at most {MAX_TIMEOUT:g} seconds")
        self._metrics = metrics
        self.browser = browser
        self._timeout = timeout
        self._trusts_target = trusts_target
        self._sign_in = sign_in or SignIn()
        self._scrolls = scrolls
        self._returns_captures = returns_captures
        self._settings = settings
        self._policy = AddressPolicy.allowing(self._settings.allow)

    @property
    def default_concurrency(self) -> int:
        """Lighthouse runs alone, since a busy machine lowers its scores."""
        from sitegauge.scanning.concurrency import default_concurrency

        return 1 if self._has_own_loads else default_concurrency(browser=self.browser)

    def scan(self, url: str | Target) -> Report:
        report, page = self.scan_with_page(url)
        if page:
            page.forget_views()
        return report

    def failed(self, target: Target, failure: Failure) -> Report:
        """Returns the report of a scan that could not be carried out."""
        return self._with_findings(Report(target.url, None, _now(), self._unmeasured(ANONYMOUS, failure)), None)

    def scan_with_page(self, url: str | Target) -> tuple[Report, Page | None]:
        """Returns the report together with the loaded page."""
        started = _now()
        deadline = Deadline(self._timeout).reserving(0.1, at_most=2)  # the rest is for measuring
        try:
            target = url if isinstance(url, Target) else Target.entered(url)
        except Failure as invalid:
            return Report(
                printable_url(str(url)), None, started, self._unmeasured(ANONYMOUS, invalid), profile=self._profile
            ), None
        credentials = self._sign_in.credentials_for(target, self._settings)
        secrets = Secrets(credentials)
        outcomes = self._unmeasured(credentials)
        wanted = [metric for metric in self._metrics if outcomes[metric.name].status != "skipped"]
        page, captures = None, []
        for has_own_load in (False, True):
            if not (metrics := [metric for metric in wanted if metric.has_own_load == has_own_load]):
                continue
            plan = self._plan(target, deadline, metrics, credentials, secrets)
            load = load_for(metrics, plan, self._settings, browser=self.browser)
            if self._shelf is not None and load.page and not credentials:  # nothing of a signed-in page is kept
                from sitegauge.scanning.reuse import ReusedResults

                load.page.reuse = ReusedResults(self._shelf, secrets)
            outcomes |= {metric.name: self._outcome(metric, load, secrets) for metric in metrics}
            page = page or load.page
            if self._returns_captures and load.page and not credentials:  # a signed-in page is never stored
                from sitegauge.scanning.stored_capture import prepare_for_storage

                captures.append(prepare_for_storage(load.page, plan, list(filter(load.serves, metrics)), outcomes))
        if page is None:
            return self._with_findings(Report(target.url, None, started, outcomes), None), None
        screenshot = page.capture.rendering.screenshot if page.capture.rendering else None
        report = Report(target.url, secrets.mask(page.url), started, outcomes, screenshot, captures=captures)
        return self._with_findings(report, page), page

    def _plan(
        self,
        target: Target,
        deadline: Deadline,
        metrics: Sequence[Metric[Any]],
        credentials: Credentials,
        secrets: Secrets,
    ) -> Plan:
        return Plan(
            target.url,
            needs=reduce(or_, (metric.needs for metric in metrics)),
            policy=self._policy.with_host(target.host) if self._trusts_target else self._policy,
            deadline=deadline,
            gatherers=tuple(dict.fromkeys(gatherer for metric in metrics for gatherer in metric.gatherers)),
            credentials=credentials,
            profile=self._profile,
            scrolls=self._scrolls,
            secrets=secrets,
        )

    def _unmeasured(self, credentials: Credentials, failure: Failure | None = None) -> dict[str, Outcome]:
        """Returns each metric's outcome before any load: skipped if it cannot run, and otherwise failed."""
        return {
            metric.name: Outcome("skipped", metric.version, reason=reason)
            if (reason := self._why_skipped(metric, credentials))
            else Outcome("failed", metric.version, error=failure)
            for metric in self._metrics
        }

    def _why_skipped(self, metric: Metric[Any], credentials: Credentials) -> str | None:
        if metric.needs_browser and not self.browser:
            return "It needs a browser"
        if credentials and Need.LIGHTHOUSE in metric.needs:  # it would send them to every host that the page uses
            return "Lighthouse cannot sign in, and would audit the page that an anonymous visitor sees"
        return None

    def _outcome(self, metric: Metric[Any], load: LoadResult, secrets: Secrets) -> Outcome:
        if not load.page or not load.serves(metric):
            return Outcome("failed", metric.version, error=secrets.mask(load.failure))
        outcome = measure(metric, load.page, secrets)
        if outcome.status == "ok" and (report := load.page.capture.lighthouse):
            from sitegauge.scanning.lighthouse_reports import store_report

            return store_report(outcome, report, secrets.mask(load.page.url), self._settings)
        return outcome

    def _advisories_for(self, report: Report) -> Advisories | None:
        """A bucket that cannot be reached must not cost the load."""
        if (technologies := report.metrics.get("technologies")) is None or technologies.status != "ok":
            return None
        try:
            data = advisories_to_judge_by(self._settings)
        except StoreError as error:
            get_logger(__name__).warning("No version is checked, since the advisories cannot be read: %s", error)
            return None
        return data and data.on(report.captured_at[:10])

    def _with_findings(self, report: Report, page: Page | None) -> Report:
        judgement = judge(report, advisories=self._advisories_for(report))
        findings = judgement.findings
        # A load that failed has told its cause, and fails the scan already.
        if self._expected and (report.ok or judgement.shows_the_site):
            has_text = self._expected.texts and report.metrics["page"].status == "ok"
            shown = page.view(visible_text) if page and has_text else None
            broken = judge_scan(self._expected, report, shown, shows_the_site=judgement.shows_the_site)
            findings = sorted([*findings, *broken], key=worst_first)
        return replace(report, findings=findings, profile=self._profile)
