"""The real pages that the sites are built on: Debian's manuals, and pages saved from WordPress and DokuWiki."""

import html
import os
import re
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import quote
from urllib.request import ProxyHandler, build_opener

from benchmarks.findings import manuals
from benchmarks.harness import DOWNLOADS
from tests.applications.dokuwiki import DokuWiki
from tests.applications.install import ROOT
from tests.applications.wordpress import WordPress

_SAVED = DOWNLOADS / "saved-pages"
_THEMES = ("twentytwentyone", "twentytwentytwo", "twentytwentythree")
_WIKI_RESOURCE = re.compile(r'(?:src|href)="(/lib/[^"]+)"')
_MANUALS = {
    "apache": "/usr/share/doc/apache2-doc/manual",
    "django": "/usr/share/doc/python-django-doc/html",
    "flask": "/usr/share/doc/python-flask-doc/html",
    "git": "/usr/share/doc/git-doc",
    "postgresql": "/usr/share/doc/postgresql-doc-15/html",
    "python": "/usr/share/doc/python3.11/html",
    "sqlite": "/usr/share/doc/sqlite3",
}


@dataclass(frozen=True)
class Original:
    """A page such as `Original("git", "git-gc.html")`, `Original("wordpress", THEME)` or `Original("dokuwiki")`."""

    source: str
    page: str = "start"

    def markup(self):
        if self.source in _MANUALS:
            return self.resource(f"/{self.page}").decode(errors="replace")
        return (_SAVED / f"{self.source}-{self.page}.html").read_text()

    def resource(self, address):
        """Returns the bytes of one of the page's own files, or None."""
        return _resource(self.source, address)


@cache
def _resource(source, address):
    path = os.path.normpath(address.partition("?")[0])
    if source in _MANUALS:
        file = manuals.installed_file(Path(_MANUALS[source] + path))
    elif source == "wordpress":
        file = ROOT / f"usr/share/wordpress{path}"
    else:
        file = _SAVED / quote(address, safe="")
    return file.read_bytes() if file and file.is_file() else None


def save_applications():
    """Runs the applications once to save their home pages, with addresses that fit any host."""
    if _SAVED.exists():
        return
    draft, fetch = Path(tempfile.mkdtemp(dir=DOWNLOADS)), build_opener(ProxyHandler({})).open

    def save_home_page(application, name):
        origin = application.url("")
        markup = fetch(application.url()).read().decode().replace(origin, "").replace(origin.replace("/", r"\/"), "")
        (draft / f"{name}.html").write_text(markup)
        return markup

    with WordPress() as blog:
        for theme in _THEMES:
            blog.run(f"switch_theme('{theme}');")
            save_home_page(blog, f"wordpress-{theme}")
    with DokuWiki() as wiki:
        wiki.save_page("start", (wiki.files / "data/pages/wiki/dokuwiki.txt").read_text())
        for address in map(html.unescape, _WIKI_RESOURCE.findall(save_home_page(wiki, "dokuwiki-start"))):
            (draft / quote(address, safe="")).write_bytes(fetch(wiki.url(address)).read())
    draft.rename(_SAVED)
