"""`sitegauge crawl` counts the requests of each page of an application."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sitegauge.cli.progress import with_progress
from sitegauge.model.secrets.redaction import mask_parameters
from sitegauge.model.settings import Settings
from sitegauge.model.text import counted, printable

if TYPE_CHECKING:
    from sitegauge.crawling.run import Crawl


@click.command("crawl")
@click.option("--config", "config_file", type=click.Path(path_type=Path), default="config.json", show_default=True)
@click.option("--restart", is_flag=True, help="Back up the state file, and visit every known page again.")
@click.option("--retry", is_flag=True, help="Visit only the pages that failed.")
def command(config_file: Path, restart: bool, retry: bool) -> None:
    """Walk an application in a browser, and count each page's HTML and JSON requests.

    Run it again to continue where it stopped. The counts go to result.csv. To begin, write two files:

    \b
    config.json         {"DEPTH": 2, "MAX_CONNECTIONS": 4}
    search_config.csv   Domain,Path,parameters,Login
                        example.com,/,,
    """
    if restart and retry:
        raise click.UsageError("Give --restart or --retry, not both")
    from sitegauge.crawling.config import read_config
    from sitegauge.crawling.run import Crawl

    with Crawl(
        read_config(config_file),
        Settings.from_environment(),
        "restart" if restart else "retry" if retry else "continue",
    ) as crawl:
        for url, count in with_progress(crawl.run(), lambda: crawl.visited + crawl.waiting, "Crawling"):
            counts = "failed" if count.html < 0 else f"{count.html} HTML, {count.json} JSON"
            click.echo(printable(mask_parameters(f"{counts:<17} {url}  {count.error}".rstrip())), err=True)
    sys.exit(0 if _print_summary(crawl) else 1)


def _print_summary(crawl: "Crawl") -> bool:
    """Prints how the crawl ended. Returns False if a page failed or the crawl reached MAX_PAGES."""
    pages = crawl.state.pages.values()
    rows, failed = sum(page.count is not None for page in pages), sum(page.has_failed for page in pages)
    click.echo(f"Visited {counted(crawl.visited, 'page')}. {crawl.config.results} has {counted(rows, 'row')}.")
    if failed:
        click.echo(f"{counted(failed, 'page')} failed. --retry visits only those.")
    if left := crawl.due:
        click.echo(f"{counted(left, 'known page')} left for another run.")
    elif not (crawl.visited or failed or crawl.state.is_full):
        click.echo("The crawl was complete already. --restart visits every page again.")
    for url, reason in crawl.traps.items():
        click.echo(printable(f"Left a trap at {url}: {reason}"))
    if left_alone := crawl.left_alone:
        click.echo(f"Left alone {counted(len(left_alone), 'link')} that may act. ALLOW_ACTIONS can let one through.")
        for url, reason in left_alone.items():
            click.echo(printable(f"  {mask_parameters(url)}: {reason}"))
    if crawl.state.is_full:
        click.echo(f"MAX_PAGES stopped the crawl at {counted(len(pages), 'page')}. Raise it, and run again.")
    return not failed and not crawl.state.is_full
