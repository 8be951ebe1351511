"""Holds the build steps that several layers share."""

import compileall
import hashlib
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from py_compile import PycInvalidationMode

from sitegauge.files.programs import npm_command

LAYERS = Path(__file__).parent
PACKAGE = LAYERS.parent / "shared/sitegauge"

# Amazon Linux 2023 has glibc 2.34. pip takes no older tag than those it is given.
_PLATFORMS = ("manylinux2014_x86_64", *(f"manylinux_2_{glibc}_x86_64" for glibc in range(17, 35)))


def install_wheels(pins: Path, folder: Path) -> None:
    """Installs the pinned wheels for Lambda's platform, whatever this machine is."""
    options = ["--quiet", "--disable-pip-version-check", "--require-hashes", "--no-deps", "--no-compile"]
    platforms = [f"--platform={platform}" for platform in _PLATFORMS]
    install = [sys.executable, "-m", "pip", "install", *options, *platforms, "--only-binary=:all:"]
    subprocess.run([*install, "--target", str(folder), "-r", str(pins)], check=True)
    # Scripts and install records name this machine's paths, so that no two builds would be alike.
    remove(
        folder, "bin", "*.dist-info/RECORD", "include", "**/*.pyi", "**/*.pyx", "**/*.px[di]", "**/*.[ch]", "**/*.cpp"
    )


@contextmanager
def npm_package(name: str, sha256: str) -> Iterator[Path]:
    """Yields a temporary folder with the files of a package. None of its scripts is run."""
    with tempfile.TemporaryDirectory() as folder:
        run_npm(Path(folder), "pack", name)
        [archive] = Path(folder).glob("*.tgz")
        if hashlib.sha256(archive.read_bytes()).hexdigest() != sha256:
            sys.exit(f"What npm fetched as {name} does not have the expected hash")
        shutil.unpack_archive(archive, folder, filter="data")
        yield Path(folder, "package")


def run_npm(folder: Path, *arguments: str) -> None:
    if not (npm := npm_command(*arguments, "--ignore-scripts", "--loglevel=error")):
        sys.exit("The layers are built with npm, which is not on PATH")
    subprocess.run(npm, cwd=folder, check=True)


def remove(folder: Path, *patterns: str) -> None:
    for pattern in patterns:
        for path in list(folder.glob(pattern)):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def precompile(folder: Path) -> None:
    """Compiles the modules now, since /opt is read-only. No time is checked, as a zip keeps no exact ones."""
    unchecked = PycInvalidationMode.UNCHECKED_HASH
    if not compileall.compile_dir(folder, ddir="/opt/python", force=True, quiet=1, invalidation_mode=unchecked):
        sys.exit(f"A module in {folder} does not compile")
