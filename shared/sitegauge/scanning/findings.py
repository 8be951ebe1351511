"""Runs the metrics' rules over the outcomes of one load. A scan and the history both get their findings here."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from sitegauge.metrics import find_metric, metric_names
from sitegauge.model.advisories import ADVISORY_RULES, Advisories
from sitegauge.model.capture import NEEDS_PAGE
from sitegauge.model.failure import ErrorCode, Failure, StoreError
from sitegauge.model.failure_reason import FailureReason
from sitegauge.model.finding import Finding, worst_first
from sitegauge.model.report import ERROR_PAGE, Outcome, Report
from sitegauge.model.rule import EarlierDay, Evidence, Rule
from sitegauge.model.secrets.logs import get_logger
from sitegauge.scanning.failed_loads import DOWN, down_finding

MAX_FINDINGS_OF_A_RULE = 20


@dataclass(frozen=True, slots=True)
class Past:
    """What the history knows of a site before the load that is judged."""

    days_of: Callable[[str], Iterable[EarlierDay[Any]]] = lambda _metric: ()
    open: Collection[Finding] = ()
    is_dismissed: Callable[[Finding], bool] = lambda _finding: False
    """A wrong page that the user has dismissed counts as the site."""


@dataclass(slots=True)
class Judgement:
    """What one load says about a site."""

    findings: list[Finding] = field(default_factory=list)
    rules: set[str] = field(default_factory=set)
    """The rules that could tell. Only their open findings may be closed."""
    shows_the_site: bool = True
    """It is false if the site was down, or showed another page in place of its own."""


def judge(report: Report, past: Past | None = None, advisories: Advisories | None = None) -> Judgement:
    """Returns the findings of a report, worst first. One cause is told once: an error page has no other finding."""
    outcomes = {name: each for name, each in report.of_the_site().metrics.items() if name in metric_names()}
    if down := _judge_failures(report.url, outcomes):
        return Judgement([down], {DOWN}, shows_the_site=False)
    measured = [name for name, outcome in outcomes.items() if outcome.status == "ok"]
    failures = () if "content" in measured else report.failures.values()
    not_html = next((failure for failure in failures if failure.code is ErrorCode.NOT_HTML), None)
    if not_html and (no_page := _judge_what_is_no_page(report, not_html, past or Past())):
        return Judgement([no_page], {DOWN, ERROR_PAGE}, shows_the_site=False)
    if not measured:
        return Judgement()
    judgement = Judgement(rules={DOWN, ERROR_PAGE} if not_html else {DOWN})
    rules = [(name, rule) for name in measured for rule in find_metric(name).rules]
    for name, rule in sorted(rules, key=lambda pair: not pair[1].means_wrong_page):
        if (found := _apply(rule, name, report, past or Past(), advisories)) is None:
            continue
        judgement.rules.add(rule.name)
        judgement.findings += found
        if found and rule.means_wrong_page and not (past and all(map(past.is_dismissed, found))):
            judgement.shows_the_site = False
            break
    judgement.findings.sort(key=worst_first)
    return judgement


def judge_versions(report: Report, past: Past, advisories: Advisories) -> Judgement:
    """Applies only the rules that read the advisories, to a load that is known to have shown the site."""
    judgement = Judgement()
    for name in report.metrics:
        for rule in find_metric(name).rules:
            if rule.name in ADVISORY_RULES and (found := _apply(rule, name, report, past, advisories)) is not None:
                judgement.rules.add(rule.name)
                judgement.findings += found
    return judgement


def _judge_failures(url: str, outcomes: Mapping[str, Outcome]) -> Finding | None:
    """Returns `down` for a failure that is the site's fault, unless a load that asked as much of the site succeeded.

    So a site is down if its headers arrive and its page does not, or if it fails in a browser only.
    """
    succeeded = max((_demand(name, each) for name, each in outcomes.items() if each.status == "ok"), default=-1)
    failures = (each.error for name, each in outcomes.items() if each.error and _demand(name, each) > succeeded)
    return next(filter(None, (down_finding(url, failure) for failure in failures)), None)


def _demand(name: str, outcome: Outcome) -> int:
    """Ranks what a metric asks of the site. Lighthouse fails for reasons of its own, so it counts only when alone."""
    metric = find_metric(name)
    if metric.has_own_load:
        return 0
    if not metric.needs & NEEDS_PAGE:
        return 1
    return 3 if metric.needs_browser or outcome.source == "rendered" else 2


def _judge_what_is_no_page(report: Report, failure: Failure, past: Past) -> Finding | None:
    """Returns an `error-page` for an empty answer, or for a file where there was a page. A tracked PDF is neither."""
    if failure.reason is FailureReason.EMPTY_BODY:
        from sitegauge.metrics.content.rules import error_page_finding

        return error_page_finding(report.url, {"kind": "blank", "text": "", "conclusive": True})
    is_open = any((finding.rule, finding.message) == (ERROR_PAGE, failure.message) for finding in past.open)
    if is_open or ("content" in report.failures and any(islice(past.days_of("content"), 1))):
        advice = "Check that the server still runs the application, and does not send its files as they are."
        return Finding(ERROR_PAGE, report.url, failure.message, advice=advice)
    return None


def _apply(
    rule: Rule[Any], metric: str, report: Report, past: Past, advisories: Advisories | None
) -> list[Finding] | None:
    outcome = report.metrics[metric]
    # A rule may not know the shape of an older value. New advisories must reach sites that were stored long ago.
    current = find_metric(metric).version
    if outcome.value is None or not (1 if rule.name in ADVISORY_RULES else current) <= outcome.version <= current:
        return None
    evidence = Evidence(
        outcome.value,
        report.url,
        report.final_url or report.url,
        report.captured_at,
        outcome.is_partial,
        earlier=lambda: past.days_of(metric),
        open={finding.subject: finding for finding in past.open if finding.rule == rule.name},
        advisories=advisories,
    )
    try:
        found = rule.check(evidence)
        return None if found is None else list(islice(found, MAX_FINDINGS_OF_A_RULE))
    except StoreError:
        raise
    except Exception:  # a fault in one rule must cost neither the day nor another rule's findings
        get_logger(__name__).exception("The rule %s failed on %s", rule.name, report.url)
        return None
