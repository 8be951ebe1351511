"""Reads a pack's folder: its rules in the Wappalyzer format, and the index that makes them quick to load."""

import json
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import re2

from sitegauge.metrics.technologies.categories import NAMES
from sitegauge.metrics.technologies.definitions import Rule, read_patterns, read_rule
from sitegauge.metrics.technologies.patterns import Pattern
from sitegauge.metrics.technologies.regexes import BrokenRuleError
from sitegauge.metrics.technologies.ruleset import AddedPack, Pack
from sitegauge.metrics.technologies.search import compiled
from sitegauge.metrics.technologies.selectors import check_selector

INDEX = "index.json"
INDEX_FORMAT = 2
"""Raise it when the same rules would give another index, as after any change to the vetting.

An index of another format is rebuilt from the rules.
"""

_NOT_RULES = {INDEX, "categories.json", "groups.json", "package.json", "package-lock.json", "schema.json"}


@lru_cache(maxsize=2)
def load_packs(
    folders: tuple[Path, ...], changed_at: tuple[int, ...] = (), cache: Path | None = None
) -> tuple[AddedPack, ...]:
    """Reads the packs in these folders, once for each value of `changed_at`."""
    return tuple(AddedPack(folder.name, load_pack(folder, cache)) for folder in folders)


def load_pack(folder: Path, cache: Path | None = None) -> Pack:
    """Reads a pack's index. If it has none of our format, one is kept in `cache`, since its folder is only read."""
    if pack := _indexed(folder / INDEX):
        return pack
    if cache is None:
        return read_pack(folder)
    spare, source = cache / f"{folder.name}.json", _state_of(folder)
    if pack := _indexed(spare, source):
        return pack
    pack = read_pack(folder)
    with suppress(OSError):  # without the index, the next start is only slower
        from sitegauge.files.atomic import write_whole

        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(spare, index_of(pack, source).encode())
    return pack


def _indexed(file: Path, source: str | None = None) -> Pack | None:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):  # the index is only a short cut
        index = json.loads(file.read_bytes())
        if index.pop("format") == INDEX_FORMAT and index.pop("source") == source:
            return Pack(**index)
    return None


def _state_of(folder: Path) -> str:
    """Returns a text that changes whenever a pack's files do."""
    files = (
        file for name in ("package.json", "categories.json", *_rule_files(folder)) if (file := folder / name).exists()
    )
    return ascii([(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files])


def index_of(pack: Pack, source: str | None = None) -> str:
    short = pack._replace(
        rules={name: _without_defaults(rule) for name, rule in pack.rules.items()},
        patterns={signal: list(map(_without_defaults, patterns)) for signal, patterns in pack.patterns.items()},
    )
    return json.dumps({"format": INDEX_FORMAT, "source": source, **short._asdict()}, separators=(",", ":"))


def _without_defaults(row: Rule | Pattern) -> list[Any]:
    """Drops the empty fields at the end of a row, since reading them would take half of the time."""
    fields = list(row)
    while fields[-1] in ([], row._field_defaults.get(row._fields[len(fields) - 1])) and len(fields) > 1:
        fields.pop()
    return fields


def _rule_files(folder: Path) -> list[str]:
    """Lists the files in `technologies/` if there is one, and otherwise those in the folder itself."""
    home = folder / "technologies" if (folder / "technologies").is_dir() else folder
    files = (file for file in home.glob("[!.]*") if file.suffix.lower() == ".json" and file.is_file())
    return sorted(file.relative_to(folder).as_posix() for file in files if file.name.lower() not in _NOT_RULES)


def read_pack(folder: Path) -> Pack:
    """Checks and vets every rule."""
    from sitegauge.scanning.pack_vetting import vet

    return vet(*read_as_written(folder))[0]


def read_as_written(folder: Path) -> tuple[Pack, set[str]]:
    """Returns the pack, and the rules that ask not to be vetted. A broken rule is left out and named in `problems`."""
    exempt = set()
    problems: list[str] = []
    version = _read_object(folder, "package.json", problems).get("version")
    pack = Pack(version if isinstance(version, str) else None, {}, defaultdict(list), problems)
    categories = NAMES | _category_names(_read_object(folder, "categories.json", problems))
    for file in _rule_files(folder):
        content = _read_object(folder, file, problems)
        # A pack may be one file, which holds the categories too.
        wrapped = content.get("technologies")
        names = categories | _category_names(content.get("categories"))
        for name, definition in (wrapped if isinstance(wrapped, dict) else content).items():
            try:
                _add_rule(pack, name, definition, names)
                if definition.get("vetted") is True:
                    exempt.add(name)
            except (BrokenRuleError, UnicodeError) as error:
                problems.append(f"{file}: {name[:80]}: {error}")
    return pack, exempt


def check_pattern(pattern: Pattern) -> None:
    try:
        for regex in (pattern.regex, *(look_around.regex for look_around in pattern.look_arounds)):
            compiled.__wrapped__(regex)
    except re2.error as error:
        raise BrokenRuleError(f"RE2 refuses a pattern: {error.args[0].decode(errors='replace')[:120]}") from None
    if pattern.selector:
        check_selector(pattern.selector)


def _add_rule(pack: Pack, name: str, definition: object, categories: dict[int, str]) -> None:
    if not isinstance(definition, dict):
        raise BrokenRuleError("a rule must be an object")
    if name in pack.rules:
        raise BrokenRuleError("an earlier file has a rule of this name")
    rule, patterns = read_rule(definition, categories), list(read_patterns(name, definition))
    for _, pattern in patterns:
        check_pattern(pattern)
    pack.rules[name] = rule
    for signal, pattern in patterns:
        pack.patterns[signal].append(pattern)


def _read_object(folder: Path, name: str, problems: list[str]) -> dict[str, Any]:
    file = folder / name
    if not file.exists():
        return {}
    try:
        content = json.loads(file.read_bytes(), parse_float=lambda number: number.removesuffix(".0"))
    except (OSError, ValueError, RecursionError) as error:
        problems.append(f"{name}: not readable as JSON: {error}")
        return {}
    if not isinstance(content, dict):
        problems.append(f"{name}: must hold one JSON object")
        return {}
    return content


def _category_names(table: object) -> dict[int, str]:
    entries = table.items() if isinstance(table, dict) else ()
    named = ((number, entry.get("name") if isinstance(entry, dict) else entry) for number, entry in entries)
    return {int(number): name for number, name in named if number.isdecimal() and isinstance(name, str)}
