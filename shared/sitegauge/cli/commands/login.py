"""`sitegauge login` saves a browser session for later runs."""

import os
import sys
import threading
from pathlib import Path

import click

from sitegauge.model.settings import Settings
from sitegauge.model.target import Target
from sitegauge.scanning.sign_in import session_path


@click.command("login")
@click.argument("url")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Save the session to this file.")
def command(url: str, output: Path | None) -> None:
    """Sign in to a site in a browser, and save the session for scan, check and crawl."""
    from sitegauge.scanning.login import save_session

    target, finished = Target.entered(url), threading.Event()
    settings = Settings.from_environment()
    path = output or session_path(target, settings)
    threading.Thread(target=_await_enter, args=[finished], daemon=True).start()
    click.echo("Sign in in the browser. Then press Enter here, or close the window.", err=True)
    for refusal in save_session(target, path, finished, settings):
        click.echo(f"Refused: {refusal}", err=True)
    click.echo(f"Saved to {path}. Use it with {f'--session {output}' if output else '--login'}.", err=True)


def _await_enter(finished: threading.Event) -> None:
    # Unbuffered, since a thread that waits on sys.stdin would hold its lock while Python exits.
    if os.read(sys.stdin.fileno(), 100):
        finished.set()
