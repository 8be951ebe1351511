"""Checks that nothing in the pinned requirements must be compiled, on any system that the manual names.

Run it as `python tools/check_wheels.py [FILE...]`. uv reads the index that it is configured with, and installs nothing.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

ROOT = Path(__file__).parents[1]
SYSTEMS = {
    "macOS 13 on Apple silicon": "aarch64-apple-darwin",
    "macOS 13 on Intel": "x86_64-apple-darwin",
    "Windows on x86-64": "x86_64-pc-windows-msvc",
    "Linux on arm64": "aarch64-manylinux_2_28",
    "Linux on x86-64": "x86_64-manylinux_2_28",
}
PYTHONS = ("3.11", "3.12", "3.13")
# What `make scan`, `make test`, `make build` and `sam build` install, with the versions of Python that they run on.
PINS = {
    ROOT / "requirements/run.txt": PYTHONS,
    ROOT / "requirements/dev.txt": PYTHONS,
    ROOT / "requirements/sam.txt": ("3.13",),
    ROOT / "layers/tools.txt": ("3.13",),
}
# No release of turbohtml has a wheel for these Macs, so pip must compile it there. docs/platforms.md says so.
COMPILED = {"macOS 13 on Intel": ["turbohtml"]}


def problems(pins: Path, pythons: tuple[str, ...]) -> Iterator[str]:
    """Yields uv's words for each system and Python on which a pin has no wheel."""
    for (system, platform), python in product(SYSTEMS.items(), pythons):
        with tempfile.TemporaryDirectory() as nowhere:
            install = [sys.executable, "-m", "uv", "pip", "install", "--dry-run", "--quiet", "--target", nowhere]
            wheels = ["--only-binary=:all:", f"--python-platform={platform}", f"--python-version={python}"]
            (excluded := Path(nowhere, "excluded.txt")).write_text("\n".join(COMPILED.get(system, ())), "utf-8")
            done = subprocess.run(
                [*install, *wheels, "--no-deps", f"--excludes={excluded}", "--requirement", str(pins)],
                env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0"},
                capture_output=True,
            )
        if done.returncode:
            yield f"{pins.name}, {system}, Python {python}:\n{done.stderr.decode(errors='replace')}"


if __name__ == "__main__":
    files = {Path(name): PYTHONS for name in sys.argv[1:]} or PINS
    found = [problem for pins, pythons in files.items() for problem in problems(pins, pythons)]
    print("\n".join(found) or f"Every pin has wheels for {', '.join(SYSTEMS)}, apart from {COMPILED}.")
    sys.exit(bool(found))
