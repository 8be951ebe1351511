"""Defines the options with which `scan` and `check` sign in."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from sitegauge.scanning.sign_in import SignIn


def sign_in_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --auth, --login and --session to a command, which receives them as the one argument `sign_in`."""

    @click.option(
        "--auth",
        metavar="DOMAIN=NAME:PASSWORD",
        multiple=True,
        envvar="SITEGAUGE_AUTH",
        help="HTTP credentials for that domain alone. Also SITEGAUGE_AUTH.",
    )
    @click.option("--login", is_flag=True, help="Use the token in access_token, or the session of `sitegauge login`.")
    @click.option("--session", type=click.Path(dir_okay=False, path_type=Path), help="Use this saved session.")
    @wraps(command)
    def with_sign_in(*, auth: tuple[str, ...], login: bool, session: Path | None, **others: Any) -> None:
        passwords = dict(entry.partition("=")[::2] for entry in auth)
        if not all(":" in password for password in passwords.values()):
            raise click.UsageError("--auth takes DOMAIN=NAME:PASSWORD")
        command(sign_in=SignIn(passwords, login, session), **others)

    return with_sign_in
