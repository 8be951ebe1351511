"""Downloads an application's packages into its folder. Nothing of the application is run here."""

import shutil
import subprocess
import sys

from benchmarks.applications.application import FOLDER
from tests.applications import install as debian

# Packages that the pinned ones depend on are taken as they were on this day.
_AS_OF = "2027-01-04"
# Debian's own Python, so that the version in a Server header does not depend on who runs the benchmark.
_PYTHON = "/usr/bin/python3"


def install(application):
    """Does nothing if the same packages are there already."""
    if application.fixture:
        debian.install()
    folder = application.folder
    lists = (application.debian, application.debian_programs, application.pypi, application.npm, application.conda)
    stamp, wanted = folder / "installed", repr([list(packages) for packages in lists])
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing {application.name}", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    if application.debian or application.debian_programs:
        debian.unpack(application.debian_programs, application.debian, folder / "root", FOLDER / "apt")
    if application.pypi:
        _run("uv", "venv", "--quiet", "--no-project", "--python", _PYTHON, folder / "venv")
        options = ["--quiet", "--no-config", "--compile-bytecode", "--exclude-newer", _AS_OF]
        _run("uv", "pip", "install", *options, "--python", folder / "venv", *application.pypi)
    if application.npm:
        options = ["--ignore-scripts", "--no-audit", "--no-fund", "--legacy-peer-deps", "--loglevel=error"]
        _run("npm", "install", "--prefix", folder, "--before", _AS_OF, *options, *application.npm)
    if application.conda:
        options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
        _run("micromamba", "create", *options, "--prefix", folder / "conda", *application.conda)
    stamp.write_text(wanted)


def _run(*command):
    subprocess.run(command, check=True, stdout=sys.stderr)
