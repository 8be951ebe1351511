"""Finds the browser."""

import os
import shutil
import sys
from pathlib import Path

from sitegauge.files.programs import find_program
from sitegauge.model.failure import ErrorCode, Failure

# The headless shell starts twice as fast as the full browser.
_HEADLESS_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_FULL_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge")
# On macOS and Windows, a browser is not on PATH.
_MACOS_FOLDERS = ("/Applications", "~/Applications")
_MACOS_APPLICATIONS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_FOLDERS = ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)")
_WINDOWS_PROGRAMS = (("Google/Chrome", "chrome.exe"), ("Chromium", "chrome.exe"), ("Microsoft/Edge", "msedge.exe"))

HOW_TO_GET = "Run `sitegauge install browser`, or set SITEGAUGE_CHROMIUM to the path of a Chromium"
HOW_TO_GET_A_WINDOW = "A window needs a screen, and Chrome, Chromium or Edge. SITEGAUGE_CHROMIUM can give its path"


def browser_candidates(chosen: str | None, *, headed: bool = False) -> list[str | None]:
    """Returns the paths to try, best first. None stands for playwright's own download."""
    if chosen:
        if not (path := shutil.which(chosen)):
            raise Failure(ErrorCode.BROWSER_UNAVAILABLE, f"SITEGAUGE_CHROMIUM is {chosen}, which is not a program")
        return [path]
    applications = [str(path) for path in _usual_places(sys.platform) if path.is_file()]
    return [*_on_path(() if headed else _HEADLESS_SHELLS), None, *_on_path(_FULL_BROWSERS), *applications]


def _on_path(names: tuple[str, ...]) -> list[str]:
    return [path for path in map(find_program, names) if path][:1]


def _usual_places(system: str) -> list[Path]:
    if system == "darwin":
        folders = [Path(folder).expanduser() for folder in _MACOS_FOLDERS]
        return [folder / f"{name}.app/Contents/MacOS/{name}" for name in _MACOS_APPLICATIONS for folder in folders]
    if system == "win32":
        folders = [Path(os.environ[name]) for name in _WINDOWS_FOLDERS if os.environ.get(name)]
        return [folder / maker / "Application" / name for maker, name in _WINDOWS_PROGRAMS for folder in folders]
    return []
