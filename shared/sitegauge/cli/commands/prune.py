"""`sitegauge prune` removes old days from the local store."""

import click

from sitegauge.history.retention import prune
from sitegauge.model.failure import UsageError
from sitegauge.model.settings import Settings
from sitegauge.store.local import LocalStore
from sitegauge.store.local.shelf import FileShelf
from sitegauge.store.opening import open_store


@click.command("prune")
@click.option(
    "--trust-database",
    is_flag=True,
    help="Prune although history.sqlite is not the one that the files were stored for. Files that it does not know go.",
)
def command(trust_database: bool) -> None:
    """Remove days older than SITEGAUGE_RETENTION_DAYS, and files that no day needs.

    Without that setting every day stays. With it, `sitegauge daily` does this too.
    """
    settings = Settings.from_environment()
    if not isinstance(store := open_store(settings), LocalStore):
        raise UsageError("On AWS, days and files expire by themselves: see the stack's RetentionDays")
    click.echo(prune(store, settings.retention_days, trust_database=trust_database))
    FileShelf(settings.home).prune(settings.retention_days)
