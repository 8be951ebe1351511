"""Defines the options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from sitegauge.model.clock import parse_day

Command = TypeVar("Command", bound=Callable[..., Any])


group_option = click.option("--group", metavar="NAME", help="Only the sites of this group.")


def refuse_site_with_group(site: str | None, group: str | None) -> None:
    if site and group is not None:
        raise click.UsageError("Give a site or --group, not both.")


def format_option(*formats: str) -> Callable[[Command], Command]:
    """Returns the option --format, whose default is the first of the formats."""
    choice = click.Choice(formats, case_sensitive=False)
    return click.option("--format", "format_", type=choice, default=formats[0], show_default=True)


def expectation_options(command: Command) -> Command:
    """Adds --budget and --expect."""
    example = "A limit on a key number, such as weight=1.5MB, lcp=2.5s or security=B."
    budget = click.option("--budget", "budgets", metavar="NUMBER=LIMIT", multiple=True, help=example)
    expect = click.option("--expect", "texts", metavar="TEXT", multiple=True, help="Text that the page must show.")
    return budget(expect(command))


def day_option(name: str, description: str) -> Callable[[Command], Command]:
    return click.option(
        name, metavar="YYYY-MM-DD", help=description, callback=lambda _, __, text: text and parse_day(text)
    )
