"""Outlines a page at once, and checks its links later as a job."""

import json
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from sitegauge.capture.deadline import Deadline
from sitegauge.capture.guard import AddressPolicy
from sitegauge.checking.crawler.link_list import check_links
from sitegauge.metrics import find_metric
from sitegauge.model.report import Report
from sitegauge.model.settings import Settings
from sitegauge.page.links import link_targets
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


def analyze(url: str, timeout: float, settings: Settings) -> Analysis:
    """Scans the page's outline, or raises the failure if the page cannot be measured."""
    report, page = Scanner([find_metric("page")], settings, timeout=timeout, scrolls=True).scan_with_page(url)
    if page is None or not report.ok:
        raise report.failures["page"]
    return Analysis(report, link_job(page.url, list(link_targets(page.document))))


def link_job(page: str, links: list[str]) -> dict[str, Any]:
    """Returns the arguments of a job, with as many of the links as fit into it."""
    sizes = accumulate(len(json.dumps(link)) + 2 for link in links[:MAX_LINKS])
    fitting = sum(size <= _MAX_EVENT_BYTES for size in sizes)
    return {"page": page, "links": links[:fitting], "left_out": len(links) - fitting}


def link_states_after_scrolling(arguments: dict[str, Any], settings: Settings) -> dict[str, Any]:
    """Loads the page again to add the links that appear on scrolling, and then checks them all."""
    scrolled = analyze(arguments["page"], _SCROLLED_LOAD_WITHIN, settings).link_job
    job = link_job(arguments["page"], list(dict.fromkeys([*arguments["links"], *scrolled["links"]])))
    return link_states(job | {"left_out": max(each["left_out"] for each in (job, arguments, scrolled))}, settings)


def link_states(arguments: dict[str, Any], settings: Settings) -> dict[str, Any]:
    """Runs a job from `link_job`, and returns the state of each link."""
    policy = AddressPolicy.allowing(settings.allow)
    states = check_links(arguments["links"], policy, Deadline(LINKS_WITHIN), page=arguments["page"])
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
    return {"url": arguments["page"], "links": links, "left_out": arguments["left_out"]}
