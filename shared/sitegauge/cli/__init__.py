"""The command line. Each module in `commands` defines the command of its name, and is imported only when that runs."""

import ast
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from sitegauge.cli.streams import guard_standard_streams
from sitegauge.model.failure import Failure, StoreError, UsageError
from sitegauge.model.text import printable
from sitegauge.model.version import __version__

_COMMANDS_FOLDER = Path(__file__).with_name("commands")
_DEFAULTS_FILE = Path("sitegauge.toml")


class _Commands(click.Group):
    """Finds each command by the name of its file, and turns our errors into messages and exit codes."""

    def main(self, *arguments: Any, **options: Any) -> Any:
        guard_standard_streams()
        # On Windows, click would replace a pattern such as `--exclude *.pdf` by the names of files.
        return super().main(*arguments, windows_expand_args=False, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(path.stem for path in _COMMANDS_FOLDER.glob("[a-z]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"sitegauge.cli.commands.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Lists the commands from their docstrings, since importing them would load most of the library."""
        described = [click.Command(name, help=_docstring_of_command(name)) for name in self.list_commands(ctx)]
        click.Group(commands=described).format_commands(ctx, formatter)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (UsageError, StoreError, Failure) as error:
            code = f" ({error.code})" if isinstance(error, Failure) else ""
            click.echo(f"Error: {printable(str(error), multiline=True)}{code}", err=True)
            if isinstance(error, UsageError) and (ctx.default_map or {}).get(ctx.invoked_subcommand or ""):
                click.echo(f"The options include those in {_DEFAULTS_FILE}.", err=True)
            sys.exit(1 if isinstance(error, Failure) else 2)
        except KeyboardInterrupt:
            sys.stdout.flush()
            try:
                if browsers := sys.modules.get("sitegauge.capture.browser.chromium"):  # else none was started
                    browsers.abandon_browsers()
            finally:
                os._exit(130)  # an ordinary exit would wait for the pages under way


def _docstring_of_command(name: str) -> str | None:
    module = ast.parse((_COMMANDS_FOLDER / f"{name}.py").read_bytes())
    [command] = (node for node in module.body if isinstance(node, ast.FunctionDef) and node.name == "command")
    return ast.get_docstring(command)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="sitegauge")
@click.option("--no-config", is_flag=True, help=f"Do not read {_DEFAULTS_FILE}.")
@click.pass_context
def main(context: click.Context, no_config: bool) -> None:
    """Measure websites from one page load, and keep their history."""
    if not no_config and _DEFAULTS_FILE.is_file():
        from sitegauge.cli.defaults_file import read_defaults

        context.default_map = read_defaults(_DEFAULTS_FILE, context)
