"""`sitegauge replay` measures stored captures again."""

import json
import sys

import click

from sitegauge.cli.options import day_option, format_option
from sitegauge.cli.progress import with_progress
from sitegauge.history.replay import RESULTS, Replay, Replayed, sites_with_history
from sitegauge.metrics import metric_names, select_metrics
from sitegauge.model.profile import HistoryKey, history_keys
from sitegauge.model.settings import Settings
from sitegauge.model.target import Target
from sitegauge.model.text import counted, printable
from sitegauge.store.opening import open_store

_WORDS = {"no_capture": "without a capture to use"}


@click.command("replay", epilog=f"Metrics: {', '.join(metric_names())}.")
@click.argument("site", required=False)
@click.option("-m", "--metrics", "names", metavar="NAME,NAME", multiple=True, help="Run only these.")
@day_option("--since", "The first day to replay.")
@day_option("--until", "The last day to replay.")
@format_option("text", "json")
def command(site: str | None, names: tuple[str, ...], since: str | None, until: str | None, format_: str) -> None:
    """Run metrics again over the stored captures of one site or of all.

    No site is contacted. New values take the place of the stored ones, and the changes are worked out anew.
    """
    settings = Settings.from_environment()
    store = open_store(settings)
    replay = Replay(store, settings, select_metrics(names or metric_names()), since, until)
    sites = history_keys(Target.parse(site).key) if site else sites_with_history(store)
    days = problems = 0
    for replayed in with_progress(map(replay.of_site, sites), len(sites), "Replaying"):
        if replayed.days:
            click.echo(json.dumps(replayed.to_dict()) if format_ == "json" else _line(replayed))
        for problem in replayed.problems:
            click.echo(printable(f"✗ {HistoryKey.parse(replayed.site).label}  {problem}"), err=True)
        days, problems = days + replayed.days, problems + len(replayed.problems)
    if not days:
        click.echo("No day is stored to replay. `sitegauge daily` and `sitegauge scan --save` keep captures.", err=True)
    sys.exit(1 if problems else 0)


def _line(replayed: Replayed) -> str:
    counts = [f"{replayed.results[each]:,} {_WORDS.get(each, each)}" for each in RESULTS if replayed.results[each]]
    site = HistoryKey.parse(replayed.site).label
    return printable(f"{site}  {counted(replayed.days, 'day')}: {', '.join(counts) or 'nothing to measure'}")
