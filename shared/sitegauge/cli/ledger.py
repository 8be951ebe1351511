"""Prints a day's ledger: how many sites were collected, and which failed for what cause."""

import json
from collections.abc import Iterator, Sequence

import click

from sitegauge.model.counts import largest_first
from sitegauge.model.secrets.redaction import mask_parameters
from sitegauge.model.text import counted, printable
from sitegauge.tracking.ledger import Ledger

_EXAMPLES = 5
_HEADINGS = ("Collected", "Failed", "Skipped", "Never attempted")


def print_ledger(ledger: Ledger, format_: str, *, all_sites: bool = False) -> None:
    if format_ == "json":
        click.echo(json.dumps(ledger.totals() | {"sites": [problem.to_dict() for problem in ledger.problems]}))
    elif not ledger.expected:
        click.echo(f"{ledger.date}: no site was tracked, and nothing is stored")
    else:
        click.echo("\n".join([_headline(ledger), "", *_by_metric(ledger), *_by_cause(ledger, all_sites)]))


def _headline(ledger: Ledger) -> str:
    states = (
        (ledger.collected, "collected", "green"),
        (ledger.failed, "failed", "red"),
        (ledger.never_attempted, "never attempted", "yellow"),
    )
    parts = [click.style(f"{number:,} {state}", fg=color if number else None) for number, state, color in states]
    untracked = f" ({ledger.untracked:,} not tracked)" if ledger.untracked else ""
    expected = f"{counted(ledger.expected, 'site')} expected{untracked}"
    return f"{click.style(ledger.date, bold=True)}: {', '.join([expected, *parts])}"


def _by_metric(ledger: Ledger) -> Iterator[str]:
    """Yields a table with a row of counts for each metric."""
    width = max(map(len, ledger.metrics))
    yield click.style("  ".join(("Metric".ljust(width), *_HEADINGS, "Causes")), dim=True)
    for name, tally in ledger.metrics.items():
        numbers = (tally.collected, tally.failed, tally.skipped, tally.never_attempted)
        cells = (f"{number:{len(heading)},}" for number, heading in zip(numbers, _HEADINGS, strict=True))
        causes = ", ".join(f"{code} {number:,}" for code, number in largest_first(tally.causes).items())
        yield "  ".join((printable(name).ljust(width), *cells, causes)).rstrip()


def _by_cause(ledger: Ledger, all_sites: bool) -> Iterator[str]:
    """Yields the sites that have a problem, grouped by its cause."""
    lines: dict[str, dict[str, str]] = {code: {} for code in ledger.causes}
    unattempted = []
    for problem in ledger.problems:
        for cause in problem.causes:
            lines[cause.failure.code].setdefault(problem.site, f"{problem.site}  {cause.failure.message}")
        if problem.state == "never_attempted":
            few = len(problem.missing) <= len(ledger.metrics) / 2
            unattempted.append(f"{problem.site}  lacks {', '.join(problem.missing)}" if few else problem.site)
    for code, by_site in lines.items():
        yield from _group(click.style(code, fg="red", bold=True), list(by_site.values()), ledger.date, all_sites)
    if unattempted:
        yield from _group(click.style("never attempted", fg="yellow", bold=True), unattempted, ledger.date, all_sites)


def _group(title: str, lines: Sequence[str], date: str, all_sites: bool) -> Iterator[str]:
    shown = lines if all_sites else lines[:_EXAMPLES]
    yield f"\n{title}: {counted(len(lines), 'site')}"
    yield from (f"  {printable(mask_parameters(line))}" for line in shown)
    if len(shown) < len(lines):
        yield click.style(f"  and {len(lines) - len(shown):,} more: sitegauge health --date {date} --all", dim=True)
