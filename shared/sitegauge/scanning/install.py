"""Installs the programs that pip cannot: Chromium and Lighthouse."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from sitegauge.capture import lighthouse
from sitegauge.capture.browser.chromium import shared_chromium
from sitegauge.files.programs import find_program, npm_command
from sitegauge.model.failure import ErrorCode, Failure, UsageError
from sitegauge.model.settings import Settings

_BY_HAND = {
    "darwin": "Put Google Chrome, Chromium or Microsoft Edge into /Applications",
    "win32": "Install Google Chrome or Microsoft Edge",
}


def install_browser(settings: Settings, say: Callable[[str], None]) -> str:
    """Installs a browser unless one starts already, and returns its version or raises why there is none."""
    chromium = shared_chromium(settings.chromium)
    try:
        return chromium.version()
    except Failure:
        if settings.chromium:
            raise
    if not _apt_install(say, "chromium-headless-shell", "fonts-liberation"):
        say("Downloading playwright's Chromium")
        libraries = [] if _apt_prefix() is None else ["--with-deps"]
        if not _run(sys.executable, "-m", "playwright", "install", "--only-shell", *libraries, "chromium"):
            by_hand = _BY_HAND.get(sys.platform, "Install Chromium with your system's package manager")
            raise Failure(ErrorCode.BROWSER_UNAVAILABLE, f"playwright's Chromium could not be downloaded. {by_hand}")
    return chromium.version()


def install_lighthouse(settings: Settings, say: Callable[[str], None]) -> Path:
    """Installs the release that the package pins by hash, and returns its folder."""
    folder, pinned = settings.lighthouse_folder, Path(lighthouse.__file__).parent
    lock = (pinned / "package-lock.json").read_bytes()
    done = folder / "node_modules/.sitegauge-lock"
    if done.is_file() and done.read_bytes() == lock:
        return folder
    if not find_program("npm"):
        _apt_install(say, "npm")
    # npm would warn if its own Node is old, but Lighthouse runs on playwright's.
    if not (npm := npm_command("ci", "--prefix=.", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error")):
        raise UsageError("Lighthouse comes from npm, which is not on PATH. Install Node.js, and run this again")
    manifest = folder / "package.json"
    if manifest.exists() and "sitegauge-lighthouse" not in manifest.read_text(encoding="utf-8"):
        raise UsageError(f"{folder} holds another npm project. Set SITEGAUGE_LIGHTHOUSE to a folder of its own")
    say(f"Installing Lighthouse into {folder}")
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("package.json", "package-lock.json"):
        shutil.copyfile(pinned / name, folder / name)
    if not _run(*npm, folder=folder):
        raise UsageError("npm could not install Lighthouse")
    done.write_bytes(lock)
    return folder


def _apt_install(say: Callable[[str], None], *packages: str) -> bool:
    if (prefix := _apt_prefix()) is None:
        return False
    say(f"Installing {packages[0]} with apt")
    _run(*prefix, "apt-get", "update", "-qq")
    return _run(*prefix, "apt-get", "install", "-y", "-qq", "--no-install-recommends", *packages)


def _apt_prefix() -> list[str] | None:
    """Returns the words that go before apt-get, or None if there is no apt or it would need a password."""
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return None
    if os.geteuid() == 0:
        return []
    can_sudo = shutil.which("sudo") and subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode == 0
    return ["sudo", "-n"] if can_sudo else None


def _run(*command: str, folder: Path | None = None) -> bool:
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=sys.stderr, env=environment)
    return done.returncode == 0
