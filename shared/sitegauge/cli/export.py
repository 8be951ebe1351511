"""Prints results as JSON lines or CSV, for scripts and spreadsheets."""

import json
import sys
from collections.abc import Iterable
from typing import Any

from sitegauge.model.text import without_ci_commands
from sitegauge.reports.tables import Table


def print_json_lines(things: Iterable[Any]) -> None:
    sys.stdout.writelines(f"{json.dumps(thing.to_dict())}\n" for thing in things)


def print_csv(table: Table) -> None:
    """Prints the table in UTF-8, whatever the terminal's encoding."""
    sys.stdout.buffer.writelines(without_ci_commands(line).encode() for line in table.csv_lines())
