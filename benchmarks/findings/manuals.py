"""200 real pages from Debian's manuals, with as many as possible that are about errors and maintenance."""

import os
import random
import re
from pathlib import Path

from benchmarks.harness import DOWNLOADS, debian_package
from tests.sites.server import Site

# Each manual's folder, and how many of its pages are taken.
_MANUALS = {
    "apache2-doc": ("usr/share/doc/apache2-doc/manual", 40),
    "python3.11-doc": ("usr/share/doc/python3.11/html", 35),
    "postgresql-doc-15": ("usr/share/doc/postgresql-doc-15/html", 45),
    "python-django-doc": ("usr/share/doc/python-django-doc/html", 25),
    "python-flask-doc": ("usr/share/doc/python-flask-doc/html", 15),
    "phpmyadmin": ("usr/share/doc/phpmyadmin/html", 10),
    "git-doc": ("usr/share/doc/git-doc", 15),
    "sqlite3-doc": ("usr/share/doc/sqlite3", 15),
}
# The manuals have symbolic links to the scripts in these packages.
_LINKED = ("libjs-sphinxdoc", "libjs-jquery", "libjs-underscore")
_ABOUT_TROUBLE = re.compile(
    "err|exception|traceback|maint|debug|fault|warning|trouble|corrupt|recover|rescode|faq|autoindex|vacuum|logg|cgitb"
)
_REFRESH = re.compile(rb"http-equiv=.?refresh", re.I)


def install():
    for package in (*_MANUALS, *_LINKED):
        debian_package(package)


def installed_file(path):
    """Returns the file that would be at `path` if all the packages were installed, following their symbolic links."""
    for package in (*_MANUALS, *_LINKED):
        root = DOWNLOADS / "debian" / package
        for part in (*reversed(path.parents), path):
            unpacked = root / part.relative_to("/")
            if unpacked.is_symlink():
                return installed_file(
                    Path(os.path.normpath(part.parent / unpacked.readlink() / path.relative_to(part)))
                )
        if unpacked.is_file():
            return unpacked
    return None


def serve(front):
    """Serves each manual under a host name of its own, and returns the URLs of the chosen pages."""
    urls = []
    for package, (folder, count) in _MANUALS.items():
        host = f"{package.replace('.', '-')}.test"
        front.serve(host, Site({"*": _reader(Path("/", folder))}).reply_to)
        urls += [f"https://{host}/{path}" for path in _choose(debian_package(package) / folder, count)]
    return urls


def _reader(folder):
    def read(request):
        file = installed_file(Path(os.path.normpath(f"{folder}/{request.path.partition('?')[0]}")))
        return file and file.read_bytes()

    return read


def _choose(folder, count):
    """Takes pages whose paths speak of trouble first, then others at random, and none that only forwards."""
    files = sorted(file for file in folder.rglob("*.html") if not file.is_symlink())
    paths = [str(file.relative_to(folder)) for file in files if not _REFRESH.search(file.read_bytes())]
    random.Random(0).shuffle(paths)
    assert len(paths) >= count, f"{folder} has too few pages"
    return sorted(paths, key=lambda path: not _ABOUT_TROUBLE.search(path))[:count]
