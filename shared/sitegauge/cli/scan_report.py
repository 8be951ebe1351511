"""Draws a scan's report in a terminal."""

from collections.abc import Sequence
from itertools import islice

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from sitegauge.cli.terminal import finding_lines, plain, table
from sitegauge.model.failure import Failure
from sitegauge.model.report import Report
from sitegauge.model.shapes import Distribution, Fact, Listing, Palette, Shape, format_amount
from sitegauge.model.text import shortened
from sitegauge.reports.layout import Notice, Section, lay_out, most_used

_RATING_STYLES = {"good": "bold green", "fair": "bold yellow", "poor": "bold red", None: "bold"}
_BAR_WIDTH = 14
_SHOWN = {Distribution: 8, Palette: 30, Listing: 25}


def print_report(terminal: Console, report: Report) -> None:
    layout = lay_out(report)
    terminal.print(Rule(plain(report.url, "bold"), align="left", style="dim"))
    sources = sorted({outcome.source for outcome in report.metrics.values() if outcome.source})
    moved = [f"→ {layout.redirected_to}"] if layout.redirected_to else []
    terminal.print(plain(" · ".join([*moved, *sources, report.captured_at]), "dim"), end="\n\n")
    for notice in layout.notices:
        terminal.print(_notice(notice, report))
        terminal.print()
    for section in layout.sections:
        terminal.print(_section(section, terminal.width - 2))
        terminal.print()
    for failure, reason, names in layout.other_causes:
        line = _failure_line(failure) if failure else Text(f"– skipped  {reason}", "dim")
        terminal.print(line if len(names) == len(report.metrics) else line.append(f"\n  {', '.join(names)}", "dim"))
        terminal.print()


def _failure_line(failure: Failure) -> Text:
    return Text.assemble((f"✗ {failure.code}", "bold red"), "  ", plain(failure.message))


def _notice(notice: Notice, report: Report) -> RenderableType:
    if not (notice.cause and notice.cause.failure):
        return finding_lines(notice.finding, notice.about)
    lines, names = finding_lines(notice.finding, notice.about, [notice.cause.failure.code]), notice.cause.metrics
    if len(names) == len(report.metrics):
        return lines
    return Group(lines, Padding(plain(f"Not measured: {', '.join(names)}", "dim"), (0, 0, 0, 2), expand=False))


def _section(section: Section, width: int) -> RenderableType:
    parts: list[RenderableType] = [
        Text.assemble(("! incomplete  ", "yellow"), plain(gap)) for gap in section.outcome.incomplete
    ]
    for kind, shapes in section.runs or ():
        drawn = [_draw(shape, width) for shape in shapes]
        if kind == "fact":
            parts.append(_flow([fact for fact in drawn if isinstance(fact, Text)], width, gap=4))
        elif kind == "distribution" and width >= 96:
            parts.extend(
                Padding(_side_by_side(drawn[at : at + 2], width), (1, 0, 0, 0)) for at in range(0, len(drawn), 2)
            )
        else:
            parts.extend(Padding(shape, (bool(parts or at), 0, 0, 0), expand=False) for at, shape in enumerate(drawn))
    body = Group(*parts) if parts else Text("nothing found", "dim")
    return Group(Text(section.title, "bold cyan"), Padding(body, (0, 0, 0, 2), expand=False))


def _draw(shape: Shape, width: int) -> RenderableType:
    if isinstance(shape, Fact):
        return _fact(shape)
    shown = _SHOWN[type(shape)]
    body: RenderableType
    if isinstance(shape, Listing):
        size = len(shape.rows)
        body = table(shape.columns, [[shortened(cell, 300) for cell in row] for row in shape.rows[:shown]])
    else:
        size = len(shape.amounts)
        body = _swatches(shape, shown, width) if isinstance(shape, Palette) else _bars(shape, shown)
    note = f"  {shown} of {size:,}" if size > shown else ""
    return Group(Text.assemble(plain(shape.label, "italic"), (note, "dim")), body)


def _fact(fact: Fact) -> Text:
    value = "none" if fact.value is None else fact.value
    text = shortened(value, 200) if isinstance(value, str) else format_amount(value, fact.unit)
    return Text.assemble(plain(f"{fact.label} ", "dim"), plain(text, _RATING_STYLES[fact.rating]))


def _bars(distribution: Distribution, shown: int) -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True, overflow="ellipsis", max_width=22)
    grid.add_column(justify="right", no_wrap=True)
    largest = max(distribution.amounts.values()) or 1
    for name, amount in islice(distribution.amounts.items(), shown):
        bar = "━" * round(amount / largest * _BAR_WIDTH) or "╸"
        grid.add_row(plain(shortened(name, 60)), format_amount(amount, distribution.unit), Text(bar, "blue"))
    return grid


def _swatches(palette: Palette, shown: int, width: int) -> Text:
    swatches = [
        Text.assemble(("███", color[:7]), f" {color} ", (format_amount(amount, palette.unit), "dim"))
        for color, amount in most_used(palette.amounts, shown).items()
    ]
    widest = max(swatch.cell_len for swatch in swatches)
    for swatch in swatches:
        swatch.pad_right(widest - swatch.cell_len)
    return _flow(swatches, width, gap=2)


def _flow(items: Sequence[Text], width: int, gap: int) -> Text:
    """Fills lines with whole items."""
    lines: list[Text] = []
    for item in items:
        if lines and lines[-1].cell_len + gap + item.cell_len <= width:
            lines[-1].append(" " * gap).append(item)
        else:
            lines.append(Text.assemble(item))
    return Text("\n").join(lines)


def _side_by_side(parts: Sequence[RenderableType], width: int) -> Table:
    grid = Table.grid()
    for _ in parts:
        grid.add_column(width=width // 2)
    grid.add_row(*parts)
    return grid
