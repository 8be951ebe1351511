"""Is the feed of changes quiet under noise, and does it tell real changes on their day?"""

import argparse
import json
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from importlib import import_module
from pathlib import Path

from benchmarks.changes import originals, peer, report
from benchmarks.changes.scoring import score, score_alarms
from benchmarks.changes.staging import DAYS, SITES, Stage, to_https
from benchmarks.findings import manuals, network
from benchmarks.findings.front import Front
from benchmarks.findings.tracking import sitegauge
from benchmarks.harness import debian_package
from tests.applications.install import install as install_applications

_RECORD = "benchmark.json"
"""Lies in the home folder, with what the scoring needs beside the feed."""


def names_of(site):
    return {site.name, "aside" if site.is_kept_aside else "known", "rendered" if site.browser else "served"}


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.changes", description=__doc__)
    parser.add_argument("names", nargs="*", help="sites, or the groups known, aside, rendered and served")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="make this new folder the SITEGAUGE_HOME")
    parser.add_argument("--replay", type=Path, metavar="FOLDER", help="only replay and score a copy of a kept folder")
    parser.add_argument("--score", type=Path, metavar="FOLDER", help="only score a kept folder as it is")
    parser.add_argument("--only", choices=("sitegauge", "peer"), help="run only one of the two monitors")
    parser.add_argument("--seed", type=int, default=1, help="for the noise")
    arguments = parser.parse_args()
    if unknown := set(arguments.names).difference(*map(names_of, SITES)):
        parser.error(f"Nothing is called {', '.join(sorted(unknown))}")
    if arguments.keep and arguments.keep.exists():
        parser.error(f"{arguments.keep} exists already")
    return arguments


def collect(stage, sites, home):
    """Returns each host's document requests, day by day, and how often a site was not collected."""
    stage.visitor, failures = "sitegauge", 0
    for switch, browser in (("--browser", True), ("--no-browser", False)):
        if urls := [site.url for site in sites if site.browser == browser]:
            sitegauge(home, "sites", "add", *urls, switch)
    for day in range(1, DAYS + 1):
        stage.day = day
        (ledger,) = listed(home, "daily", "--date", str(stage.date()), "--timeout", "120")
        print(f"Day {day}: {ledger['collected']} of {len(sites)} collected", file=sys.stderr)
        for problem in ledger["sites"]:  # A site that was not collected must not pass for a quiet one.
            print(f"NOT COLLECTED on day {day}: {problem}")
        failures += len(ledger["sites"])
    days = range(1, DAYS + 1)
    return {site.host: [stage.documents["sitegauge", site.host, day] for day in days] for site in sites}, failures


def run_monitors(arguments, sites, home, folder):
    first_date = datetime.now(UTC).date() - timedelta(days=DAYS)
    record = {"first_date": str(first_date), "loads": {}, "alarms": {}}
    with Front(network.Network(folder)).listening(without_tls=to_https) as front:
        originals.save_applications()
        for site in sites:  # Faulty staging must stop the run, and not look like a site that is down.
            for day in range(1, DAYS + 1):
                site.load(day, first_date, day, arguments.seed)
        stage = Stage(front, sites, first_date, arguments.seed)
        if arguments.only != "peer":
            record["loads"], record["failures"] = collect(stage, sites, home)
            (home / _RECORD).write_text(json.dumps(record))
        if arguments.only != "sitegauge":
            record["alarms"] = peer.alarm_days(stage, sites, DAYS, folder)
            (home / _RECORD).write_text(json.dumps(record))


def listed(home, *words):
    return [json.loads(line) for line in sitegauge(home, *words, "--format", "json").splitlines()]


def replayed(home, copy, urls=()):
    shutil.copytree(home, copy)
    for words in [("replay", url) for url in urls] or [("replay",)]:
        sitegauge(copy, *words)
    return copy


def print_scores(sites, home):
    record = json.loads((home / _RECORD).read_text())

    def number(day):
        return day and (date.fromisoformat(day) - date.fromisoformat(record["first_date"])).days + 1

    lines = listed(home, "changes")
    lines = [line | {"day": number(line["date"]), "since_day": number(line["since"])} for line in lines]
    findings = listed(home, "findings", "--all") if " findings " in sitegauge(home, "--help") else []
    findings = [each | {"day": number(each["since"]), "last_day": number(each["until"])} for each in findings]
    scores = [
        score(site, *([each for each in found if each["site"] == site.host] for found in (lines, findings)))
        for site in sites
        if site.host in record["loads"]
    ]
    peer_scores = [score_alarms(site, record["alarms"][site.host]) for site in sites if site.host in record["alarms"]]
    if not scores and not peer_scores:
        sys.exit("The folder holds none of these sites")
    report.print_details(scores)
    report.print_sites(scores, record["loads"])
    return report.print_groups(scores, peer_scores, record["loads"]) and not record.get("failures")


def replays_agree(home, folder):
    """Replays two copies at once. If each gives the collected feed, so does a replay of a replay."""
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda name: listed(replayed(home, folder / name), "changes"), ("first", "second"))
    as_collected = first == listed(home, "changes")
    print(f"Two replays give the same feed: {first == second}. It is the collected feed: {as_collected}.")
    return first == second and as_collected


def run(arguments, sites, folder):
    if arguments.score:
        return print_scores(sites, arguments.score.resolve())
    if arguments.replay:
        urls = [site.url for site in sites] if arguments.names else ()
        return print_scores(sites, replayed(arguments.replay, folder / "replayed", urls))
    home = (arguments.keep or folder / "sitegauge").resolve()
    home.mkdir(parents=True)
    run_monitors(arguments, sites, home, folder)
    is_met = print_scores(sites, home)
    sys.stdout.flush()
    return (arguments.only == "peer" or replays_agree(home, folder)) and is_met


def main():
    for file in sorted(Path(__file__).parent.glob("sites*.py")):
        import_module(f"benchmarks.changes.{file.stem}")
    arguments = parse_arguments()
    sites = [site for site in SITES if not arguments.names or names_of(site).intersection(arguments.names)]
    if not (arguments.replay or arguments.score or network.is_isolated()):
        install_applications()
        manuals.install()
        debian_package("libnss3-tools")
        if arguments.only != "sitegauge":
            peer.install()
        network.restart_isolated()
    with tempfile.TemporaryDirectory() as folder:
        if not run(arguments, sites, Path(folder)):
            sys.exit("The aims are not met")


if __name__ == "__main__":
    main()
