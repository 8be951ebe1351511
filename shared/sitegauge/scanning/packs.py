"""Lists, loads, adds and removes fingerprint packs. What reads rules is imported late, since it brings in RE2."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sitegauge.model.failure import UsageError
from sitegauge.model.settings import Settings

INDEX_CACHE = "fingerprint-indexes"
"""The folder, under the home, for the indexes of packs that an earlier release added or that were put there by hand."""

_PACK_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}")


@dataclass(frozen=True, slots=True)
class PackSummary:
    name: str
    version: str | None
    rules: int
    problems: list[str]
    """A line for each file or rule that was left out."""
    vetted: dict[str, int] | None
    """How many patterns and implications were tightened, demoted and dropped. Our own rules are not vetted."""


def packs_folder(settings: Settings) -> Path:
    return Path(settings.fingerprints).expanduser() if settings.fingerprints else settings.home / "fingerprints"


def installed_packs(settings: Settings) -> tuple[Path, ...]:
    return tuple(sorted(path for path in packs_folder(settings).glob("[!.]*") if path.is_dir()))


def load_added_packs(settings: Settings) -> tuple[Any, ...]:
    """Returns an `AddedPack` for each installed pack. Adding one again makes a new folder, so a server notices."""
    from sitegauge.scanning.pack_files import load_packs

    folders = installed_packs(settings)
    return load_packs(folders, tuple(folder.stat().st_mtime_ns for folder in folders), settings.home / INDEX_CACHE)


def list_packs(settings: Settings) -> list[PackSummary]:
    """Describes our own rules, and then each added pack."""
    from sitegauge.metrics.technologies.ruleset import ruleset_for

    packs = ruleset_for({"fingerprints": load_added_packs(settings)}).packs
    return [
        PackSummary(name, pack.version, len(pack.rules), pack.problems, pack.vetted) for name, pack in packs.items()
    ]


def add_pack(settings: Settings, source: str, name: str | None = None) -> PackSummary:
    """Installs a pack. It replaces one of the same name, but only once it is known to be usable."""
    import tempfile

    from sitegauge.scanning.pack_files import INDEX, index_of, read_pack
    from sitegauge.scanning.pack_sources import default_name, fetch_pack

    name = _checked_name(name or default_name(source))
    folder = packs_folder(settings)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=folder) as staging:
            staged = Path(staging, "new")
            fetch_pack(source, staged, installed=folder / name)
            pack = read_pack(staged)
            if not any(pack.patterns.values()):
                reasons = "".join(f"\n  {problem}" for problem in pack.problems[:10])
                raise UsageError(f"{source} holds no usable rule in the Wappalyzer format{reasons}")
            (staged / INDEX).write_text(index_of(pack), encoding="utf-8")
            if (folder / name).exists():
                (folder / name).rename(Path(staging, "old"))
            staged.rename(folder / name)
    except OSError as error:
        raise UsageError(f"Cannot add {source} to {folder}: {error}") from None
    return PackSummary(name, pack.version, len(pack.rules), pack.problems, pack.vetted)


def explain_pack(settings: Settings, name: str) -> list[str]:
    """Returns a line for each pattern or implication of a pack that the vetting demotes or drops."""
    from sitegauge.scanning.pack_files import read_as_written
    from sitegauge.scanning.pack_vetting import vet

    _, verdicts = vet(*read_as_written(_installed(settings, name)))
    return sorted(
        f"{each.technology}: {each.subject}: {each.action}, because {each.reason}"
        for each in verdicts
        if each.action != "tightened"
    )


def remove_pack(settings: Settings, name: str) -> None:
    import shutil

    path = _installed(settings, name)
    try:
        path.unlink() if path.is_symlink() else shutil.rmtree(path)
    except OSError as error:
        raise UsageError(f"Cannot remove {path}: {error.strerror}") from None


def _installed(settings: Settings, name: str) -> Path:
    installed = {path.name: path for path in installed_packs(settings)}
    path = installed.get(name) or installed.get(_checked_name(name))
    if path is None:
        raise UsageError(f"There is no pack {name!r}. The added packs are: {', '.join(installed) or 'none'}")
    return path


def _checked_name(written: str) -> str:
    from sitegauge.metrics.technologies.ruleset import OWN_PACK

    name = written.lower()
    if name == OWN_PACK:
        raise UsageError(f"{OWN_PACK!r} is the name of the built-in rules, which cannot be replaced or removed")
    if not _PACK_NAME.fullmatch(name):
        raise UsageError(f"{written[:80]!r} cannot name a pack: use up to 64 letters, digits, dots and dashes")
    return name
