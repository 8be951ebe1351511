"""Draws text, tables and findings in a terminal. Text from a site is never markup or a control code."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.segment import Segment
from rich.text import Text

from sitegauge.model.finding import Finding
from sitegauge.model.text import printable

_SEVERITY_MARKS = {"error": ("✗ error", "bold red"), "warning": ("! warning", "bold yellow")}
_MAX_WIDTH = 110
_GAP = 2


class Styled(NamedTuple):
    text: str
    style: str = ""


def console(*, stderr: bool = False) -> Console:
    terminal = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    terminal.width = min(terminal.width, _MAX_WIDTH) if terminal.is_terminal else _MAX_WIDTH
    return terminal


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def table(columns: Sequence[str], rows: Iterable[Sequence[str | Styled]]) -> RenderableType:
    return _Grid([[Styled(column, "dim") for column in columns], *rows])


def finding_lines(
    finding: Finding,
    about: str | None,
    notes: Sequence[str] = (),
    effects: Sequence[str] = (),
    *,
    is_over: bool = False,
) -> RenderableType:
    """Draws a severity, a rule and notes, and beneath them what the finding says. One that is over needs no advice."""
    details = "".join(f" · {note}" for note in notes)
    mark = (f"– {finding.severity}", "dim") if is_over else _SEVERITY_MARKS[finding.severity]
    heading = Text.assemble(mark, "  ", plain(finding.rule), plain(details))
    lines = [(finding.message, "" if is_over else "bold"), (about, "dim"), *((effect, "dim") for effect in effects)]
    lines += [] if is_over else [(finding.advice, "")]
    return Group(heading, _Grid([["", Styled(text, style)] for text, style in lines if text]))


@dataclass(frozen=True, slots=True)
class _Grid:
    """Sets cells in columns, and wraps those that do not fit.

    rich's own table measures and pads each cell as a renderable of its own, which is too slow for hundreds of rows.
    """

    rows: Sequence[Sequence[str | Styled]]

    def __rich_console__(self, terminal: Console, options: ConsoleOptions) -> Iterator[Segment]:
        rows = [[Styled(printable(text), style) for text, style in map(_styled, row)] for row in self.rows]
        widths = _column_widths(rows, options.max_width)
        style_named = cache(terminal.get_style)

        @cache
        def lines_of(text: str, width: int) -> list[str]:
            if cell_len(text) <= width:
                return [text]
            return [line.plain.rstrip() for line in Text(text).wrap(terminal, width, overflow="fold")]

        for row in rows:
            wrapped = (lines_of(cell.text, width) for cell, width in zip(row, widths, strict=True))
            for line in zip_longest(*wrapped, fillvalue=""):
                spaces = 0
                for text, cell, width in zip(line, row, widths, strict=True):
                    if text and cell.style:
                        yield from (Segment(" " * spaces), Segment(text, style_named(cell.style)))
                    elif text:
                        yield Segment(" " * spaces + text)
                    spaces = (0 if text else spaces) + width - cell_len(text) + _GAP
                yield Segment.line()


def _styled(cell: str | Styled) -> tuple[str, str]:
    return (cell, "") if isinstance(cell, str) else cell


def _column_widths(rows: Sequence[Sequence[Styled]], available: int) -> list[int]:
    """Gives each column the width of its longest cell, and then narrows the widest until all fit."""
    widths = [min(available, max(cell_len(cell.text) for cell in column)) for column in zip(*rows, strict=True)]
    # Some characters are two cells wide, so no column is narrowed further than that.
    while sum(widths) + _GAP * (len(widths) - 1) > available and max(widths) > 2:
        widths[widths.index(max(widths))] -= 1
    return widths
