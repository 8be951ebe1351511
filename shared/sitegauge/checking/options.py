"""Defines the options of a check, and works out where it starts."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sitegauge.capture.guard import AddressPolicy
from sitegauge.checking.crawler.folder import Folder
from sitegauge.checking.extraction.anchors import names_a_view
from sitegauge.files.user_files import File
from sitegauge.frontier.scope import Scope, allowed_patterns
from sitegauge.model.failure import Failure, UsageError
from sitegauge.model.finding import FOLDER_URL
from sitegauge.model.secrets.credentials import ANONYMOUS, Credentials, require_sendable
from sitegauge.model.settings import Settings
from sitegauge.model.target import Target
from sitegauge.page.urls import without_fragment
from sitegauge.scanning.sign_in import SignIn

MAX_CONCURRENCY = 256


class CrawlOptions(NamedTuple):
    """How a check crawls the site."""

    external: bool = True
    """Check the links to other sites."""
    concurrency: int = 16
    """Requests at once to the site itself."""
    timeout: float = 30
    """Seconds for each request."""
    time_limit: float | None = None
    """Seconds for the whole crawl."""
    max_urls: int = 1_000_000
    ignore_robots: bool = False
    """Ignore the site's own robots.txt. Other hosts' robots.txt is always obeyed."""
    mapped: Mapping[str, str | None] = {}
    """Production URLs, each with the URL to check in its place. None stands for the site that is checked."""
    base_url: str | None = None
    """Where a folder is published."""
    clean_urls: bool = False
    """In a folder, `/about` is `about.html`."""
    sign_in: SignIn | None = None
    render: bool = False
    """Read each page after its scripts have run."""
    allow_actions: Sequence[str] = ()
    """Patterns of URLs that a signed-in check requests even though they look as if they act on the site."""
    severities: Mapping[str, str] = {}
    """`error`, `warning` or `off`, by rule."""
    strict: bool = False
    """A URL that could not be verified is an error."""
    accept: Collection[int] = ()
    """Statuses with which a link counts as working."""
    exclude: Sequence[str] = ()
    """Patterns of URLs that are neither requested nor reported. `*` stands for any text."""
    headers: Mapping[str, str] = {}
    """Request headers for the site's own origin alone."""
    cache: File | None = None
    """A file in which the working links to other sites are remembered between runs."""
    cache_hours: float = 24
    """How long such a link is not requested again."""

    def __repr__(self) -> str:
        """Leaves out the values of the headers, since a failed test prints its arguments."""
        shown = self._asdict() | {"headers": dict.fromkeys(self.headers, "...")}
        return f"CrawlOptions({', '.join(f'{name}={value!r}' for name, value in shown.items())})"

    def validate(self) -> None:
        if not 1 <= self.concurrency <= MAX_CONCURRENCY:
            raise UsageError(f"The concurrency must be from 1 to {MAX_CONCURRENCY}")
        if not 0 < self.timeout <= 3600:
            raise UsageError("The timeout must be more than 0 and at most 3600 seconds")
        if self.max_urls < 1 or not (self.time_limit is None or self.time_limit > 0):
            raise UsageError("A limit on URLs or on time must be more than 0")
        if not all(isinstance(status, int) and 100 <= status <= 999 for status in self.accept):
            raise UsageError("An accepted status must be a number from 100 to 999")
        if not self.cache_hours > 0:
            raise UsageError("The hours for which the cache holds must be more than 0")
        require_sendable(self.headers)


class StartingPoint(NamedTuple):
    """The first URL of a check, with what may be contacted from there and with which credentials."""

    url: str
    scope: Scope
    policy: AddressPolicy
    credentials: Credentials = ANONYMOUS
    folder: Folder | None = None


def find_start(
    site: File, options: CrawlOptions, skipped: Sequence[re.Pattern[str]], settings: Settings
) -> StartingPoint:
    """Resolves a URL or a folder. The hosts that the user named may be contacted even if they are private."""
    policy = AddressPolicy.allowing(settings.allow)
    folder = _folder(site, options)
    if folder and options.render:
        raise UsageError(
            "--render needs a URL. Serve the folder, for example with `python -m http.server -b 127.0.0.1`"
        )
    target = _target(folder.url if folder else str(site))
    root = folder.url if folder else f"{target.origin}/"
    mapped = {_root(published): _root(checked) if checked else root for published, checked in options.mapped.items()}
    for named in [*filter(None, options.mapped.values()), *([] if folder else [root])]:
        policy = policy.with_host(_target(named).host)
    credentials = (options.sign_in or SignIn()).credentials_for(target, settings)
    if options.headers and not folder:  # A folder gets no request, and its --base-url may not have been typed.
        origins = {target.origin, target.origin.replace("http:", "https:", 1)}
        credentials = replace(credentials, headers=dict.fromkeys(origins, options.headers))
    scope = Scope([root], skipped=skipped, mapped=mapped)
    allowed = allowed_patterns(options.allow_actions, "--allow-action")
    url = target.url if options.render and names_a_view(target.url) else without_fragment(target.url)
    if credentials:
        scope.restrain(allowed, [url])
    if not folder:
        scope.add_host_of(root)
    scope.excluded = list(map(scope.glob, [options.exclude] if isinstance(options.exclude, str) else options.exclude))
    if not folder and scope.excludes(url):
        raise UsageError("--exclude matches the start URL, so nothing would be checked")
    return StartingPoint(url, scope, policy, credentials, folder)


def _folder(site: File, options: CrawlOptions) -> Folder | None:
    """Returns the folder that the user named, or None if it is a URL."""
    text = str(site)
    if text and "://" not in text and len(text) < 4096:
        path = Path(site)
        if path.is_dir():
            return Folder(path, _root(options.base_url or FOLDER_URL), clean_urls=options.clean_urls)
        if path.is_file():
            raise UsageError(f"{text} is a file. Give its folder, or a URL")
        first = text.partition("/")[0]
        if path.drive or "\\" in first:
            raise UsageError(f"There is no folder {text}")
        if not isinstance(site, str) or text.startswith((".", "/", "~")) or not re.search(r"[.:]|^localhost$", first):
            raise UsageError(f"There is no folder {text}. If it is a host's name, write http://{text.lstrip('./~')}")
    if options.base_url or options.clean_urls:
        raise UsageError("--base-url and --clean-urls are for a folder. For a preview of a site, use --map")
    return None


def _root(text: str) -> str:
    return without_fragment(_target(text).url).partition("?")[0].removesuffix("/") + "/"


def _target(text: str) -> Target:
    try:
        return Target.entered(text)
    except Failure as invalid:
        raise UsageError(invalid.message) from None
