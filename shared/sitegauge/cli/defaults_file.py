"""Reads `sitegauge.toml`, which gives defaults for the options of any command.

The file may have come with a repository that the user only checked out, so it is trusted less than what they type.
"""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from sitegauge.files.user_files import about, read_text
from sitegauge.model.failure import UsageError
from sitegauge.model.text import suggestion

MAX_BYTES = 1024 * 1024

_ONLY_TYPED = {
    "auth": "it holds a password, which can also stand in SITEGAUGE_AUTH",
    "login": "it sends your credentials",
    "session": "it sends your credentials",
    "allow-action": "it lets a signed-in check change the site",
    "config": "the hosts in that file may be contacted even if they are private",
    "host": "it opens the server to other machines",
    "trust-database": "it can delete history",
}


def read_defaults(file: Path, context: click.Context) -> dict[str, Any]:
    """Returns click's `default_map`. It imports each command that has a table, to learn its options."""
    assert isinstance(context.command, click.Group)
    with about(file) as path:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError("It is larger than 1 MB")
        try:
            tables = tomllib.loads(read_text(path))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise UsageError(f"It is not valid TOML: {error}") from None
        return _group_defaults(context.command, tables, "", context)


def _group_defaults(
    group: click.Group, tables: Mapping[str, Any], prefix: str, context: click.Context
) -> dict[str, Any]:
    names, defaults = group.list_commands(context), {}
    for name, table in tables.items():
        if not isinstance(table, dict):
            example = prefix + names[0] if prefix else context.invoked_subcommand
            raise UsageError(f"The key {name} must stand in the table of a command, such as [{example}]")
        if name not in names:
            raise UsageError(f"[{prefix}{name}] is no command{suggestion(name, names)}")
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            defaults[name] = _group_defaults(command, table, f"{prefix}{name}.", context)
        elif command:
            defaults[name] = _command_defaults(command, table, f"[{prefix}{name}]", context)
    return defaults


def _command_defaults(
    command: click.Command, table: Mapping[str, Any], title: str, context: click.Context
) -> dict[str, Any]:
    options = {
        spelling.removeprefix("--"): option
        for option in command.params
        for spelling in (*option.opts, *option.secondary_opts)
        if isinstance(option, click.Option) and spelling.startswith("--")
    }
    defaults: dict[str, Any] = {}
    for written, value in table.items():
        key = written.replace("_", "-")
        if (option := options.get(key)) is None:
            if any(
                argument.name in (key, f"{key}s") for argument in command.params if argument not in options.values()
            ):
                raise UsageError(f"{title} {written} is no option. Give it on the command line")
            raise UsageError(f"{title} has no key {written}{suggestion(key, options.keys() - _ONLY_TYPED.keys())}")
        if option.name in defaults:
            raise UsageError(f"{title} {written} sets an option that another key has set")
        try:
            default = _as_typed(option, key, value)
            _require_harmless(option, key, default)
            option.type_cast_value(context, default)
        except (click.BadParameter, UsageError) as error:
            raise UsageError(f"{title} {written}: {error}") from None
        defaults[str(option.name)] = default
    return defaults


def _as_typed(option: click.Option, key: str, value: Any) -> Any:
    """Returns a value as it would come from the command line, so that click checks both alike."""
    if option.is_flag:
        if not isinstance(value, bool):
            raise UsageError("Write true or false, without quotes")
        return value != (f"--{key}" in option.secondary_opts)
    if option.count and isinstance(value, bool):
        return int(value)
    if option.multiple and isinstance(value, dict) and (separator := re.search("[=:]", option.metavar or "")):
        return [f"{name}{separator[0]}{_text(each)}" for name, each in value.items()]
    if option.multiple:
        return [_text(each) for each in (value if isinstance(value, list) else [value])]
    return _text(value)


def _text(value: Any) -> str:
    if isinstance(value, bool | list | dict) or "\0" in str(value):
        raise UsageError("Write a text or a number")
    return str(value)


def _require_harmless(option: click.Option, key: str, default: Any) -> None:
    if key in _ONLY_TYPED:
        raise UsageError(f"Give it on the command line, since {_ONLY_TYPED[key]}")
    if key == "map" and any("=" in entry for entry in default):
        raise UsageError(
            "Give URL=URL on the command line, since the second host may be contacted even if it is private"
        )
    if isinstance(option.type, click.Path | click.File) or key == "output":
        folder = Path.cwd()
        path = folder / default
        try:
            if path.drive == folder.drive:  # to resolve \\host\share, Windows would sign in to that host
                path = path.resolve()
        except RuntimeError:
            raise UsageError("It is a symbolic link that leads to itself") from None
        if not path.is_relative_to(folder) or ".git" in map(str.lower, path.relative_to(folder).parts):
            raise UsageError("Give it on the command line, since it leads out of the working folder or into .git")
