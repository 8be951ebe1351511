"""`sitegauge install` gets Chromium and Lighthouse."""

from functools import partial

import click

from sitegauge.model.settings import Settings

_say = partial(click.echo, err=True)


@click.group("install")
def command() -> None:
    """Get the programs that pip cannot install."""


@command.command()
def browser() -> None:
    """Get a headless Chromium, if none is found."""
    from sitegauge.scanning.install import install_browser

    _say(f"Chromium {install_browser(Settings.from_environment(), _say)} is ready")


@command.command()
def lighthouse() -> None:
    """Get Lighthouse from npm."""
    from sitegauge.scanning.install import install_lighthouse

    _say(f"Lighthouse is ready in {install_lighthouse(Settings.from_environment(), _say)}")
