"""Collects a small history from loopback sites, and keeps it as a sample of this release's formats.

When a format gets a new version, run `python -m tests.formats.make format-2`. An earlier sample is never made again.
"""

import json
import os
import shutil
import sys
import threading
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch
from zipfile import ZIP_DEFLATED, ZipFile

from click.testing import CliRunner

from sitegauge.cli import main
from sitegauge.history.days import History
from sitegauge.model.target import Target
from sitegauge.scanning.login import save_session
from sitegauge.scanning.sign_in import session_path
from sitegauge.store.cloud import CloudStore
from sitegauge.store.local import LocalStore
from sitegauge.tracking.messages.webhook import announce
from sitegauge.tracking.sites import Sites
from sitegauge.tracking.sweep import Sweep
from sitegauge.tracking.tasks import plan_day
from sitegauge.tracking.tracked_site import SiteRequest
from tests.cloud import Cloud, moto_server
from tests.environment import current_settings
from tests.formats.answers import DAYS, answer
from tests.sites.server import Reply, Site, redirect


class TwinHistory(History):
    """Stores each load in two back ends."""

    def __init__(self, store, twin):
        super().__init__(store, current_settings())
        self.twin = twin

    def save(self, report, date, *, refresh=False):
        super().save(report, date, refresh=refresh)
        History(self.twin, current_settings()).save(report, date, refresh=refresh)


def pages_on(day):
    """The shop gets a new look on the second day, when the news are down. The blog lacks a style sheet."""
    title, color, jquery = ("Shop", "#fde68a", "3.6.0") if day == 0 else ("Shop: Café & more", "#1e3a8a", "3.7.1")
    head = "<!doctype html><html lang=en><meta charset=utf-8>"
    shop = f"{head}<title>{title}</title><link rel=stylesheet href=/shop.css><script src=/lib.js></script>"
    news = f"{head}<title>News {'ABC'[day]}</title><a href=/gone>Old</a>"
    return {
        "/": Reply(f"{shop}<h1>{title}</h1><a href=/news>News</a>", headers={} if day else {"X-Frame-Options": "DENY"}),
        "/shop.css": f"body{{background:{color}}}" + "".join(f".m{size}{{margin:{size}px}}" for size in range(80)),
        "/lib.js": f"window.jQuery = {{fn: {{jquery: '{jquery}'}}}}",
        "/news": redirect("/news/today"),
        "/news/today": Reply("Down", 503) if day == 1 else news,
        "/blog": f"{head}<title>Blog</title><link rel=stylesheet href=/gone.css><p>Hello",
    }


def collect(site, local, cloud):
    shop, news, blog = site.url("/"), site.url("/news"), site.url("/blog")
    for number, date in enumerate(DAYS):
        site.routes |= pages_on(number)
        with patch("sitegauge.model.clock.today", return_value=date):
            for store in (local, cloud):
                sites = Sites(store.entries)
                if number == 0:
                    sites.add([SiteRequest.parse(shop)], named_on="another-machine")
                    sites.add([SiteRequest.parse(url, browser=False) for url in (news, blog)])
                if number == 2:
                    sites.remove(Target.parse(blog).key)
            plan_day(cloud, date)
            sweep = Sweep(TwinHistory(local, cloud), date, concurrency=1)
            list(sweep.run())
            for store in (local, cloud):
                announce(store, sweep.ledger(), current_settings())
    return shop, news, blog


def crawl(site, folder):
    (folder / "search_config.csv").write_text(f"Domain,Path,parameters,Login\n{site.url('')},/,,")
    (folder / "config.json").write_text(json.dumps({"DEPTH": -1, "RETRY_COUNT": 0}))
    CliRunner().invoke(main, ["crawl", "--config", str(folder / "config.json")], catch_exceptions=False)
    return (folder / "crawler_state.jsonl").read_bytes()


def log_in(site):
    finished, target = threading.Event(), Target.parse(site.url("/welcome"))
    page = "<script>localStorage.theme = 'dark'</script><img src=/arrived>"
    site.routes["/welcome"] = Reply(page, headers={"Set-Cookie": "visitor=sample; HttpOnly"})
    site.routes["/arrived"] = lambda _: finished.set()
    with patch.dict(os.environ, SITEGAUGE_CHROMIUM=shutil.which("chromium-headless-shell") or ""):
        save_session(target, session_path(target), finished, current_settings())


def keep(archive, files):
    with ZipFile(archive, "w", ZIP_DEFLATED) as packed:
        for name, content in sorted(files.items()):
            packed.writestr(name, content)


def make(sample, scratch, site, aws):
    home = scratch / "home"
    os.environ.update(SITEGAUGE_HOME=str(home), SITEGAUGE_ALLOW="127.0.0.1", SITEGAUGE_WEBHOOK=site.url("/hook"))
    cloud = CloudStore(aws.table, aws.bucket)
    urls = collect(site, LocalStore(home), cloud)
    log_in(site)
    (home / "machine-id").unlink()
    files = {str(path.relative_to(home)): path.read_bytes() for path in home.rglob("*") if path.is_file()}
    keep(sample / "home.zip", files)
    objects = {f"bucket/{name}": cloud.blobs.get(name) for name in cloud.blobs.names("")}
    keep(sample / "aws.zip", objects | {"table.json": json.dumps(aws.items())})
    (sample / "crawler_state.jsonl").write_bytes(crawl(site, scratch))
    commands = ["sites list", "changes", "overview sites", "overview technologies", "overview moves"]
    commands += [*(f"history {url}" for url in urls), *(f"health --date {date}" for date in DAYS)]
    (sample / "answers.json").write_text(json.dumps({each: answer(each) for each in commands}, indent=1) + "\n")


if __name__ == "__main__":
    (sample := Path(__file__).with_name(sys.argv[1])).mkdir()
    for name in [name for name in os.environ if name.startswith(("SITEGAUGE_", "AWS_"))]:
        del os.environ[name]
    with TemporaryDirectory() as scratch, Site({"/hook": "ok"}) as site, moto_server() as endpoint:
        keys = {"AWS_ACCESS_KEY_ID": "testing", "AWS_SECRET_ACCESS_KEY": "testing", "AWS_EC2_METADATA_DISABLED": "true"}
        os.environ.update(keys, AWS_ENDPOINT_URL=endpoint, AWS_DEFAULT_REGION="eu-west-1")
        make(sample, Path(scratch), site, Cloud.create(endpoint))
