"""Puts findings and figures into words for a reader who is no engineer, and keeps secrets out of them."""

import re
from typing import NamedTuple

from sitegauge.model.finding import Finding
from sitegauge.model.secrets.redaction import mask_parameters


class Wording(NamedTuple):
    headline: str
    effect: str = ""
    """What it means to the site's owner."""


_DEAD_END = "Visitors who follow such a link do not get what they came for."
_LESS_FOUND = "Search engines may list the site less well."

_BY_RULE = {
    "down": Wording("The site could not be opened", "The check got an error in place of the page."),
    "error-page": Wording("Another page stood in for the site", "It showed an error or a placeholder."),
    "redirects-away": Wording("The address led somewhere else", "It went to another site, or to a log-in form."),
    "leaked-error": Wording("A technical error message in the page", "It can give away how the site is built."),
    "not-indexable": Wording("Search engines were told to stay away", "The page can drop out of search results."),
    "certificate": Wording("The security certificate needs attention", "Without a valid one, browsers warn visitors."),
    "failed-resource": Wording("A part of the page did not load", "The page may look or work wrongly without it."),
    "script-error": Wording("An error in the page's code", "A menu, a form or the like may not work."),
    "new-script-host": Wording("Code from a new outside source", "This is harmless if it was added on purpose."),
    "hidden-links": Wording("Hidden links to another site", "This can be a sign that the site was broken into."),
    "tag-gone": Wording("A service went missing from the page", "Statistics, consent or payments may be affected."),
    "budget": Wording("A target set for the site was not met"),
    "missing-text": Wording("Expected wording is missing from the page"),
    "overflow": Wording("The page is wider than the screen", "Visitors have to scroll sideways."),
    "vulnerable-version": Wording("Software with a known security flaw", "A newer version usually removes it."),
    "end-of-life": Wording("Software that its makers no longer support", "New flaws in it may never be fixed."),
    "http-error": Wording("Broken links", _DEAD_END),
    "unable-to-retrieve": Wording("Links to addresses that do not answer", _DEAD_END),
    "soft-404": Wording("Links to pages that seem to be gone", _DEAD_END),
    "invalid-url": Wording("Links with a mistyped address", _DEAD_END),
    "missing-fragment": Wording("Links to a section that is not there", "They open the top of the page instead."),
    "wrong-content-type": Wording("Files of the wrong kind", "Browsers may refuse to use them."),
    "redirect-chain": Wording("Links that take a detour", "They open a little more slowly."),
    "missing-title": Wording("Pages without a title", _LESS_FOUND),
    "duplicate-title": Wording("Pages that share a title", _LESS_FOUND),
    "bad-canonical": Wording("Pages that give search engines a wrong address", _LESS_FOUND),
    "hreflang-no-return": Wording("Translations that do not point to each other", _LESS_FOUND),
    "sitemap-orphan": Wording("Pages that no link leads to", "Visitors cannot find them from the site."),
    "invalid-sitemap": Wording("A fault in the list of pages for search engines", _LESS_FOUND),
    "invalid-robots-txt": Wording("A fault in the instructions for search engines", _LESS_FOUND),
    "unverified": Wording("Links that could not be checked", "They may well work for visitors."),
    "not-all-listed": Wording("The link check found more faults than it lists", "The true numbers are higher."),
    "incomplete": Wording("The link check did not reach the whole site", "The other pages may have faults too."),
}
_NO_STYLES = Wording("A design file did not load", "The page may show without its layout, colours or fonts.")
_NO_IMAGE = Wording("A picture or a font did not load", "The page shows a gap or another typeface.")

FIGURES = {
    "lcp": Wording("Time to appear", "Until the main content shows. Lower is better."),
    "first_byte": Wording("Server response", "Until the server starts to answer. Lower is better."),
    "weight": Wording("Page size", "What a first visit downloads. Lower is better."),
    "security": Wording("Security settings", "Scores the browser protections in use. 100 earns the top grade."),
    "performance": Wording("Speed score", "Lighthouse's score, out of 100. Higher is better."),
}
"""The key numbers that a report draws, by name."""

_WORD = re.compile(r"\S+")
_PASSWORD = re.compile(r"(?<=://)[^/]*@")
_AFTER_THE_PATH = re.compile(r"(?<=[\w/])[?#;](?=.*\w)")


def wording_of(finding: Finding) -> Wording:
    if finding.rule == "failed-resource" and (finding.distorts or finding.severity == "warning"):
        return _NO_STYLES if finding.distorts else _NO_IMAGE
    return _BY_RULE.get(finding.rule) or Wording(finding.rule.replace("-", " ").capitalize())


def address_of(site: str) -> str:
    """Returns a site's key as a client would write it."""
    return without_secrets(site.removeprefix("http://"))


def without_secrets(text: str) -> str:
    """Cuts every address at the end of its path. A report is passed around, and any parameter may be a key."""
    return mask_parameters(_WORD.sub(lambda word: _cut_address(word[0]), text))


def _cut_address(word: str) -> str:
    word = _PASSWORD.sub("", word)
    end = _AFTER_THE_PATH.search(word)
    return f"{word[: end.start()]}{end[0]}…" if end and not {"/", "."}.isdisjoint(word[: end.start()]) else word
