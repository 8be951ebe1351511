"""Tells GitHub Actions what a check found."""

import os
from pathlib import Path

import click

from sitegauge.checking.formats.github import MAX_SUMMARY_BYTES, to_annotations, to_summary
from sitegauge.checking.result import CheckResult
from sitegauge.cli.streams import write_ci_commands


def report_to_github(result: CheckResult, *, to_standard_error: bool) -> None:
    """Prints the annotations, and adds to the step's summary. The runner reads commands from both streams."""
    write_ci_commands(to_annotations(result), to_standard_error=to_standard_error)
    if file := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(file).open("ab") as summary:
                summary.write(to_summary(result, MAX_SUMMARY_BYTES - summary.tell()).encode())
        except OSError as error:  # The check's own verdict still decides the exit status.
            click.echo(f"The job summary {file} cannot be written: {error.strerror}", err=True)
