"""A real Wagtail, from `wagtail start`, with a home page in place of its welcome page: `with Wagtail() as site`."""

import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.harness import DOWNLOADS
from tests.applications.php import daemon

_FOLDER = DOWNLOADS / "wagtail"
_REQUIREMENTS = DOWNLOADS.with_name("requirements") / "wagtail.txt"
_PYTHON = ["env", f"PYTHONPATH={_FOLDER / 'packages'}", sys.executable, "-S"]

# Templates are read anew for each request, so that an edit needs no restart.
_SETTINGS = """DEBUG = False
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
from .base import DATABASES, MIDDLEWARE, STORAGES, TEMPLATES
STORAGES["staticfiles"]["BACKEND"] = "django.contrib.staticfiles.storage.StaticFilesStorage"
TEMPLATES[0]["APP_DIRS"] = False
TEMPLATES[0]["OPTIONS"]["loaders"] = [
    "django.template.loaders.filesystem.Loader", "django.template.loaders.app_directories.Loader"
]
"""


def install():
    """Installs the packages, and makes a project with its database, unless they are there already."""
    stamp = _FOLDER / "installed"
    if not stamp.exists() or stamp.read_text() != _REQUIREMENTS.read_text():
        shutil.rmtree(_FOLDER, ignore_errors=True)
        options = ["--quiet", "--require-hashes", "--target", _FOLDER / "packages", "-r", _REQUIREMENTS]
        subprocess.run([sys.executable, "-m", "pip", "install", *options], check=True, stdout=sys.stderr)
        shutil.copy(_REQUIREMENTS, stamp)
    project = _FOLDER / "project"
    if not project.exists():
        draft = Path(tempfile.mkdtemp(dir=_FOLDER))
        subprocess.run([*_PYTHON, "-m", "wagtail.bin.wagtail", "start", "mysite", draft], check=True, stdout=sys.stderr)
        subprocess.run([*_PYTHON, "manage.py", "migrate", "-v0"], cwd=draft, check=True)
        draft.rename(project)


class Wagtail:
    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory()
        self.files = Path(self._folder.name) / "site"
        shutil.copytree(_FOLDER / "project", self.files)
        (self.files / "mysite/settings/local.py").write_text(_SETTINGS)
        shutil.copytree(Path(__file__).with_name("bakery"), self.files, dirs_exist_ok=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._server = ExitStack()
        self.restart()
        return self

    def __exit__(self, *_):
        self.stop()
        self._folder.cleanup()

    def stop(self):
        self._server.close()

    def restart(self):
        self.stop()
        serve = [*_PYTHON, self.files / "manage.py", "runserver", "--noreload", "--insecure", "--skip-checks"]
        address = ("127.0.0.1", self.port)
        self._server.enter_context(daemon([*serve, f"127.0.0.1:{self.port}"], address, self.files / "server.log"))
