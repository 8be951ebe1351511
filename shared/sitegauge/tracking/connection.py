"""Keeps a machine that has lost its connection, as a laptop often does, from blaming the sites."""

import threading
import time
from dataclasses import replace
from itertools import islice

from sitegauge.capture.offline import is_offline_for, is_on_the_internet
from sitegauge.history.days import History
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.failure_reason import FailureReason
from sitegauge.model.report import Outcome, Report
from sitegauge.page.urls import host_of, origin_of, site_of
from sitegauge.scanning.failed_loads import DOWN
from sitegauge.store.local import LocalStore
from sitegauge.tracking.sites import Sites

# A network that wants a sign-in first answers with its own certificate.
_NO_ANSWER = (ErrorCode.DNS, ErrorCode.CONNECT, ErrorCode.TIMEOUT, ErrorCode.TLS)
_SITES_READ, _DOMAINS_ASKED = 200, 4
_SECONDS_TO_ANSWER = 35  # by then, every system has given up on a silent name server
_SECONDS_BETWEEN_TESTS = 10

_testing = threading.Lock()
_last_test: dict[str, tuple[float, bool]] = {}


def excused_if_offline(report: Report, history: History) -> Report:
    """Returns the report of a site that seems to be down as this machine's failure, if the machine is offline."""
    host = host_of(report.url)
    seems_down = any(finding.rule == DOWN for finding in report.findings)
    if not (seems_down and is_on_the_internet(host) and any(map(_had_no_answer, report.metrics.values()))):
        return report
    # A store on AWS has just been read, which proves the connection.
    if not isinstance(history.store, LocalStore) or not (is_offline_for(host) or _was_just_cut_off(history)):
        return report
    metrics = {name: _excused(outcome, host) for name, outcome in report.metrics.items()}
    return replace(report, metrics=metrics, findings=[each for each in report.findings if each.rule != DOWN])


def _had_no_answer(outcome: Outcome) -> bool:
    return outcome.error is not None and outcome.error.code in _NO_ANSWER


def _excused(outcome: Outcome, host: str) -> Outcome:
    if not (outcome.error and _had_no_answer(outcome)):
        return outcome
    message = f"{host} could not be reached, since this machine is offline"
    return replace(outcome, error=Failure(outcome.error.code, message, True, FailureReason.THIS_MACHINE))


def _was_just_cut_off(history: History) -> bool:
    """Lets the sites that fail at about the same time share one test."""
    with _testing:
        home = str(history.settings.home)
        if home not in _last_test or time.monotonic() - _last_test[home][0] > _SECONDS_BETWEEN_TESTS:
            is_cut_off = _is_cut_off(history)
            _last_test[home] = time.monotonic(), is_cut_off
        return _last_test[home][1]


def _is_cut_off(history: History) -> bool:
    """Connects to the webhook's host and to some tracked sites, and sends no request.

    That no site answers proves nothing, since all may be on one server that is down. So the webhook's host must fail
    too, or else no name of several domains may be known.
    """
    from sitegauge.capture.guard import AddressPolicy
    from sitegauge.capture.http.client import HttpClient
    from sitegauge.capture.http.transfer import Fetch

    webhook = history.settings.webhook or ""
    urls = [site.url for site in islice(Sites(history.store.entries).all(), _SITES_READ)]
    domains = {site_of(host_of(url)): url for url in urls if is_on_the_internet(host_of(url))}
    asked = {origin_of(url) for url in islice(domains.values(), _DOMAINS_ASKED)}
    own = {origin_of(webhook)} if webhook.startswith("https://") and is_on_the_internet(host_of(webhook)) else set()
    failures: dict[str, ErrorCode] = {}
    with HttpClient(AddressPolicy.allowing(history.settings.allow), _SECONDS_TO_ANSWER) as client:
        for origin in asked | own:
            client.start(Fetch(f"{origin}/", handshake="verified"))
        for fetch, result in client.results():
            if isinstance(result, Failure):
                failures[origin_of(fetch.url)] = result.code
            elif fetch.url.startswith("https:"):  # without TLS, the network itself may have answered
                return False
    if any(failures.get(origin) in _NO_ANSWER for origin in own):
        return True
    return len(asked) > 1 and all(failures.get(origin) is ErrorCode.DNS for origin in asked)
