"""Unpacks real applications from Debian 12's packages into `.applications`. It needs no root and starts no daemon."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).parents[2] / ".applications"
ROOT = FOLDER / "root"
"""Stands for `/` in the packages' paths."""

# These come with whichever of their shared libraries the machine lacks.
PROGRAMS = [*(f"php8.2-{part}" for part in "cli common opcache mysql gd xml mbstring".split()), "mariadb-server-core"]
PROGRAMS += ["mariadb-client-core"]
# These are unpacked alone, since their dependencies would bring in a web server.
FILES = """
    mariadb-server wordpress wordpress-theme-twentytwentyone wordpress-theme-twentytwentytwo
    wordpress-theme-twentytwentythree php-getid3 libjs-underscore libjs-cropper libjs-prototype libjs-scriptaculous
    dokuwiki php-geshi php-phpseclib php-random-compat libphp-simplepie libjs-jquery libjs-jquery-ui libjs-jquery-cookie
""".split()


def install():
    """Does nothing if the same packages are there already."""
    stamp, wanted = FOLDER / "installed", " ".join(PROGRAMS + FILES)
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Setting up {FOLDER.name}", file=sys.stderr)
    shutil.rmtree(FOLDER, ignore_errors=True)
    unpack(PROGRAMS, FILES, ROOT, FOLDER / "apt")
    shutil.rmtree(FOLDER / "apt")
    stamp.write_text(wanted)


def unpack(programs, files, root, lists):
    """Unpacks packages into `root`. The folder `lists` keeps apt's lists of packages, apart from the machine's."""
    (lists / "partial").mkdir(parents=True, exist_ok=True)
    root.mkdir()
    with tempfile.TemporaryDirectory() as downloads:

        def apt(*words):
            own_lists = ["-o", f"Dir::State::Lists={lists}", "-o", f"Dir::Cache={downloads}"]
            return subprocess.check_output(["apt-get", "-q", *own_lists, *words], cwd=downloads, text=True)

        apt("update")
        planned = apt("install", "--simulate", "--no-install-recommends", *programs)
        apt("download", *programs, *files, *re.findall(r"^Inst (lib\S+) \(", planned, re.M))
        for package in sorted(Path(downloads).glob("*.deb")):  # dokuwiki has a link where php-phpseclib has a folder
            archive = subprocess.check_output(["dpkg-deb", "--fsys-tarfile", package])
            subprocess.run(["tar", "--extract", "--no-same-owner", "--directory", root], input=archive, check=True)


if __name__ == "__main__":
    install()
