"""The columns in which the terminal sets tables and findings."""

import random
from io import StringIO

from rich.cells import cell_len
from rich.console import Console

from sitegauge.cli.terminal import Styled, table


def drawn(columns, rows, width=40, **options):
    Console(file=(output := StringIO()), width=width, **options).print(table(columns, rows))
    return output.getvalue().splitlines()


def test_columns_line_up_by_the_width_of_their_characters():
    rows = [["日本語", "", "a"], ["b", "c", ""]]
    assert drawn(["Site", "N", "Note"], rows) == ["Site    N  Note", "日本語     a", "b       c"]


def test_the_widest_column_wraps_at_words():
    rows = [["a.example", "one two three four", "ok"]]
    expected = ["Site       Title       N", "a.example  one two     ok", "           three four"]
    assert drawn(["Site", "Title", "N"], rows, width=25) == expected


def test_only_our_own_styles_reach_the_terminal():
    lines = drawn(
        ["A", "B"],
        [["\x1b[2J[bold]", Styled("x\ny", "red")]],
        force_terminal=True,
        color_system="standard",
        no_color=False,
    )
    assert lines[1] == "\ufffd[2J[bold]  \x1b[31mx y\x1b[0m"


def test_no_line_is_too_long_and_no_character_is_lost():
    chance = random.Random(1)
    for _ in range(100):
        columns, width = chance.randint(1, 5), chance.randint(20, 110)
        rows = [["".join(chance.choices("abc 日é", k=chance.randrange(60))) for _ in range(columns)] for _ in range(3)]
        lines = drawn(rows[0], rows[1:], width)
        assert max(map(cell_len, lines)) <= width
        assert sorted("".join(lines).replace(" ", "")) == sorted("".join(map("".join, rows)).replace(" ", ""))
