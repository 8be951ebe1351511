"""Prints what became of an update of the advisories."""

from collections.abc import Iterable

import click

from sitegauge.model.text import printable
from sitegauge.scanning.advisories.update import SourceUpdate

_PROBLEMS_SHOWN = 10


def print_updates(updates: Iterable[SourceUpdate], *, to_stderr: bool) -> None:
    for update in updates:
        click.echo(f"✗ {update.summary}." if update.error else update.summary, err=to_stderr or bool(update.error))
        for problem in update.problems[:_PROBLEMS_SHOWN]:
            click.echo(f"  Left as it was: {printable(problem)}", err=True)
        if len(update.problems) > _PROBLEMS_SHOWN:
            click.echo(f"  and {len(update.problems) - _PROBLEMS_SHOWN:,} more", err=True)
