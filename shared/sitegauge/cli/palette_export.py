"""Prints the palette of the pages that `scan --export` was given."""

from collections.abc import Sequence
from typing import Any

import click

from sitegauge.metrics.css_colors import METRIC
from sitegauge.metrics.css_colors.merging import PagePalette, merged
from sitegauge.metrics.metric import Export
from sitegauge.model.report import Report
from sitegauge.model.text import printable
from sitegauge.scanning.scanner import Scanner


class PaletteExport:
    """Keeps what each page adds to the palette, and prints it only if no page is missing."""

    def __init__(self, export: Export[Any], urls: Sequence[str]) -> None:
        self._export = export
        self._palettes: dict[str, PagePalette | None] = dict.fromkeys(urls)

    def scan(self, scanner: Scanner, url: str) -> Report:
        report, page = scanner.scan_with_page(url)
        if page and (outcome := report.metrics[METRIC.name]).status == "ok":
            self._palettes[url] = PagePalette.of(page, outcome.value)
        return report

    def tell_problems(self, report: Report) -> None:
        outcome = report.metrics[METRIC.name]
        if outcome.error:
            problems = [f"Error: {outcome.error.message} ({outcome.error.code})"]
        else:  # the findings may decide the exit status
            problems = [f"Incomplete: {gap}" for gap in outcome.incomplete]
            problems += [f"{finding.severity.title()}: {finding.message}" for finding in report.findings]
        for problem in problems:
            click.echo(printable(problem + (f" [{report.url}]" if len(self._palettes) > 1 else "")), err=True)

    def finish(self) -> None:
        palettes = [palette for palette in self._palettes.values() if palette]
        if missing := len(self._palettes) - len(palettes):
            pages = f"{missing} of the {len(self._palettes)} pages" if len(self._palettes) > 1 else "the page"
            click.echo(f"No palette was written, since {pages} failed.", err=True)
        else:
            click.echo(self._export.write(merged(palettes) if len(palettes) > 1 else palettes[0].value))
