"""What a site and a real change are, and how the sites are served day by day."""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from benchmarks.changes.originals import Original
from benchmarks.changes.page import THIRD_PARTIES, Page
from tests.sites.server import Reply, redirect

DAYS = 30
SITES = []
_GENERATED_TYPES = {
    "/lib/exe/css.php": "text/css",
    "/lib/exe/js.php": "text/javascript",
    "/lib/exe/jquery.php": "text/javascript",
}


@dataclass(frozen=True)
class Real:
    """A real change, and what a line must say to tell it. Patterns see its metric, subject, summary and values."""

    name: str
    day: int
    stage: Callable | None
    """Edits each load from that day on. None if another change of the site stages this one too."""
    says: str
    """Empty for a change so small that it may be left untold."""
    kilobytes: float = 0
    """The step in weight that the line must give, negative for a fall."""
    also: str = ""
    """Other lines of that day that are true, and so neither needed nor false."""
    until: int = DAYS + 1
    """The day on which it is no longer staged."""
    among_first: int = 0
    """The line must be among this many first lines of the site's day."""
    is_finding: bool = False
    """If so, `says` is the rule of a finding that must open on `day` and close on `until`."""


@dataclass(frozen=True)
class Growth:
    """From the second day on, the page gains this share of its weight each day."""

    kilobytes: float
    """The weight on the first day."""
    rate: float
    stage: Callable
    """Takes the page, and the weight in kB that it is to have."""

    def weight_on(self, day):
        return self.kilobytes * (1 + self.rate) ** (day - 1)


@dataclass(frozen=True)
class StagedSite:
    name: str
    original: Original
    setup: tuple = ()
    """What the site has on all days, beside the original."""
    noise: tuple = ()
    changes: tuple = ()
    growth: Growth | None = None
    browser: bool = False
    is_kept_aside: bool = False

    @property
    def host(self):
        return f"{self.name}.test"

    @property
    def url(self):
        return f"https://{self.host}/"

    def load(self, day, date, turn, seed):
        page = Page(self.host, self.original.markup(), day, date, turn, seed)
        for edit in (*self.setup, *self.noise):
            edit(page)
        for change in self.changes:
            if change.stage and change.day <= day < change.until:
                before = page.markup, dict(page.headers), dict(page.files)
                change.stage(page)
                assert before != (page.markup, page.headers, page.files), f"{change.name} changes nothing"
        if self.growth:
            self.growth.stage(page, self.growth.weight_on(day))
        return page


def to_https(request):
    return redirect(f"https://{request.headers['host']}{request.path}", 301)


class Stage:
    """Serves the sites as they are on `day`, and counts the requests for their documents."""

    def __init__(self, front, sites, first_date, seed):
        self._first_date, self._seed = first_date, seed
        self._sites = {site.host: site for site in sites}
        self._files, self._turns, self._lock = {}, Counter(), threading.Lock()
        self.day, self.visitor = 1, ""
        self.documents = Counter()
        """By visitor, host and day."""
        for host in (*self._sites, *THIRD_PARTIES):
            front.serve(host, self._answer)

    def date(self):
        return self._first_date + timedelta(days=self.day - 1)

    def _answer(self, request):
        host = request.headers["host"]
        site = self._sites.get(host)
        if site and request.path == "/":
            return self._document(site)
        if reply := self._files.get(f"https://{host}{request.path}"):
            return reply
        if body := site and site.original.resource(request.path):
            return Reply(body, type=_GENERATED_TYPES.get(request.path.partition("?")[0]))
        return None

    def _document(self, site):
        with self._lock:
            page = site.load(self.day, self.date(), self._turns[self.visitor, site.host], self._seed)
            self._turns[self.visitor, site.host] += 1
            self.documents[self.visitor, site.host, self.day] += 1
            self._files = {
                url: reply for url, reply in self._files.items() if not url.startswith(site.url)
            } | page.files
        return Reply(page.markup, headers=page.headers, type="text/html; charset=utf-8")
