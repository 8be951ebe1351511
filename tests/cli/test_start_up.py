"""What the command line and a handler load, and how they set the garbage collector."""

import subprocess
import sys

import click
import pytest

from sitegauge.cli import main


def output_of(program, *words):
    return subprocess.run([sys.executable, "-c", program, *words], capture_output=True, text=True, check=True).stdout


def test_help_loads_no_command():
    program = "import atexit, sys, sitegauge.__main__ as m; atexit.register(lambda: print(*sys.modules)); m.run()"
    words = output_of(program, "--help").split()
    assert "sitegauge.cli" in words
    assert not [word for word in words if word.startswith("sitegauge.cli.commands.")]


def test_help_lists_the_commands_as_click_would_after_loading_them():
    context, ours, loaded = click.Context(main), click.HelpFormatter(), click.HelpFormatter()
    main.format_commands(context, ours)
    click.Group.format_commands(main, context, loaded)
    assert ours.getvalue() == loaded.getvalue() != ""


@pytest.mark.parametrize(
    ("start", "is_tuned"),
    [
        ("import sitegauge.__main__ as m; m.run()", True),
        ("import sitegauge.aws.gateway", True),
        ("from sitegauge import check, scan", False),
    ],
)
def test_the_collector_is_tuned_only_in_a_process_of_our_own(start, is_tuned):
    watch = "import atexit, gc; was = gc.get_threshold(); atexit.register(lambda: print(gc.get_threshold() != was))"
    assert output_of(f"{watch}; {start}", "--version").split()[-1] == str(is_tuned)


@pytest.mark.parametrize(
    ("words", "unneeded"),
    [
        (["history", "example.com"], {"turbohtml", "sitegauge.history.change_index"}),
        (["scan", "--no-browser", "-m", "html", "{url}"], {"sitegauge.metrics.content", "tempfile"}),
        (["scan", "--no-browser", "{url}"], {"asyncio"}),
    ],
)
def test_a_command_does_not_load_what_only_others_need(store, serve, words, unneeded):
    program = "import atexit, sys, sitegauge.__main__ as m; atexit.register(lambda: print(*sys.modules)); m.run()"
    url = serve({"/": "<title>Shop</title><p>Coffee"}).url()
    loaded = set(output_of(program, *(word.format(url=url) for word in words)).split())
    assert ("sitegauge.model.settings" in loaded, loaded & unneeded) == (True, set())
