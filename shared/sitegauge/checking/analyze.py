"""Outlines a page at once, and checks its links later as a job."""

import json
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from sitegauge.capture.deadline import Deadline
from sitegauge.capture.guard import AddressPolicy
from sitegauge.checking.crawler.link_list import LinkState, check_links
from sitegauge.frontier.scope import Scope
from sitegauge.metrics import find_metric
from sitegauge.model.report import Report
from sitegauge.model.secrets.credentials import Credentials
from sitegauge.model.secrets.redaction import Secrets
from sitegauge.model.settings import Settings
from sitegauge.model.target import Target, printable_url
from sitegauge.page.links import link_targets, written_links
from sitegauge.page.page import Page
from sitegauge.page.urls import is_web_url, resolve
from sitegauge.scanning.scanner import Scanner

MAX_LINKS = 2000
LINKS_WITHIN = 200.0

_SCROLLED_LOAD_WITHIN = 30.0
_MAX_EVENT_BYTES = 900_000  # an asynchronous invocation takes 1 MB


@dataclass(frozen=True, slots=True)
class Analysis:
    """The outline of a page, and the job that checks its links."""

    report: Report
    link_job: dict[str, Any]
    """The arguments for `link_states`."""


def analyze(url: str | Target, timeout: float, settings: Settings) -> Analysis:
    """Scans the page's outline, or raises the failure if the page cannot be measured."""
    report, page = Scanner([find_metric("page")], settings, timeout=timeout, scrolls=True).scan_with_page(url)
    if page is None or not report.ok:
        raise report.failures["page"]
    return Analysis(report, link_job_of(page, url, settings))


def link_job_of(page: Page, entered: str | Target, settings: Settings) -> dict[str, Any]:
    """Returns the job for a loaded page. The name and password in the entered URL go along to their own origin."""
    document, target = page.document, entered if isinstance(entered, Target) else Target.entered(entered)
    invalid = [href for href in written_links(document) if document.resolve(href) is None]
    job = link_job(page.url, [*dict.fromkeys(map(printable_url, invalid)), *link_targets(document)])
    if target.authorization and not settings.worker:  # Lambda's queue of events is no place for a password
        restraint = Scope().restrain((), ())
        restraint.read(document)
        job |= {"authorizations": {target.origin: target.authorization}, "acting": restraint.labelled}
    return job


def link_job(page: str, links: list[str]) -> dict[str, Any]:
    """Returns the arguments of a job, with as many of the links as fit into it."""
    sizes = accumulate(len(json.dumps(link)) + 2 for link in links[:MAX_LINKS])
    fitting = sum(size <= _MAX_EVENT_BYTES for size in sizes)
    return {"page": page, "links": links[:fitting], "left_out": len(links) - fitting}


def link_states_after_scrolling(arguments: dict[str, Any], settings: Settings) -> dict[str, Any]:
    """Loads the page again to add the links that appear on scrolling, and then checks them all."""
    target = Target.parse(arguments["page"])
    target = replace(target, authorization=arguments.get("authorizations", {}).get(target.origin))
    scrolled = analyze(target, _SCROLLED_LOAD_WITHIN, settings).link_job
    job = link_job(arguments["page"], list(dict.fromkeys([*arguments["links"], *scrolled["links"]])))
    job["left_out"] = max(each["left_out"] for each in (job, arguments, scrolled))
    job["acting"] = arguments.get("acting", {}) | scrolled.get("acting", {})
    return link_states(arguments | job, settings)


def link_states(arguments: dict[str, Any], settings: Settings) -> dict[str, Any]:
    """Runs a job from `link_job`, and returns the state of each link."""
    page, credentials = arguments["page"], Credentials(arguments.get("authorizations", {}))
    valid = dict.fromkeys(link for link in arguments["links"] if is_web_url(link) and resolve(page, link))
    states = [
        LinkState(link, False, None, False, link, "It is not a valid URL")
        for link in arguments["links"]
        if link not in valid
    ]
    states += check_links(
        valid,
        AddressPolicy.allowing(settings.allow),
        Deadline(LINKS_WITHIN),
        page=page,
        robots="on other hosts" if arguments.get("ignore_robots") else "everywhere",
        robots_option=arguments.get("robots_option", "ignoreRobots=true"),
        credentials=credentials,
        acting=arguments.get("acting"),
    )
    links = [
        {
            "url": state.url,
            "reachable": state.reachable,
            "status": state.status,
            "redirects": state.redirected,
            "final_url": state.final_url,
            "https": state.final_url.startswith("https:"),
            "problem": state.problem,
        }
        for state in states
    ]
    return Secrets(credentials).mask({"url": page, "links": links, "left_out": arguments["left_out"]})
