"""Starts Chromium, as closely confined as the machine allows."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass

from playwright.async_api import Browser, Error, Playwright

from sitegauge.capture.browser.executable import HOW_TO_GET, HOW_TO_GET_A_WINDOW, browser_candidates
from sitegauge.model.failure import ErrorCode, Failure

_ARGUMENTS = (
    # Outside a context and its guard proxy the browser reaches nothing: this proxy's name cannot be resolved.
    "--proxy-server=socks5://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
    # WebRTC and QUIC use UDP, which would go around the proxy.
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    # With all frames in one process, one DevTools session sees all their requests.
    "--disable-site-isolation-trials",
    "--disable-gpu",
)
# Chromium would otherwise inherit the whole environment, AWS credentials included.
_PASSED_ON = ("PATH", "HOME", "TMPDIR", "LANG", "LD_LIBRARY_PATH", "FONTCONFIG_PATH")
_OF_WINDOWS = (
    "SYSTEMROOT",
    "SYSTEMDRIVE",
    "WINDIR",
    "TEMP",
    "TMP",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "PROGRAMDATA",
)
_OF_THE_DESKTOP = ("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR")

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Confinement:
    sandbox: bool = False
    single_process: bool = False


@dataclass(slots=True)
class RunningBrowser:
    """A running browser, with counts of its use."""

    browser: Browser
    reusable: bool
    """A single-process browser ends with its first context."""
    pages_opened: int = 0
    pages_open: int = 0


async def launch(
    playwright: Playwright, chosen: str | None, arguments: Sequence[str], temporary_folder: str | None, *, headed: bool
) -> RunningBrowser:
    environment = confined_environment() | ({"TMPDIR": temporary_folder} if temporary_folder else {})
    problem = None
    for path in browser_candidates(chosen, headed=headed):
        for confinement in _confinements():
            try:
                return await _launch(playwright, path, confinement, arguments, environment, headed)
            except Error as error:
                if "Executable doesn't exist" in error.message:
                    break
                _log.info("Chromium did not start with %s: %s", confinement, error.message)
                problem = f"{path or 'The browser'} does not start: {_cause(error)}"
    advice = HOW_TO_GET_A_WINDOW if headed else HOW_TO_GET
    raise Failure(ErrorCode.BROWSER_UNAVAILABLE, f"{problem or 'No Chromium was found'}. {advice}")


def confined_environment() -> dict[str, str]:
    return {name: os.environ[name] for name in _PASSED_ON + _OF_WINDOWS + _OF_THE_DESKTOP if name in os.environ}


def _confinements() -> list[Confinement]:
    """Lists the confinements to try, strictest first. The sandbox fails for root, on Lambda or without namespaces."""
    if "AWS_LAMBDA_FUNCTION_NAME" in os.environ:
        return [Confinement(single_process=True)]
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    return [Confinement()] if is_root else [Confinement(sandbox=True), Confinement()]


async def _launch(
    playwright: Playwright,
    path: str | None,
    confinement: Confinement,
    arguments: Sequence[str],
    environment: dict[str, str],
    headed: bool,
) -> RunningBrowser:
    browser = await playwright.chromium.launch(
        executable_path=path,
        headless=not headed,
        args=[*_ARGUMENTS, *(("--single-process", "--no-zygote") if confinement.single_process else ()), *arguments],
        chromium_sandbox=confinement.sandbox,
        env={**environment},
        handle_sigint=False,
    )
    return RunningBrowser(browser, reusable=not confinement.single_process)


def _cause(error: Error) -> str:
    """Picks the browser's own error out of playwright's long launch log."""
    lines = error.message.splitlines()
    written = [line.partition("[err] ")[2] for line in lines if "[err] " in line]
    errors = [line.partition("] ")[2] for line in written if ":ERROR:" in line or ":FATAL:" in line]
    return (errors or written[-1:] or lines)[0][:300]
