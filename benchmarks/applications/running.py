"""Builds and serves an installed application, in the network that has only loopback."""

import os
import pkgutil
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.findings import network
from tests.applications.php import daemon
from tests.sites.server import Site

PORT = 8000
_START_SECONDS = 120

# Debian's packages are laid over the system's folders, so that they run as if installed. Only the application sees
# these mounts, and what it writes to them is thrown away.
_MOUNTS = """
lay() {
    layer=$(mktemp -d -p "$SCRATCH"); mkdir "$layer/upper" "$layer/work"
    mount -t overlay overlay -o "lowerdir=$1,upperdir=$layer/upper,workdir=$layer/work" "$2"
}
if [ -d "$PACKAGES/root/lib" ]; then export LD_LIBRARY_PATH=$(echo "$PACKAGES"/root/lib/*-linux-gnu); fi
for part in usr etc var; do
    if [ -d "$PACKAGES/root/$part" ]; then lay "$PACKAGES/root/$part:/$part" "/$part"; fi
done
"""


def _shell(application, script, scratch):
    programs = [application.folder / part for part in ("venv/bin", "node_modules/.bin", "conda/bin")]
    variables = {
        "PATH": ":".join(map(str, [*programs, "/usr/sbin", "/usr/bin", os.environ["PATH"]])),
        "PACKAGES": application.folder,
        "SITE": application.folder / "site",
        "SCRATCH": scratch,
        "HOME": scratch,
        "PORT": PORT,
        "LANG": "C.UTF-8",
        "PHP_CLI_SERVER_WORKERS": 4,
    }
    environment = ["env", "-i", *(f"{name}={value}" for name, value in variables.items())]
    return [*environment, "unshare", "--mount", "--pid", "--fork", "--kill-child", "bash", "-ec", _MOUNTS + script]


def _build(application):
    """Writes the application's files into its site folder and runs its build there, unless that has been done."""
    site, stamp = application.folder / "site", application.folder / "built"
    wanted = repr((application.files, application.build))
    if stamp.exists() and stamp.read_text() == wanted:
        return
    stamp.unlink(missing_ok=True)
    shutil.rmtree(site, ignore_errors=True)
    site.mkdir()
    for name, text in application.files.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(text)
    with tempfile.TemporaryDirectory() as scratch:
        command = _shell(application, application.build, scratch)
        if subprocess.run(command, cwd=site, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
            raise RuntimeError("its build failed")
    stamp.write_text(wanted)


def _wait_for_page(url, log):
    give_up = time.monotonic() + _START_SECONDS
    while True:
        try:
            return urllib.request.build_opener(urllib.request.HTTPCookieProcessor()).open(url, timeout=60).close()
        except OSError as error:
            if time.monotonic() > give_up or getattr(error, "code", 503) != 503:
                raise RuntimeError(f"{url} gave {error}: {log.read_text()[-3000:]}") from None
            time.sleep(0.2)


@contextmanager
def running(application):
    """Yields the address of the application's page. Each run starts from the site as it was built."""
    assert network.is_isolated()
    _build(application)
    with ExitStack() as exits:
        if application.fixture:
            yield exits.enter_context(pkgutil.resolve_name(application.fixture)()).url(application.path)
        elif application.static:
            yield exits.enter_context(Site(folder=application.folder / "site" / application.static)).url(
                application.path
            )
        else:
            scratch = Path(exits.enter_context(tempfile.TemporaryDirectory()))
            command = _shell(application, f'lay "$SITE" "$SITE"; cd "$SITE"\n{application.serve}', scratch)
            exits.enter_context(daemon(command, ("127.0.0.1", PORT), scratch / "log"))
            url = f"http://127.0.0.1:{PORT}{application.path}"
            _wait_for_page(url, scratch / "log")
            yield url
