"""Runs a check: crawls a site or a build folder once, and has the checkers examine it."""

import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from copy import copy
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sitegauge.capture.guard import AddressPolicy
from sitegauge.capture.http.client import HttpClient
from sitegauge.checking.baseline import read_baseline
from sitegauge.checking.checker_runner import CheckerRunner
from sitegauge.checking.checkers.built_in import built_in_checkers
from sitegauge.checking.crawler.fetcher import Fetcher, Obeying
from sitegauge.checking.crawler.parallel_parsing import ParallelParser
from sitegauge.checking.crawler.parsing import PageParser
from sitegauge.checking.crawler.site_crawl import SiteCrawl
from sitegauge.checking.ignore import IGNORE_FILE, IgnoreList
from sitegauge.checking.link_status import status_line
from sitegauge.checking.options import CrawlOptions, StartingPoint, find_start
from sitegauge.checking.report import CheckReport
from sitegauge.checking.report_files import load_report
from sitegauge.checking.resource import Resource
from sitegauge.checking.result import CheckResult
from sitegauge.checking.severities import Severities
from sitegauge.checking.site import Site
from sitegauge.checking.site_texts import SiteTexts
from sitegauge.files.user_files import File, about, read_text
from sitegauge.frontier.queue import UNLIMITED
from sitegauge.model.failure import UsageError
from sitegauge.model.finding import Finding, Place
from sitegauge.model.secrets.redaction import Secrets
from sitegauge.model.settings import Settings
from sitegauge.page.urls import host_of

if TYPE_CHECKING:
    from sitegauge.checking.rules import Rules

Watcher = Callable[[Resource | None, int, int], str | None]
"""Gets the resource just answered, if any, and the numbers of URLs done and waiting. It may return a reason to stop."""


def check(
    site: File,
    depth: int = UNLIMITED,
    options: CrawlOptions | None = None,
    checkers: Iterable[object] = (),
    *,
    rules: File | Mapping[str, object] | None = None,
    previous: File | CheckReport | None = None,
    baseline: File | None = None,
    ignore: File | None = None,
    built_in: bool = True,
    watcher: Watcher | None = None,
    policy: AddressPolicy | None = None,
) -> CheckResult:
    """Checks a URL's site, or a folder. What is wrong with it is in the result; only a wrong argument raises.

    `checkers` run beside the built-in ones. `ignore` is `.spidercrab-ignore` by default, if that exists.
    The host that `site` names may be contacted even if it is not public, unless a `policy` says what may be.
    """
    options, custom = options or CrawlOptions(), list(checkers)
    options.validate()
    if depth < UNLIMITED:
        raise UsageError("The depth must be 0 or more, or -1 for no limit")
    severities = Severities(options.severities, strict=options.strict, any_rule=bool(custom))
    rule_set = _rules(rules, previous)
    keys = rule_set.keys if rule_set else frozenset()
    settings = Settings.from_environment()
    start = find_start(site, options, rule_set.skipped if rule_set else [], settings)
    start = start._replace(policy=policy or start.policy)
    ignore_list, known = _ignore_list(ignore, start), _baseline(baseline, start)
    checkers_to_run = [*(built_in_checkers(own_statuses="statusCode" not in keys) if built_in else ()), *custom]

    secrets = Secrets(start.credentials)

    with closing(SiteTexts()) as texts:
        crawled = Site(start.url, start.scope, texts, secrets)
        crawled.accepted = frozenset(options.accept)
        if rules and not isinstance(rules, Mapping):
            crawled.rules_place = Place(str(rules))
        runner = CheckerRunner([*checkers_to_run, *(rule_set.checkers if rule_set else ())], crawled)
        runner.start()
        if options.render:
            parser = _browser_parser(start, options, secrets, settings)
        else:
            needs_documents = custom or keys & {"content", "snapshot"} or start.scope.restraint
            parser = PageParser() if needs_documents else ParallelParser()
        whole_bodies = bool(custom) or "dataSize" in keys
        with closing(parser):
            stop = _crawl(crawled, start, runner, parser, depth, options, whole_bodies, watcher)
        if stop is None and not any(crawled.pages):
            crawled.complete = crawled.exhaustive = False
        findings = runner.finish([*filter(None, [stop]), *_unused_skips(rule_set, start, crawled)])

    secrets.note_public([start.url, *(host_of(url) for url in crawled.resources if secrets)])
    findings, ignored = secrets.mask(ignore_list.apply(findings, partial(_covers, crawled, options.external)))
    findings = severities.apply(findings)
    old = [finding for finding in findings if (finding.rule, finding.url) in known and finding.rule != "incomplete"]
    findings = [
        finding for finding in findings if (finding.rule, finding.url) not in known or finding.rule == "incomplete"
    ]
    if not crawled.complete and not any(finding.severity == "error" for finding in findings):
        why = secrets.mask(stop.message if stop else _why_no_page(crawled))
        findings.insert(0, Finding("incomplete", start.url, why))
    return CheckResult(crawled, findings, known=old, ignored=ignored, files=_files(findings, start))


def _crawl(
    site: Site,
    start: StartingPoint,
    runner: CheckerRunner,
    parser: PageParser,
    depth: int,
    options: CrawlOptions,
    whole_bodies: bool,
    watcher: Watcher | None,
) -> Finding | None:
    """Crawls the site, and returns a finding if the crawl ended early."""
    end = time.monotonic() + options.time_limit if options.time_limit else None
    sent = Secrets(start.credentials)  # those of the site may grow with each answer, too often to search anew

    def watch(resource: Resource | None) -> str | None:
        if end and time.monotonic() > end:
            return f"The crawl reached its time limit of {options.time_limit:g} s"
        if len(site.resources) >= options.max_urls and crawl.waiting:
            return f"The crawl reached its limit of {options.max_urls:,} URLs"
        if watcher and resource and (url := sent.mask(resource.url)) != resource.url:
            resource = copy(resource)
            resource.url = url
        return watcher(resource, len(site.resources), crawl.waiting) if watcher else None

    cache = None
    if options.cache:
        from sitegauge.checking.crawler.link_cache import LinkCache

        cache = LinkCache(options.cache, options.cache_hours, site)

    with HttpClient(start.policy, options.timeout, start.credentials, options.concurrency) as client:
        client.on_header = site.secrets.note_header
        parser.listen_to(client)
        obeying: Obeying = "on other hosts" if options.ignore_robots else "everywhere"
        crawl = SiteCrawl(
            site,
            start.scope,
            Fetcher(client, start.scope, options.concurrency, robots=obeying, folder=start.folder),
            runner,
            parser,
            depth=depth,
            external=options.external,
            whole_bodies=whole_bodies,
            folder=start.folder,
            cache=cache,
        )
        crawl.run(watch)
    if cache:
        cache.save()
    if start.folder:
        site.markdown_files = start.folder.markdown_files
    if restraint := start.scope.restraint:
        site.left_alone = {url: why for url, why in dict(restraint.left_alone).items() if url not in site.resources}
    return crawl.stop


def _browser_parser(start: StartingPoint, options: CrawlOptions, secrets: Secrets, settings: Settings) -> PageParser:
    from sitegauge.capture.browser.chromium import shared_chromium
    from sitegauge.checking.crawler.browser_parsing import BrowserParser
    from sitegauge.scanning.concurrency import default_concurrency

    windows = min(options.concurrency, 2 * default_concurrency(browser=True))  # each waits half of its time
    chromium = shared_chromium(settings.chromium)
    return BrowserParser(
        chromium, start.policy, start.credentials, options.timeout, windows, secrets, start.scope.restraint
    )


def _rules(rules: File | Mapping[str, object] | None, previous: File | CheckReport | None) -> "Rules | None":
    if rules is None and previous is None:
        return None
    from sitegauge.checking.rules import parse_rules, read_rules

    report = previous if previous is None or isinstance(previous, CheckReport) else load_report(previous)
    if rules is None or isinstance(rules, Mapping):
        return read_rules(rules or {}, report)
    with about(rules) as path:
        return read_rules(parse_rules(read_text(path)), report)


def _ignore_list(file: File | None, start: StartingPoint) -> IgnoreList:
    with about(file or IGNORE_FILE) as path:
        text = read_text(path) if file or path.exists() else ""
    return IgnoreList(text, str(path), start.url, start.scope)


def _covers(site: Site, external: bool, url: str) -> bool:
    """Whether this check would have found a fault of the URL, if it had one."""
    may_lead_away = url not in site.scope or (url in site.resources and site.resources[url].location)
    return site.exhaustive and (external or not may_lead_away) and not site.scope.excludes(url)


def _baseline(file: File | None, start: StartingPoint) -> set[tuple[str, str]]:
    if file is None:
        return set()
    with about(file) as path:
        return read_baseline(path.read_bytes(), start.url)


def _unused_skips(rules: "Rules | None", start: StartingPoint, site: Site) -> list[Finding]:
    """Warns of each pattern in `skipUrls` that matched no URL."""
    if not rules or not site.complete:
        return []
    from sitegauge.checking.rules.entries import unused_rule

    return [
        unused_rule(f"skipUrls, entry {number} ({pattern.pattern})", site)
        for number, pattern in enumerate(rules.skipped, 1)
        if pattern.pattern not in start.scope.patterns_used
    ]


def _why_no_page(site: Site) -> str:
    redirects, end, _ = site.follow(site.url)
    cause = ""
    if (last := redirects[-1].location or "" if redirects else site.url) in site.left_alone:
        cause = f": {site.shown(last)} was left alone, since {site.left_alone[last]}. --allow-action requests it"
    elif end and end.ok:
        cause = f": it is {end.content_type or 'of no known type'}, not HTML"
    elif end and end.doubt:
        cause = f": {end.doubt}"
    elif end and end.status:
        cause = f": it answers {status_line(end.status)}"
    if site.markdown_files:
        cause = ": the folder has Markdown, and only HTML is read. Build the site, and check its output"
    return f"No page could be checked{cause}"


def _files(findings: list[Finding], start: StartingPoint) -> dict[str, str]:
    """Returns the path of each page that has a finding, if a folder was checked."""
    if not start.folder:
        return {}
    pages = {place.page for finding in findings for place in finding.found_on}
    return {page: str(Path(file)) for page in pages if (file := start.folder.file_of(page))}
