"""Calls the hooks of a list of checkers, and gathers what they give."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sitegauge.checking.checker import Checker, Item
from sitegauge.checking.site import Site
from sitegauge.model.failure import UsageError
from sitegauge.model.finding import Finding, Place

_HOOKS = ("start", "should_stop", "analyse", "check", "columns", "finish")

Hook = Callable[..., Any]


class _Hooks:
    """One checker, with the hooks that it defines and the analyses that it has made."""

    def __init__(self, checker: object) -> None:
        if isinstance(checker, type):
            raise UsageError(f"A checker is an object: pass {checker.__name__}(), not {checker.__name__}")
        self.rule: str = getattr(checker, "rule", type(checker).__name__)
        self.hooks: dict[str, Hook] = {
            name: getattr(checker, name)
            for name in _HOOKS
            if hasattr(checker, name) and getattr(type(checker), name, None) is not getattr(Checker, name)
        }
        if not self.hooks or (hasattr(checker, "analyze") and "analyse" not in self.hooks):
            raise UsageError(f"The hooks of a checker are {', '.join(_HOOKS)}. {self.rule} lacks or misspells them")
        self.analyses: dict[str, Any] = {}

    def findings(self, given: Iterable[Finding | str] | Finding | str | None, url: str) -> list[Finding]:
        """Turns what a hook returned into findings. A plain text becomes an error about `url`."""
        listed = [given] if isinstance(given, str | Finding) else given or ()
        return [Finding(self.rule, url, found) if isinstance(found, str) else found for found in listed]


class CheckerRunner:
    """Passes each step of a check to the checkers that have a hook for it."""

    def __init__(self, checkers: Sequence[object], site: Site) -> None:
        self._members = [_Hooks(checker) for checker in checkers]
        self._readers = [member for member in self._members if member.hooks.keys() & {"analyse", "check", "columns"}]
        self._stoppers = self._with("should_stop")
        self._site = site
        self._findings: dict[str, list[Finding]] = {}

    def start(self) -> None:
        for _, hook in self._with("start"):
            hook(self._site)

    def should_stop(self, url: str) -> Finding | None:
        for member, hook in self._stoppers:
            if reason := hook(url):
                return member.findings(f"{member.rule} stopped the crawl" if reason is True else reason, url)[0]
        return None

    def examine(self, item: Item) -> None:
        url, findings = item.url, []
        for member in self._readers:
            hooks, analysis = member.hooks, item
            if "analyse" in hooks:
                if (analysis := hooks["analyse"](item)) is None:
                    continue
                member.analyses[url] = analysis
            if "check" in hooks and (given := hooks["check"](analysis)):
                findings += member.findings(given, url)
            if "columns" in hooks and (cells := hooks["columns"](analysis)):
                self._site.report_cells.setdefault(url, {}).update(cells)
        if findings or url in self._findings:  # a URL in a cookie's redirect loop answers twice
            self._findings[url] = findings

    def finish(self, others: Iterable[Finding]) -> list[Finding]:
        """Returns one finding for each rule and URL, each with its places, errors first."""
        findings = [*others, *(finding for found in self._findings.values() for finding in found)]
        for member, hook in self._with("finish"):
            findings += member.findings(hook(member.analyses, self._site), self._site.url)
        return _merged([*_placed(findings, self._site), *_left_alone(self._site)])

    def _with(self, name: str) -> list[tuple[_Hooks, Hook]]:
        return [(member, member.hooks[name]) for member in self._members if name in member.hooks]


def _left_alone(site: Site) -> list[Finding]:
    """Warns of each link that may act, whichever checkers run. Its URL is masked once its places are found."""
    findings = [
        Finding("left-alone", url, f"It was not requested, since {reason}", "warning")
        for url, reason in site.left_alone.items()
    ]
    return [finding._replace(url=site.shown(finding.url)) for finding in _placed(findings, site)] if findings else []


def _placed(findings: list[Finding], site: Site) -> list[Finding]:
    """Gives each finding that has no places the places that refer to its URL."""
    urls = {finding.url for finding in findings if not finding.found_on}
    leads_to = {target: [url] for url in urls if "#" not in url for target in site.spellings(url)}
    for url in urls:
        if "#" in url:
            leads_to.setdefault(url, []).append(url)
    # What only a redirect leads to is found where the redirect is.
    unlinked = {url for url in urls if url not in site.fragments}
    for resource in site.resources.values():
        if resource.location and resource.url in site.fragments:
            for url in {hop.location or "" for hop in site.follow(resource.url).redirects} & unlinked:
                for target in site.spellings(resource.url):
                    leads_to.setdefault(target, []).append(url)
    places: dict[str, list[Place]] = {url: [] for url in urls}
    for target, _, place in site.referrers(leads_to):
        for url in leads_to[target]:
            places[url].append(place)
    return [finding._replace(found_on=finding.found_on or tuple(places[finding.url])) for finding in findings]


def _merged(findings: list[Finding]) -> list[Finding]:
    """Joins the findings that share a severity, a rule and a URL."""
    groups: dict[tuple[str, ...], list[Finding]] = {}
    for finding in findings:
        apart = finding.message if finding.rule == "unused-rule" else ""  # those are about no URL in particular
        groups.setdefault((finding.severity, finding.rule, finding.url, apart), []).append(finding)
    return [
        group[0]._replace(
            message="; ".join(dict.fromkeys(finding.message for finding in group)),
            found_on=tuple(sorted({place for finding in group for place in finding.found_on}, key=_order)),
        )
        for _, group in sorted(groups.items())
    ]


def _order(place: Place) -> tuple[str, int]:
    return place.page, place.line or 0
