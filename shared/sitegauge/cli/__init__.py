"""The command line. Each module in `commands` defines one command, imported only when it runs."""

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


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        guard_standard_streams()
        return super().main(*arguments, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(path.stem for path in Path(__file__).with_name("commands").glob("[a-z]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"sitegauge.cli.commands.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (UsageError, StoreError, Failure) as error:
            code = f" ({error.code})" if isinstance(error, Failure) else ""
            click.echo(f"Error: {printable(str(error), multiline=True)}{code}", err=True)
            sys.exit(1 if isinstance(error, Failure) else 2)
        except KeyboardInterrupt:
            sys.stdout.flush()
            try:
                if browsers := sys.modules.get("sitegauge.capture.browser.chromium"):  # else none was started
                    browsers.abandon_browsers()
            finally:
                os._exit(130)  # an ordinary exit would wait for the pages under way


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="sitegauge")
def main() -> None:
    """Measure websites from one page load, and keep their history."""
