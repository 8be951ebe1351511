"""Crawls a tracked site, and stores the findings of the check in a series of days of their own."""

import os
import time
from collections.abc import Sequence
from dataclasses import replace

from sitegauge.capture.deadline import Deadline
from sitegauge.capture.guard import AddressPolicy
from sitegauge.capture.offline import is_offline_for
from sitegauge.capture.retries import PAUSE_BEFORE_RELOAD
from sitegauge.checking.crawler.link_list import check_links
from sitegauge.checking.options import CrawlOptions
from sitegauge.checking.result import CheckResult
from sitegauge.checking.run import check
from sitegauge.history.days import History
from sitegauge.history.findings.from_checks import CHECK_RECORD, CHECK_VERSION, NOT_ALL_LISTED, check_value
from sitegauge.history.findings.lists import FindingList
from sitegauge.history.findings.stored import StoredFinding, finding_id
from sitegauge.history.values import value_blob
from sitegauge.metrics import find_metric
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.finding import Finding
from sitegauge.model.report import Outcome, Report
from sitegauge.model.secrets.logs import get_logger
from sitegauge.model.secrets.redaction import mask_parameters
from sitegauge.model.stored.record import Record
from sitegauge.model.text import counted
from sitegauge.page.urls import host_of
from sitegauge.scanning.scanner import Scanner
from sitegauge.store.protocol import LAST_DAY
from sitegauge.tracking.check_results import BROKEN_LINK_RULES, Coverage, with_room, worth_keeping
from sitegauge.tracking.tasks import Task

MAX_URLS = 5000
REQUESTS_AT_ONCE = 2  # to the site itself, which may be a small server that has visitors to serve

_REQUEST_SECONDS = 30.0
_CONFIRMING_SECONDS = 120.0


def run_check(history: History, task: Task, *, trusts_target: bool, timeout: float | None = None) -> Report:
    """Checks the site and stores the outcome. `timeout` is for each request. A check that fails closes nothing."""
    timeout = timeout or _REQUEST_SECONDS
    scanner = Scanner(
        [find_metric("content")], history.settings, browser=False, timeout=timeout, trusts_target=trusts_target
    )
    start = scanner.scan(task.target).of_the_site()
    policy = AddressPolicy.allowing(history.settings.allow)
    policy = policy.with_host(task.target.host) if trusts_target else policy
    record, blobs = Record(Outcome("ok", CHECK_VERSION), start.url, start.final_url, start.captured_at), {}
    try:
        _require_the_site(history, task, start)
        result = _crawl(task, policy, timeout)
        findings = _findings(history, task, result, policy, timeout)
    except Failure as failure:
        error = failure.with_message(mask_parameters(failure.message)[:400])
        record = replace(record, outcome=Outcome("failed", CHECK_VERSION, error=error))
    else:
        blob, content = value_blob(check_value(findings))
        blobs[blob] = content
        summary = {"pages": result.pages, "urls": result.urls, "complete": result.complete}
        errors = tuple(finding_id(each) for each in findings if each.severity == "error")
        record = replace(record, blob=blob, summary=summary, confirmed=errors)
    history.save_records(task.key, task.date, {CHECK_RECORD: record}, blobs)
    return Report(start.url, start.final_url, start.captured_at, {CHECK_RECORD: record.outcome})


def _require_the_site(history: History, task: Task, start: Report) -> None:
    """Raises unless the first page is the site's own. A maintenance page has no links, so all would seem mended."""
    for failure in start.failures.values():
        raise failure
    known = _lasting(history, task.target.key)
    dismissed = {each.finding.key for each in known if each.dismissed}
    wrong_pages = [each.finding for each in known if each.is_wrong_page]
    wrong_pages += [each for each in start.findings if each.rule == "error-page" and each.key not in dismissed]
    if wrong_pages:
        raise Failure(ErrorCode.NOT_HTML, f"The site was not checked. {wrong_pages[0].message}", True)


def _crawl(task: Task, policy: AddressPolicy, timeout: float) -> CheckResult:
    """Returns the result of a crawl that read at least one page, or raises a failure."""
    options = CrawlOptions(
        concurrency=REQUESTS_AT_ONCE, timeout=timeout, time_limit=task.kind.time_limit, max_urls=MAX_URLS
    )
    try:
        # The ignore file of whichever folder the sweep runs in is not meant for every site.
        result = check(task.target.url, options=options, ignore=os.devnull, policy=policy)
    except Exception as error:  # one site must not end the sweep
        get_logger(__name__).exception("Checking %s failed", task.target.url)
        raise Failure(ErrorCode.INTERNAL, f"The check raised {type(error).__name__}: {error}") from None
    if not result.pages:
        raise Failure(ErrorCode.NOT_HTML, next((each.message for each in result.errors), "No page could be checked"))
    return result


def _lasting(history: History, key: str) -> list[StoredFinding]:
    """Returns the open findings and the dismissed ones that have not closed."""
    return list(FindingList(history.store, key, include_closed=True, closed_since=LAST_DAY))


def _findings(
    history: History, task: Task, result: CheckResult, policy: AddressPolicy, timeout: float
) -> list[Finding]:
    """Returns all findings that hold after the crawl, with the earlier ones of which it could not tell."""
    before = _lasting(history, task.key)
    earlier = [each for each in before if each.finding.rule not in (NOT_ALL_LISTED, "incomplete")]
    found = {finding.key: finding for finding in worth_keeping(result.findings, result.site)}
    coverage = Coverage(result.site, [each.finding for each in earlier])
    # A link that was broken in one way and now is in another stays the one finding that it was.
    broken = {each.url: each for each in found.values() if each.rule in BROKEN_LINK_RULES}
    lasting, taking_room = [], []
    for stored in earlier:
        finding = stored.finding
        again = found.pop(finding.key, None)
        if not again and finding.rule in BROKEN_LINK_RULES and finding.url in broken:
            found.pop(broken[finding.url].key, None)
            again = broken[finding.url]._replace(rule=finding.rule)
        if again or not coverage.shows_end_of(finding):
            lasting.append(again or finding)
            taking_room += [] if stored.dismissed else [finding]
    fitting = with_room(found.values(), taking_room)
    new = _confirmed(fitting, result.site.url, policy, timeout)
    left_out = sum(each.severity == "error" for each in set(found.values()) - set(fitting))
    listed = [*lasting, *new]
    if not (left_out or result.complete):  # the errors that had no room may be in the part that was not reached
        listed += [each.finding for each in before if each.finding.rule == NOT_ALL_LISTED]
    return [*listed, *_about_the_crawl(result, listed, left_out)]


def _confirmed(findings: Sequence[Finding], start: str, policy: AddressPolicy, timeout: float) -> list[Finding]:
    """Asks for each broken link once more, and leaves out those that do not fail again."""
    # That this machine has no way to the internet is no fault of a link.
    findings = [each for each in findings if each.rule != "unable-to-retrieve" or not is_offline_for(host_of(each.url))]
    if not (links := [finding.url for finding in findings if finding.rule in BROKEN_LINK_RULES]):
        return findings
    time.sleep(PAUSE_BEFORE_RELOAD)
    first_page, *states = check_links(
        [start, *links],
        policy,
        Deadline(_CONFIRMING_SECONDS),
        page=start,
        concurrency=REQUESTS_AT_ONCE,
        timeout=timeout,
    )
    if first_page.reachable is False:
        raise Failure(ErrorCode.HTTP_STATUS, f"The site went down during its check. {first_page.problem}", False)
    broken = {link for link, state in zip(links, states, strict=True) if state.reachable is False}
    return [finding for finding in findings if finding.rule not in BROKEN_LINK_RULES or finding.url in broken]


def _about_the_crawl(result: CheckResult, listed: Sequence[Finding], left_out: int) -> list[Finding]:
    """Says that the list is not the whole truth, if that is so."""
    url, notes = result.site.url, []
    advice = f"`sitegauge check {mask_parameters(url)}` has no such limit."
    if left_out:
        errors = sum(finding.severity == "error" for finding in listed)
        message = f"The check found {counted(errors + left_out, 'error')}, of which {errors:,} are listed"
        notes.append(Finding(NOT_ALL_LISTED, url, message, advice=advice))
    if not result.complete:
        why = next((f"{each.message}. " for each in result.findings if each.rule == "incomplete"), "")
        message = (
            f"The check was cut short after {counted(result.pages, 'page')}. {why}What it did not reach stays open"
        )
        notes.append(Finding("incomplete", url, message, "warning", advice=advice))
    return notes
