"""Runs the metrics' rules over the outcomes of one load. A scan and the history both get their findings here."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from sitegauge.metrics import find_metric, metric_names
from sitegauge.model.failure import ErrorCode, Failure, StoreError
from sitegauge.model.finding import Finding, worst_first
from sitegauge.model.logs import get_logger
from sitegauge.model.report import Report
from sitegauge.model.rule import EarlierDay, Evidence, Rule

DOWN = "down"
MAX_FINDINGS_OF_A_RULE = 20

# A bot challenge, the address guard and a crash of our browser are not the site's fault.
_ADVICE_WHEN_DOWN = {
    ErrorCode.DNS: "Check that the domain is still registered and that its DNS records are in place.",
    ErrorCode.CONNECT: "Check that the web server is running and that no firewall is in the way.",
    ErrorCode.TLS: "Renew the certificate, or install one that is valid for this name.",
    ErrorCode.TIMEOUT: "Check the server's load, and what it is waiting for.",
    ErrorCode.REDIRECT_LOOP: "Check the redirect rules of the server, the CDN and the application against each other.",
    ErrorCode.HTTP_STATUS: "Look in the server's error log for this request.",
}


@dataclass(frozen=True, slots=True)
class Past:
    """What the history knows of a site before the load that is judged."""

    days_of: Callable[[str], Iterable[EarlierDay[Any]]] = lambda _metric: ()
    open: Collection[Finding] = ()


@dataclass(slots=True)
class Judgement:
    """What one load says about a site."""

    findings: list[Finding] = field(default_factory=list)
    rules: set[str] = field(default_factory=set)
    """The rules that could tell. Only their open findings may be closed."""
    shows_the_site: bool = True
    """It is false if the site was down, or showed another page in place of its own."""


def judge(report: Report, past: Past | None = None) -> Judgement:
    """Returns the findings of a report, worst first. One cause is told once: an error page has no other finding."""
    outcomes = report.of_the_site().metrics
    measured = [name for name, outcome in outcomes.items() if outcome.status == "ok" and name in metric_names()]
    if not measured:
        return _judge_failures(report.url, {name: each.error for name, each in outcomes.items() if each.error})
    judgement = Judgement(rules={DOWN})
    rules = [(name, rule) for name in measured for rule in find_metric(name).rules]
    for name, rule in sorted(rules, key=lambda pair: not pair[1].means_wrong_page):
        if (found := _apply(rule, name, report, past or Past())) is None:
            continue
        judgement.rules.add(rule.name)
        judgement.findings += found
        if found and rule.means_wrong_page:
            judgement.shows_the_site = False
            break
    judgement.findings.sort(key=worst_first)
    return judgement


def _judge_failures(url: str, failures: Mapping[str, Failure]) -> Judgement:
    failure = next((failure for failure in failures.values() if failure.code in _ADVICE_WHEN_DOWN), None)
    if failure is None:
        return Judgement()
    down = Finding(DOWN, url, failure.message, advice=_ADVICE_WHEN_DOWN[failure.code])
    return Judgement([down], {DOWN}, shows_the_site=False)


def _apply(rule: Rule[Any], metric: str, report: Report, past: Past) -> list[Finding] | None:
    outcome = report.metrics[metric]
    if outcome.version != find_metric(metric).version:  # the rule may not know the shape of an older value
        return None
    evidence = Evidence(
        outcome.value,
        report.url,
        report.final_url or report.url,
        report.captured_at,
        outcome.is_partial,
        earlier=lambda: past.days_of(metric),
        open={finding.subject: finding for finding in past.open if finding.rule == rule.name},
    )
    try:
        found = rule.check(evidence)
        return None if found is None else list(islice(found, MAX_FINDINGS_OF_A_RULE))
    except StoreError:
        raise
    except Exception:  # a fault in one rule must cost neither the day nor another rule's findings
        get_logger(__name__).exception("The rule %s failed on %s", rule.name, report.url)
        return None
