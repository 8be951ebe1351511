"""Sets up Wine and Windows' Python in `.windows`, and runs pytest there, in a network that has only loopback."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / ".windows"
DEBIAN, PYTHON, PREFIX = FOLDER / "debian", FOLDER / "python", FOLDER / "prefix"
PINS = ROOT / "requirements/dev.txt"

# Besides the commands, these run as they do on Linux.
TESTS = [
    "tests/windows",
    "tests/test_platforms.py",
    "tests/scanning/test_processes.py::test_a_process_that_cannot_answer_is_replaced",
    "tests/scanning/test_processes.py::test_where_no_process_can_start_the_caller_does_the_work",
]

# Wine's processes cannot outlive the namespace. A new prefix is whole only once its server has ended in good order.
UNDER_WINE = """
    mount --bind "$0/usr" /usr && ip link set lo up || exit
    "$WINELOADER" "$@"; status=$?
    "$WINESERVER" --kill; "$WINESERVER" --wait
    exit $status
"""


def set_up(folder, wanted, command):
    """Runs the command, unless it has filled the folder with what is wanted already."""
    stamp = FOLDER / f"{folder.name}.done"
    if not (stamp.exists() and stamp.read_text() == wanted):
        print(f"Setting up {folder.relative_to(ROOT)}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        subprocess.run(command, check=True, env=wine_environment(os.environ | {"CONDA_OVERRIDE_WIN": "10"}))
        stamp.write_text(wanted)


def wine(*words):
    namespaces = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
    return [*namespaces, "sh", "-c", UNDER_WINE, DEBIAN, *words]


def wine_environment(base):
    return base | {
        "WINEPREFIX": str(PREFIX),
        "WINELOADER": "/usr/lib/wine/wine64",
        "WINESERVER": "/usr/lib/wine/wineserver64",
        "WINEDEBUG": "-all",
        # Without Mono and Gecko, which Wine would download, and without a debugger that would wait for input.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
        "XDG_RUNTIME_DIR": str(FOLDER),
        "LANG": "C.UTF-8",
    }


def main():
    FOLDER.mkdir(exist_ok=True)
    # Debian 12's Wine lacks bcryptprimitives.dll, without which neither Node nor any wheel written in Rust loads.
    debian = ["mmdebstrap", "--quiet", "--variant=essential", "--include=wine64,iproute2", "trixie", DEBIAN]
    set_up(DEBIAN, "trixie", debian)
    conda = ["micromamba", "create", "--quiet", "--yes", "--platform=win-64", "--channel=conda-forge"]
    set_up(PYTHON, "3.13", [*conda, "--prefix", PYTHON, "python=3.13"])
    packages = PYTHON / "Lib/site-packages"
    install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--only-binary=:all:", "--require-hashes"]
    for_windows = ["--python-platform=x86_64-pc-windows-msvc", "--python-version=3.13"]
    set_up(packages, PINS.read_text(), [*install, *for_windows, "--target", packages, "--requirement", PINS])
    set_up(PREFIX, "trixie", wine("wineboot", "--init"))

    words = sys.argv[1:] if any(word.startswith("tests/") for word in sys.argv[1:]) else [*TESTS, *sys.argv[1:]]
    # UTF-8 mode is for the tests' own files. The commands that they start do not inherit it.
    pytest = wine(PYTHON / "python.exe", "-X", "utf8", "-m", "pytest", "-p", "no:cacheprovider", *words)
    own = {"PATH": "/usr/sbin:/usr/bin", "PYTHONPATH": f"Z:{ROOT / 'shared'}", "CI": os.environ.get("CI", "")}
    # Given a terminal, Wine would start a console of its own.
    run = subprocess.Popen(
        pytest,
        cwd=ROOT,
        env=wine_environment(own),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    for line in run.stdout:
        print(line.decode(errors="replace").rstrip(), flush=True)
    return run.wait()


sys.exit(main())
