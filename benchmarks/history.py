"""The feeds and the views over 1,000 sites and 365 days in SQLite, and what keeping and replaying captures costs.

python -m benchmarks.history
"""

import os
import random
import shutil
import sqlite3
import statistics
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from subprocess import DEVNULL

from benchmarks.harness import DOWNLOADS, SITEGAUGE, debian_package, print_table, run_process, seconds
from sitegauge.history.change_index import updating_index
from sitegauge.history.days import records_of
from sitegauge.model import clock
from sitegauge.store.local import LocalStore
from sitegauge.tracking.tracked_site import TrackedSite
from tests.days import failed_report, report
from tests.environment import current_settings
from tests.sites.server import Site as Server

ORIGINALS = 20
_GENERATORS = ("WordPress 6.{}", "Drupal 1{}", "Hugo 0.12{}.0", "Gatsby 5.{}.0", "Ghost 5.{}", "Joomla! 4.{}")
_SERVICES = (
    "www.googletagmanager.com/gtm.js",
    "www.google-analytics.com/analytics.js",
    "js.stripe.com/v3/",
    "static.hotjar.com/c/hotjar-1.js",
    "connect.facebook.net/en_US/fbevents.js",
    "widget.intercom.io/widget/a",
    "cdn.segment.com/analytics.js",
    "plausible.io/js/script.js",
    "js.hs-scripts.com/1.js",
    "cdn.cookielaw.org/scripttemplates/otSDKStub.js",
    "www.google.com/recaptcha/api.js",
    "maps.googleapis.com/maps/api/js",
)
_DAILY = "vitals,headers"


def site_name(number):
    return f"site-{number:04}.example"


def filled_home(sites=1000, days=365):
    """A SITEGAUGE_HOME whose last day is today. Twenty sites are measured and digested, and the others are copies."""
    home = DOWNLOADS / f"history-{sites}x{days}"
    stamp = home / "filled"
    if not stamp.exists() or stamp.read_text() != clock.today():
        shutil.rmtree(home, ignore_errors=True)
        dates = [str(date.fromisoformat(clock.today()) - timedelta(age)) for age in reversed(range(days))]
        store = LocalStore(home)
        for number in range(min(ORIGINALS, sites)):
            write_site(store, site_name(number), dates, random.Random(number))
        copy_sites(home, sites)
        tracked = (
            TrackedSite(name, f"https://{name}/", dates[0], group=f"Client {number // 40}")
            for number, name in enumerate(map(site_name, range(sites)))
        )
        store.entries.put("site", {site.key: site.to_entry() for site in tracked})
        stamp.write_text(clock.today())
    return home


def write_site(store, site, dates, chance):
    """It is rebuilt about once a month, fails on one day in fifty, and has one build in five go out with noindex."""
    look = steady = None
    known = set()
    with store.together(), updating_index(store, current_settings(), site, dates[0], failed_report(site).metrics):
        for today in dates:
            if look is None or chance.random() < 1 / 30:
                look = new_look(chance)
                steady = report(site, **look)
            timed = report(site, _DAILY, **look, first_byte=chance.randint(8, 40) * 10, lcp=chance.randint(9, 15) * 100)
            whole = replace(steady, metrics=steady.metrics | timed.metrics)
            whole = failed_report(site) if chance.random() < 1 / 50 else whole
            records, blobs = records_of(replace(whole, captured_at=f"{today}T01:00:00Z"))
            store.blobs.put_compressed({name: blobs[name] for name in blobs.keys() - known})
            known |= blobs.keys()
            store.days.write(site, today, records)


def new_look(chance):
    services = [f"https://{url}" for url in chance.sample(_SERVICES, 9)]
    generator = chance.choice(_GENERATORS).format(chance.randrange(3))
    tags = "".join(f'<script src="{url}"></script>' for url in services)
    tags += '<meta name="robots" content="noindex">' if chance.random() < 1 / 5 else ""
    return {
        "title": f"The shop of number {chance.randrange(3)}",
        "body": f'<meta name="generator" content="{generator}">{tags}' + "<p><a href=/a>A</a>" * chance.randint(50, 99),
        "css": "".join(f".c{number}{{color:#{chance.getrandbits(24):06x}}}" for number in range(30)),
        "background": f"#{chance.getrandbits(24):06x}",
        "jquery": chance.choice(["3.6.0", "3.7.1"]),
        "headers": {"Server": "nginx/1.25.3"} | chance.choice([{}, {"X-Frame-Options": "DENY"}]),
        "scripts": {url: chance.randint(20_000, 90_000) for url in services},
    }


def copy_sites(home, sites):
    with closing(sqlite3.connect(home / "history.sqlite")) as database, database:
        database.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; PRAGMA cache_size = -400000")
        database.execute("CREATE TEMP TABLE copies (original, copy)")
        copies = [(site_name(number % ORIGINALS), site_name(number)) for number in range(ORIGINALS, sites)]
        database.executemany("INSERT INTO copies VALUES (?, ?)", copies)
        database.execute("CREATE TEMP TABLE originals AS SELECT *, entry ->> 'site' AS site FROM entries")
        database.execute("UPDATE originals SET site = key WHERE site IS NULL")
        database.execute("CREATE INDEX temp.by_site ON originals (site)")
        # Day by day, as sweeps write them, so that one site's rows lie far apart in the file.
        for (today,) in database.execute("SELECT DISTINCT date FROM records ORDER BY date").fetchall():
            database.execute(
                """INSERT INTO records SELECT copy, date, metric, replace(record, original, copy)
                   FROM copies CROSS JOIN records ON site = original AND date = ?""",
                [today],
            )
        database.execute(
            """INSERT INTO entries SELECT kind, replace(key, original, copy), replace(entry, original, copy), NULL
               FROM copies CROSS JOIN originals ON site = original"""
        )


def _time_routes(home):
    from starlette.testclient import TestClient

    from tests.environment import create_app

    os.environ["SITEGAUGE_HOME"] = str(home)
    long_ago = date.fromisoformat(clock.today()) - timedelta(300)
    paths = [
        "changes",
        f"changes?metric=css-colors&until={long_ago}&limit=1000",
        f"sites/{site_name(777)}/changes",
        f"sites/{site_name(777)}/changes?format=csv",
        *(f"overview/{view}{query}" for view in ("sites", "technologies", "ranks") for query in ("", "?format=csv")),
        "overview/moves",
        "overview/moves?name=jquery",
    ]
    rows = []
    with TestClient(create_app()) as client:
        for path in paths:
            times = [
                1000 * seconds(lambda path=path: client.get(f"/api/v1/{path}").raise_for_status()) for _ in range(9)
            ]
            rows.append((f"`{path}`", round(statistics.median(times)), round(max(times))))
    print_table(("Route", "Median, ms", "Slowest, ms"), *rows)
    commands = ("changes", "overview technologies", "overview ranks --format csv")
    times = [statistics.median(run_process(SITEGAUGE, *each.split()).wall for _ in range(5)) for each in commands]
    print_table(
        ("Command", "Whole process, ms"), *((f"`{a}`", round(1000 * b)) for a, b in zip(commands, times, strict=True))
    )


def _time_captures(days=10):
    """Of a real site: Python's documentation, from Debian."""
    folder = debian_package("python3.11-doc") / "usr/share/doc/python3.11/html"
    with tempfile.TemporaryDirectory() as home, Server(folder=folder) as server:
        os.environ["SITEGAUGE_HOME"] = home
        run_process(SITEGAUGE, "sites", "add", server.url("/library/functions.html"))
        sizes, loads = [], []
        for number in range(1, days + 1):
            loads.append(run_process(SITEGAUGE, "daily", "--date", f"2026-01-{number:02}", stderr=DEVNULL).wall)
            sizes.append(sum(path.stat().st_size for path in Path(home, "blobs").rglob("*.*")))
        replayed = run_process(SITEGAUGE, "replay")
        print(replayed.output, file=sys.stderr)
    figures = sizes[0] / 1e3, (sizes[-1] - sizes[0]) / (days - 1) / 1e3, statistics.median(loads), replayed.wall / days
    print_table(("First day, kB", "Each further day, kB", "Collecting a day, s", "Replaying a day, s"), figures)


if __name__ == "__main__":
    _time_routes(filled_home())
    _time_captures()
