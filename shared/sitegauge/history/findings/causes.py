"""Tells which findings of different sites have one cause, so that it can be said once."""

from collections.abc import Sequence

from sitegauge.history.findings.from_checks import NOT_ALL_LISTED
from sitegauge.history.findings.stored import StoredFinding
from sitegauge.model.advisories import ADVISORY_RULES
from sitegauge.model.finding import Place
from sitegauge.model.text import counted
from sitegauge.page.urls import host_of, is_web_url, site_of


def cause_of(stored: StoredFinding) -> tuple[str, str]:
    """Returns a key that is the same for the findings of one cause. Those of one site's check count as one."""
    if stored.series == "check" and stored.finding.rule != "incomplete":
        return "check", stored.site
    if stored.finding.rule in ADVISORY_RULES:  # One advisory affects many versions of its technology.
        return stored.finding.rule, stored.finding.subject.rpartition(" ")[0]
    return stored.finding.rule, _outside_host(stored) or _wording(stored)


def shared_wording(findings: Sequence[StoredFinding]) -> str:
    """Returns one message for findings of one cause."""
    if cause_of(findings[0])[0] == "check":
        return check_wording(findings)
    return _wording(findings[0]) + ("" if len(set(map(_wording, findings))) == 1 else ", and the like")


def check_wording(findings: Sequence[StoredFinding]) -> str:
    """Returns one sentence for any number of findings of one site's check, with an example and its place."""
    totals = [each.finding.message for each in findings if each.finding.rule == NOT_ALL_LISTED]
    listed = [each.finding for each in findings if each.finding.rule != NOT_ALL_LISTED]
    if not listed:
        return totals[0]
    example = min(listed, key=lambda finding: (finding.rule != "http-error", finding.url))
    told = example.message + "".join(f" (on {place_wording(place)})" for place in example.found_on[:1])
    if totals:
        return f"{totals[0]}, such as {told}"
    return f"{counted(len(listed), example.severity)} of the check, such as {told}" if listed[1:] else told


def place_wording(place: Place) -> str:
    return place.page if place.line is None else f"{place.page}, line {place.line}"


def _outside_host(stored: StoredFinding) -> str | None:
    """Returns the other host that a finding is about, such as a CDN on which each site misses another file."""
    subject = stored.finding.subject
    return host_of(subject) if is_web_url(subject) and site_of(host_of(subject)) not in stored.site else None


def _wording(stored: StoredFinding) -> str:
    """Returns the message without the site's own address, so that it is the same on all sites with that fault."""
    message, url = stored.finding.message, stored.finding.url
    if stored.is_outage and is_web_url(url):
        return message.replace(url, "the site").replace(host_of(url), "the site")
    return message
