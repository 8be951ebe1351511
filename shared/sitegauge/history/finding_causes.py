"""Tells which findings of different sites have one cause, so that it can be said once."""

from collections.abc import Sequence

from sitegauge.history.stored_finding import StoredFinding
from sitegauge.page.urls import host_of, is_web_url, site_of


def cause_of(stored: StoredFinding) -> tuple[str, str]:
    """Returns a key that is the same for the findings of one cause."""
    return stored.finding.rule, _outside_host(stored) or _wording(stored)


def shared_wording(findings: Sequence[StoredFinding]) -> str:
    """Returns one message for findings of one cause."""
    return _wording(findings[0]) + ("" if len(set(map(_wording, findings))) == 1 else ", and the like")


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
