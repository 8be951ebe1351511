"""Collects a small history from loopback sites, and keeps it as a sample of this release's formats.

When a release stores anything new, run `python -m tests.formats.make release-0.3.0`.
An earlier sample is never made again.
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
from sitegauge.model.target import Target
from sitegauge.scanning.login import save_session
from sitegauge.scanning.sign_in import session_path
from sitegauge.store.cloud import CloudStore
from tests.advisories.sources import as_json, flaw, products, repository
from tests.cloud import Cloud, moto_server
from tests.environment import current_settings
from tests.formats.answers import DAYS, answer
from tests.sites.server import Reply, Site, redirect


def run(*words):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0 or words[0] in ("daily", "crawl"), result.output  # those meet broken pages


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


def collect(site, scratch):
    """Fills the store that the settings name, and returns what the commands then say about it."""
    shop, news, blog = site.url("/"), site.url("/news"), site.url("/blog")
    (listed := scratch / "sites.csv").write_text(f"URL,Group,Country\n{news},Papers,NZ\n{blog},Papers,PE\n")
    site.routes["/flaws"] = as_json(repository(flaw(1, below="3.8.0")))
    site.routes["/ends"] = as_json(products(jquery={"3": DAYS[1]}))
    for number, date in enumerate(DAYS):
        site.routes |= pages_on(number)
        with patch("sitegauge.model.clock.today", return_value=date):
            if number == 0:
                settings = ["--group", "Shops", "--mobile", "--check", "--budget", "weight=1kB", "--expect", "Shop"]
                run("sites", "add", shop, *settings)
                run("sites", "import", listed, "--no-browser")
            if number == 1:
                run("advisories", "update", site.url("/flaws"), "--end-of-life", site.url("/ends"))
            if number == 2:
                run("dismiss", shop, "budget")
                run("sites", "remove", blog)
            run("daily")
    commands = ["sites list", "changes", "findings --all", "overview sites", "overview technologies", "overview moves"]
    commands += [*(f"history {url}" for url in (shop, news, blog)), f"history --mobile {shop}"]
    commands += [f"health --date {date}" for date in DAYS]
    return json.dumps({each: answer(each) for each in commands}, indent=1) + "\n"


def add_pack(scratch):
    (pack := scratch / "sample.json").write_text(json.dumps({"Shopkeeper": {"headers": {"X-Shopkeeper": ""}}}))
    run("fingerprints", "add", pack)


def crawl(site, folder):
    (folder / "search_config.csv").write_text(f"Domain,Path,parameters,Login\n{site.url('')},/,,")
    (folder / "config.json").write_text(json.dumps({"DEPTH": -1, "RETRY_COUNT": 0}))
    run("crawl", "--config", folder / "config.json")
    return (folder / "crawler_state.jsonl").read_bytes()


def log_in(site):
    finished, target = threading.Event(), Target.parse(site.url("/welcome"))
    page = "<script>localStorage.theme = 'dark'</script><img src=/arrived>"
    site.routes["/welcome"] = Reply(page, headers={"Set-Cookie": "visitor=sample; HttpOnly"})
    site.routes["/arrived"] = lambda _: finished.set()
    with patch.dict(os.environ, SITEGAUGE_CHROMIUM=shutil.which("chromium-headless-shell") or ""):
        save_session(target, session_path(target, current_settings()), finished, current_settings())


def keep(archive, files):
    with ZipFile(archive, "w", ZIP_DEFLATED) as packed:
        for name, content in sorted(files.items()):
            packed.writestr(name, content)


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def make(sample, scratch, site, aws):
    home = scratch / "home"
    os.environ.update(SITEGAUGE_HOME=str(home), SITEGAUGE_ALLOW="127.0.0.1", SITEGAUGE_WEBHOOK=site.url("/hook"))
    (sample / "answers.json").write_text(collect(site, scratch))
    run("export", scratch / "export", "--until", DAYS[1])
    keep(sample / "export.zip", files_in(scratch / "export"))
    with patch.dict(os.environ, SITEGAUGE_TABLE=aws.table, SITEGAUGE_BUCKET=aws.bucket):
        (sample / "answers-aws.json").write_text(collect(site, scratch))
    blobs = CloudStore(aws.table, aws.bucket).blobs
    objects = {f"bucket/{name}": blobs.get(name) for name in blobs.names("")}
    keep(sample / "aws.zip", objects | {"table.json": json.dumps(aws.items())})
    log_in(site)
    add_pack(scratch)
    (home / "machine-id").unlink()
    keep(sample / "home.zip", files_in(home))
    (sample / "crawler_state.jsonl").write_bytes(crawl(site, scratch))


if __name__ == "__main__":
    (sample := Path(__file__).with_name(sys.argv[1])).mkdir()
    for name in [name for name in os.environ if name.startswith(("SITEGAUGE_", "AWS_"))]:
        del os.environ[name]
    with TemporaryDirectory() as scratch, Site({"/hook": "ok"}) as site, moto_server() as endpoint:
        keys = {"AWS_ACCESS_KEY_ID": "testing", "AWS_SECRET_ACCESS_KEY": "testing", "AWS_EC2_METADATA_DISABLED": "true"}
        os.environ.update(keys, AWS_ENDPOINT_URL=endpoint, AWS_DEFAULT_REGION="eu-west-1")
        make(sample, Path(scratch), site, Cloud.create(endpoint))
