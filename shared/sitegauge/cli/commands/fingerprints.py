"""`sitegauge fingerprints` manages the packs of rules that detect technologies."""

import json
from dataclasses import asdict

import click

from sitegauge.cli.options import format_option
from sitegauge.model.settings import Settings
from sitegauge.model.text import counted, printable
from sitegauge.scanning.packs import PackSummary, add_pack, explain_pack, list_packs, remove_pack


@click.group("fingerprints")
def command() -> None:
    """List, add and remove packs of technology rules."""


@command.command("list")
@format_option("text", "json")
def list_command(format_: str) -> None:
    """Show the built-in rules and the added packs."""
    for pack in list_packs(Settings.from_environment()):
        if format_ == "json":
            click.echo(json.dumps(asdict(pack)))
        else:
            _describe(pack)


@command.command()
@click.argument("source")
@click.option("--name", help="What to call the pack. By default it is named after SOURCE.")
def add(source: str, name: str | None) -> None:
    """Add a pack in the Wappalyzer format, or replace the one of the same name.

    SOURCE is a folder, a JSON file, a zip or tar archive, or an npm package such as NAME@1.2.3.
    "wappalyzer" is the last release of Wappalyzer's rules under the MIT licence, and needs npm.
    """
    _describe(add_pack(Settings.from_environment(), source, name), "Added ")


@command.command()
@click.argument("name")
def explain(name: str) -> None:
    """Say what was demoted or dropped in a pack, and why."""
    for line in explain_pack(Settings.from_environment(), name) or ["Nothing was demoted or dropped."]:
        click.echo(printable(line))


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove an added pack."""
    remove_pack(Settings.from_environment(), name)
    click.echo(f"Removed {printable(name)}")


def _describe(pack: PackSummary, verb: str = "") -> None:
    version = f" {pack.version}" if pack.version else ""
    left_out = f", {len(pack.problems):,} left out" if pack.problems else ""
    click.echo(printable(f"{verb}{pack.name}{version}: {counted(pack.rules, 'rule')}{left_out}"))
    if pack.vetted and any(pack.vetted.values()):
        counts = ", ".join(f"{count:,} {action}" for action, count in pack.vetted.items())
        click.echo(f"  Loose patterns and implications: {counts}")
    for problem in pack.problems:
        click.echo(f"  Left out: {printable(problem)}", err=True)
