"""Tests whether another site, or the network, could change the scripts that the page runs."""

import re

from sitegauge.metrics.headers.policy import enforced_policies
from sitegauge.metrics.headers.score import Assessment, failed, passed, untested
from sitegauge.metrics.headers.served_page import is_https, is_same_site, is_secure_context, served_document
from sitegauge.page.document import Element, attribute
from sitegauge.page.page import Page
from sitegauge.page.urls import host_of, is_web_url, origin_of

# A browser skips hashes of any other kind, and with none left it checks nothing.
_HASH = re.compile(r"(?<!\S)sha-?(?:256|384|512)-[A-Za-z0-9+/_=-]+(?![^\s?])")

_UNCHECKED_IN_CLEAR = failed(
    "unchecked-over-http", -50, "Scripts from {} can be changed on the way. Use HTTPS and add integrity hashes."
)
_IN_CLEAR = failed("over-http", -20, "Scripts from {} come over plain HTTP. Load them over HTTPS.")
_MIXED = failed("blocked-mixed-content", -5, "Browsers block the http:// scripts from {}. Use HTTPS.")
_UNREADABLE = failed(
    "blocked-without-crossorigin", -5, "Browsers block scripts from {}: integrity needs crossorigin beside it."
)
_UNCHECKED = failed("unchecked", -5, "Add integrity hashes to the scripts from {}, or host them yourself.")
_OWN = passed("own-scripts", 0, "The markup loads no other site's scripts. Give future ones integrity hashes.")
_CHECKED = passed("checked", 5, "Scripts are pinned by integrity hashes. Keep it so.")
_NO_PAGE = untested("no-page", "This answer is not the site's HTML page. Scan one that is.")


def judge_integrity(page: Page) -> Assessment:
    if (document := served_document(page)) is None:
        return _NO_PAGE
    upgrades = any("upgrade-insecure-requests" in policy.directives for policy in page.view(enforced_policies))
    hosts: dict[Assessment, dict[str, None]] = {}
    for script in document.scripts:
        source = attribute(script, "src").strip()
        if source and (url := document.resolve(source)) and is_web_url(url):
            assessment = _judge_script(script, url, page.url, upgrades=upgrades)
            hosts.setdefault(assessment, {})[host_of(url)] = None
    if faults := [assessment for assessment in hosts if assessment.status == "fail"]:
        worst = min(faults, key=lambda assessment: assessment.points)
        return worst.about(*hosts[worst])
    return _CHECKED if _CHECKED in hosts else _OWN


def _judge_script(script: Element, url: str, page_url: str, *, upgrades: bool) -> Assessment:
    if upgrades and not is_https(url) and is_https(page_url):
        url = url.replace("http:", "https:", 1)
    is_encrypted = upgrades or is_secure_context(url)
    if is_https(page_url) and not is_encrypted:
        return _MIXED
    has_hash = bool(_HASH.search(attribute(script, "integrity")))
    uses_cors = "crossorigin" in script.attrs or attribute(script, "type").strip().lower() == "module"
    if has_hash and not uses_cors and origin_of(url) != origin_of(page_url):
        return _UNREADABLE
    if is_same_site(url, page_url):
        return _CHECKED if has_hash else _OWN
    if is_encrypted:
        return _CHECKED if has_hash else _UNCHECKED
    return _IN_CLEAR if has_hash else _UNCHECKED_IN_CLEAR
