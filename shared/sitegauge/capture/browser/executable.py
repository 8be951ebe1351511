"""Finds the browser."""

import shutil

from sitegauge.model.failure import ErrorCode, Failure

# The headless shell starts twice as fast as the full browser.
_HEADLESS_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_FULL_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")

HOW_TO_GET = "Run `sitegauge install browser`, or set SITEGAUGE_CHROMIUM to the path of a Chromium"
HOW_TO_GET_A_WINDOW = "A window needs a screen, and Chrome or Chromium on PATH or from `playwright install chromium`"


def browser_candidates(chosen: str | None, *, headed: bool = False) -> list[str | None]:
    """Returns the paths to try, best first. None stands for playwright's own download."""
    if chosen:
        if not (path := shutil.which(chosen)):
            raise Failure(ErrorCode.BROWSER_UNAVAILABLE, f"SITEGAUGE_CHROMIUM is {chosen}, which is not a program")
        return [path]
    return [*_on_path(() if headed else _HEADLESS_SHELLS), None, *_on_path(_FULL_BROWSERS)]


def _on_path(names: tuple[str, ...]) -> list[str]:
    return [path for path in map(shutil.which, names) if path][:1]
