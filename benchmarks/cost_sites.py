"""A real page in three moods, for the benchmark `cost`: it stays the same, differs a little, or differs every day."""

import random
import secrets
import time
from contextlib import contextmanager
from dataclasses import dataclass
from email.utils import formatdate

from benchmarks.harness import debian_package
from tests.sites.server import Reply, Site

PAGE = "/tutorial/index.html"
_SCRIPTS_OF_OTHER_PACKAGES = ("jquery", "underscore")
_TOPICS = ("harbour", "election", "orchard", "railway", "museum", "drought", "festival", "library", "glacier", "market")


@dataclass
class Mood:
    label: str
    has_nonce: bool = False
    """Whether each load has another token in its headers and its markup."""
    picture_every: int = 0
    change_every: int = 0
    """The days between two pictures, and between two edits of the text. With 0 there are none."""


UNCHANGED = Mood("Still")
USUAL = Mood("Usual", True, picture_every=3, change_every=7)
RESTLESS = Mood("Restless", True, picture_every=1, change_every=1)


@dataclass
class ServedPage:
    mood: Mood
    markup: str
    site: Site
    day: int = 0

    @property
    def url(self):
        return self.site.url(PAGE)

    @property
    def loads(self):
        return self.site.paths.count(PAGE)

    def answer(self, _):
        nonce = secrets.token_hex(16) if self.mood.has_nonce else "fixed"
        news = " ".join(self._chance(self.mood.change_every).choices(_TOPICS, k=12))
        added = f'<img src="/banner.svg" alt=""><p>Today: {news}.</p><script nonce="{nonce}">window.ready = 1</script>'
        headers = {"Date": formatdate(time.time(), usegmt=True), "X-Request-Id": nonce}
        return Reply(self.markup.replace("</h1>", f"</h1>{added}", 1), headers=headers)

    def banner(self, _):
        chance = self._chance(self.mood.picture_every)
        tiles = "".join(
            f'<rect x="{x}" width="60" height="160" fill="#{chance.randrange(1 << 24):06x}"/>'
            for x in range(0, 600, 60)
        )
        return f'<svg xmlns="http://www.w3.org/2000/svg" width="600" height="160">{tiles}</svg>'

    def _chance(self, every):
        return random.Random(self.day // every if every else 0)


@contextmanager
def served(mood, latency=0):
    """Each site gets sheets and scripts of its own, so that nothing measured on another can be used again."""
    folder = debian_package("python3.11-doc") / "usr/share/doc/python3.11/html"
    files = {path.name: path for path in (folder / "_static").iterdir() if path.suffix in (".css", ".js")}
    for name in _SCRIPTS_OF_OTHER_PACKAGES:
        files[f"{name}.js"] = debian_package(f"libjs-{name}") / f"usr/share/javascript/{name}/{name}.min.js"
    mark = f"\n/* {secrets.token_hex(4)} */".encode()
    routes = {f"/_static/{name}": path.read_bytes() + mark for name, path in files.items()}
    with Site(routes, folder=folder, latency=latency) as site:
        page = ServedPage(mood, (folder / PAGE.lstrip("/")).read_text(), site)
        routes |= {PAGE: page.answer, "/banner.svg": page.banner}
        yield page
