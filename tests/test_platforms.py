"""What differs on macOS and Windows, as far as any system can show it. tests/windows has the rest."""

import os
import subprocess
import sys

import pytest

from sitegauge.capture.browser import executable
from sitegauge.model.failure_reason import FailureReason, reason_of_tls_error

COMMAND = [sys.executable, "-m", "sitegauge"]


def test_redirected_output_is_utf_8_whatever_the_systems_encoding(tmp_path):
    (tmp_path / "index.html").write_text('<meta charset="utf-8"><a href="#お茶">Tea</a>', "utf-8")
    (tmp_path / "お茶.html").write_text('<a href="gone">Tea</a>')
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*COMMAND, "check", tmp_path], capture_output=True, env=environment)
    assert ("お茶.html:1" in done.stdout.decode(), done.stderr) == (True, b"")


@pytest.mark.parametrize(
    ("system", "place"),
    [
        ("darwin", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
        ("darwin", "home/Applications/Chromium.app/Contents/MacOS/Chromium"),
        ("darwin", "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge"),
        ("win32", "PROGRAMFILES/Google/Chrome/Application/chrome.exe"),
        ("win32", "LOCALAPPDATA/Chromium/Application/chrome.exe"),
        ("win32", "PROGRAMFILES(X86)/Microsoft/Edge/Application/msedge.exe"),
    ],
)
def test_a_browser_is_found_where_its_installer_puts_it(system, place, tmp_path, monkeypatch):
    (tmp_path / place).parent.mkdir(parents=True)
    (tmp_path / place).touch()
    for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA", "PATH"):
        monkeypatch.setenv(name, str(tmp_path / name))
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    folders = [folder if folder[0] == "~" else f"{tmp_path}{folder}" for folder in executable._MACOS_FOLDERS]
    monkeypatch.setattr(executable, "_MACOS_FOLDERS", folders)
    places = executable._usual_places(system)
    monkeypatch.setattr(executable, "_usual_places", lambda _: places)
    assert executable.browser_candidates(None, headed=True) == [None, str(tmp_path / place)]


@pytest.mark.parametrize(
    ("error", "reason"),
    [
        ("next InitializeSecurityContext failed: SEC_E_CERT_EXPIRED (0x80090328)", FailureReason.CERTIFICATE_DATES),
        ("SNI or certificate check failed: SEC_E_WRONG_PRINCIPAL (0x80090322)", FailureReason.CERTIFICATE_NAME),
        ("SEC_E_UNTRUSTED_ROOT (0x80090325)", FailureReason.CERTIFICATE_AUTHORITY),
        ("the certificate chain is incomplete", FailureReason.CERTIFICATE_AUTHORITY),
        ("server certificate name verification failed", FailureReason.CERTIFICATE_NAME),
    ],
)
def test_the_errors_of_windows_tls_library_are_told_apart(error, reason):
    assert reason_of_tls_error(f"schannel: {error}") is reason
