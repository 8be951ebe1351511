"""Gets a fingerprint pack's files from a folder, a JSON file, an archive or npm. Nothing in it is ever run."""

import hashlib
import re
import subprocess
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from sitegauge.files.programs import npm_command
from sitegauge.model.failure import UsageError

MAX_BYTES = 100_000_000
MAX_FILES = 5_000
NPM_SECONDS = 180

# The last release of Wappalyzer's rules under the MIT licence. Its archive has no licence file, so we add one.
MIT_PACK = "wappalyzer"
_MIT_PACKAGE = "wappalyzer@6.10.47"
_MIT_SHA256 = "4a7c6b3b8a21936c3f8011d0d174866ac476d2987fa615af55006433622a6223"
_MIT_NOTICE = f"""These rules are from the npm package {_MIT_PACKAGE} (SHA-256 {_MIT_SHA256}).

Copyright 2008 Wappalyzer

Permission is hereby granted, free of charge, to any person obtaining a copy of this software and associated
documentation files (the "Software"), to deal in the Software without restriction, including without limitation the
rights to use, copy, modify, merge, publish, distribute, sublicense, and/or sell copies of the Software, and to permit
persons to whom the Software is furnished to do so, subject to the following conditions:

The above copyright notice and this permission notice shall be included in all copies or substantial portions of the
Software.

THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT NOT LIMITED TO THE
WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE AUTHORS OR
COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR
OTHERWISE, ARISING FROM, OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE SOFTWARE.
"""

_FILE_SUFFIX = re.compile(r"\.(?:json|zip|tgz|tar(?:\.\w+)?)$", re.I)
# A registry's package only: npm would also take a git address, and run that repository's scripts.
_NPM_PACKAGE = re.compile(r"(?:npm:)?((@[a-z0-9][\w.-]*/)?([a-z0-9][\w.-]*)(?:@[\w^~][\w.+-]*)?)", re.A)
_WANTED = re.compile(r".*\.json|(?:licen[cs]e|notice|copying)(?:\.\w+)?", re.I)
_MAX_DEPTH = 4

Files = dict[PurePosixPath, bytes]


def default_name(source: str) -> str:
    package = _npm_package(source)
    stem = (package[2] or "") + package[3] if package else _FILE_SUFFIX.sub("", Path(source).resolve().name)
    return re.sub(r"[^a-z0-9._]+", "-", stem.lower()).strip("-._")[:64] or "pack"


def fetch_pack(source: str, destination: Path, installed: Path) -> None:
    """Writes the rules, categories and licence into `destination`. `installed` may save a download."""
    package = _npm_package(source)
    if package and package[1] in (MIT_PACK, _MIT_PACKAGE):
        notice = installed / "NOTICE"
        is_installed = notice.is_file() and _MIT_SHA256.encode() in notice.read_bytes()
        files = _read_path(installed) if is_installed else _download(_MIT_PACKAGE, _MIT_SHA256)
        files[PurePosixPath("NOTICE")] = _MIT_NOTICE.encode()
    else:
        files = _download(package[1]) if package else _read_path(Path(source).expanduser())
    destination.mkdir()
    for path, content in _laid_out(files).items():
        (destination / path).parent.mkdir(exist_ok=True)
        (destination / path).write_bytes(content)


def _npm_package(source: str) -> re.Match[str] | None:
    is_local = source != MIT_PACK and (Path(source).exists() or _FILE_SUFFIX.search(source))
    return None if is_local else _NPM_PACKAGE.fullmatch(source)


def _download(package: str, sha256: str | None = None) -> Files:
    command = npm_command("pack", "--ignore-scripts", "--loglevel=error", "--fetch-retries=1", package)
    if command is None:
        raise UsageError(f"The pack was not added: fetching {package} needs npm. The built-in rules work without it.")
    with tempfile.TemporaryDirectory() as folder:
        try:
            done = subprocess.run(command, cwd=folder, capture_output=True, timeout=NPM_SECONDS)
        except subprocess.TimeoutExpired:
            raise UsageError(f"The pack was not added: npm did not fetch {package} in {NPM_SECONDS} s") from None
        archive = next(Path(folder).glob("*.tgz"), None)
        if done.returncode or archive is None:
            reason = "\n".join(done.stderr.decode(errors="replace").strip().splitlines()[:3])
            raise UsageError(f"The pack was not added: {package} is no file here, and npm cannot fetch it:\n{reason}")
        if sha256 and hashlib.sha256(archive.read_bytes()).hexdigest() != sha256:
            raise UsageError(f"The pack was not added: what npm fetched as {package} does not have the expected hash")
        return _read_path(archive)


def _read_path(path: Path) -> Files:
    if not path.exists():
        raise UsageError(f"There is no folder or file {path}")
    try:
        return _read_limited(_open_each(path), path)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise UsageError(f"{path} is no folder, JSON file, or zip or tar archive that can be read") from None


def _open_each(path: Path) -> Iterator[tuple[str, IO[bytes] | None]]:
    if path.is_dir():
        found = (file for depth in range(_MAX_DEPTH) for file in path.glob("*/" * depth + "*"))
        names = (file.relative_to(path).as_posix() for file in found if file.is_file())
        yield from ((name, (path / name).open("rb")) for name in names if _is_wanted(name))
    elif path.suffix.lower() == ".json":
        yield f"technologies/{path.name}", path.open("rb")
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as zipped:
            yield from ((name, zipped.open(name)) for name in zipped.namelist() if _is_wanted(name))
    else:
        with tarfile.open(path) as tar:
            yield from ((each.name, tar.extractfile(each)) for each in tar if each.isfile() and _is_wanted(each.name))


def _portable(name: str) -> PurePosixPath:
    """Returns a path whose last part is a plain name on Windows too, where `C:\\LICENSE` would lead elsewhere."""
    return PurePosixPath(name.replace("\\", "/").replace(":", "_"))


def _is_wanted(name: str) -> bool:
    parts = _portable(name).parts
    is_hidden = any(part.startswith(".") or part in ("node_modules", "__MACOSX") for part in parts)
    return bool(parts and not is_hidden and _WANTED.fullmatch(parts[-1]))


def _read_limited(opened: Iterable[tuple[str, IO[bytes] | None]], source: Path) -> Files:
    files: Files = {}
    room = MAX_BYTES
    for name, file in opened:
        if file:
            with file:
                files[_portable(name)] = content = file.read(room + 1)
            room -= len(content)
        if room < 0 or len(files) > MAX_FILES:
            raise UsageError(f"{source} holds more than {MAX_BYTES // 10**6} MB or {MAX_FILES:,} files of JSON")
    return files


def _laid_out(files: Files) -> dict[str, bytes]:
    """Finds the rules however deep they were packed. Only a file's own name is kept, never its path."""
    outermost_first = sorted(files, key=lambda path: (len(path.parts), path))
    described = [path for path in outermost_first if path.name.lower() in ("categories.json", "package.json")]
    data = [path for path in outermost_first if path.suffix.lower() == ".json" and path not in described]
    home = next((path.parent for path in data if path.parent.name == "technologies"), data[0].parent if data else None)
    licences = [path for path in outermost_first if path.suffix.lower() != ".json"]
    return {
        **{path.name: files[path] for path in reversed(licences)},
        **{path.name.lower(): files[path] for path in reversed(described)},
        **{f"technologies/{path.name}": files[path] for path in data if path.parent == home},
    }
