"""Reads a pack's folder: its rules in the Wappalyzer format, and the index that makes them quick to load."""

import json
from collections import defaultdict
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
INDEX_FORMAT = 1
"""Raise it when the same rules would give another index. An index of another format is rebuilt from the rules."""

_NOT_RULES = {INDEX, "categories.json", "groups.json", "package.json", "package-lock.json", "schema.json"}


@lru_cache(maxsize=2)
def load_packs(folders: tuple[Path, ...], changed_at: tuple[int, ...] = ()) -> tuple[AddedPack, ...]:
    """Reads the packs in these folders, once for each value of `changed_at`."""
    return tuple(AddedPack(folder.name, load_pack(folder)) for folder in folders)


def load_pack(folder: Path) -> Pack:
    try:
        index = json.loads((folder / INDEX).read_bytes())
        if index.pop("format") == INDEX_FORMAT:
            return Pack(**index)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        pass  # the index is only a short cut
    return read_pack(folder)


def index_of(pack: Pack) -> str:
    short = pack._replace(
        rules={name: _without_defaults(rule) for name, rule in pack.rules.items()},
        patterns={signal: list(map(_without_defaults, patterns)) for signal, patterns in pack.patterns.items()},
    )
    return json.dumps({"format": INDEX_FORMAT, **short._asdict()}, separators=(",", ":"))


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
    """Checks every rule. A broken one is left out and named in `problems`."""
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
            except (BrokenRuleError, UnicodeError) as error:
                problems.append(f"{file}: {name[:80]}: {error}")
    return pack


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
