"""Times every feature through each interface that offers it, cold and warm, on a small and a large input.

python -m benchmarks.interfaces [PART...]

A part is a metric's name, a key of `PARTS`, or `quick`, which stands for those in `QUICK`. By default, all run.
"""

import json
import os
import re
import shutil
import ssl
import sys
import tempfile
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial
from itertools import chain, count
from pathlib import Path
from urllib.parse import urlencode

import trustme

from benchmarks.advisories import retire_data
from benchmarks.check_sites import documentation, nginx
from benchmarks.harness import DOWNLOADS, debian_package
from benchmarks.history import filled_home, site_name
from benchmarks.interfaces_timing import calls, command
from sitegauge.history.findings.lists import FindingList
from sitegauge.metrics import find_metric, metric_names
from sitegauge.model import clock
from sitegauge.store.local import LocalStore
from tests.cloud import ROOT, Cloud, gateway_event, moto_server, sns_event
from tests.sites.server import Site

MODULES = {"css": "css_stats", "html": "html_stats"}
PAGES = {"32 kB": "en/mod/mod_deflate.html", "316 kB": "en/mod/core.html"}
BUDGETS = ["weight=5MB", "lcp=10s"]

_days = ((date(2001, 1, 1) + timedelta(number)).isoformat() for number in count())


def manual():
    return debian_package("apache2-doc") / "usr/share/doc/apache2-doc/manual"


def handbook():
    return debian_package("debian-handbook") / "usr/share/doc/debian-handbook/html/en-US"


@contextmanager
def manual_over_tls():
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with authority.cert_pem.tempfile() as file, Site(folder=manual(), tls=context) as site:
        os.environ["SSL_CERT_FILE"] = file
        yield site.url()
        del os.environ["SSL_CERT_FILE"]


def next_message(url, **fields):
    return lambda: sns_event({"domain": url, "date": next(_days), **fields})


def route(path, settings=None, function="api", **query):
    return calls(f"{function}.http", lambda: gateway_event(f"/api/v1/{path}", **query), settings)


def metric(name, moto):
    """Each metric is measured with or without the browser, as its route does it."""
    browser, mobile = not find_metric(name).prefers_served, find_metric(name).only_on == "mobile"
    module = MODULES.get(name, name.replace("-", "_"))
    function = module if (ROOT / "functions" / f"{module}.py").exists() else "scan"
    options = ["-m", name, *([] if browser else ["--no-browser"]), *(["--mobile"] if mobile else [])]
    fields = {"metric": name, "browser": browser, "profile": "mobile" if mobile else "desktop"}
    with manual_over_tls() if name == "certificate" else nginx(manual()) as base:
        for size, page in PAGES.items():
            keywords = {"url": (url := base + page), "metrics": name, "browser": browser, "mobile": mobile}
            yield (
                *(f"`{name}`", size, command("scan", url, *options)),
                calls("sitegauge.scan", keywords.copy),
                "" if name == "lighthouse" else route(f"metrics/{name}", function=function, url=url),
                calls(f"{function}.daily", next_message(url, **fields), Cloud.create(moto).settings),
            )


def scan(moto, mobile=False):
    with nginx(manual()) as base:
        for size, page in PAGES.items():
            message = next_message(url := base + page, profile="mobile" if mobile else "desktop")
            yield (
                *("`scan --mobile`" if mobile else "`scan`", size),
                command("scan", url, *(["--mobile"] if mobile else [])),
                calls("sitegauge.scan", {"url": url, "mobile": mobile}.copy),
                route("scan", function="scan", url=url, mobile=mobile),
                calls("scan.daily", message, Cloud.create(moto).settings),
            )


def budgets(moto):
    """The SNS handler takes budgets from the tracked site, so each of its calls collects another one for today."""
    options = [word for budget in BUDGETS for word in ("--budget", budget)]
    with nginx(manual()) as base, tempfile.TemporaryDirectory() as home:
        local, cloud = {"SITEGAUGE_HOME": home}, Cloud.create(moto).settings
        tracked = {page: [f"{base}{page}?copy={number}" for number in range(6)] for page in PAGES.values()}
        command("sites", "add", *(url for urls in tracked.values() for url in urls), *options, settings=cloud, rounds=1)
        for settings in local, cloud:
            command("advisories", "update", retire_data(), settings=settings, rounds=1)
        for size, page in PAGES.items():
            messages = (sns_event({"domain": url, "date": clock.today()}) for url in tracked[page])
            query = [("url", url := base + page), *(("budget", budget) for budget in BUDGETS)]
            request = gateway_event("/api/v1/scan") | {"rawQueryString": urlencode(query)}
            yield (
                *("`scan` with budgets and advisories", size, command("scan", url, *options, settings=local)),
                calls("sitegauge.scan", {"url": url, "budgets": BUDGETS}.copy, local),
                calls("scan.http", request.copy, cloud),
                calls("scan.daily", partial(next, messages), cloud),
            )


def without_outside_links(folder, name):
    """Returns a copy of the site that names no other host, since a scheduled check would contact it."""
    if not (copy := DOWNLOADS / "without-outside-links" / name).exists():
        unfinished = shutil.copytree(folder, copy.with_suffix(".part"), symlinks=True, dirs_exist_ok=True)
        for file in unfinished.rglob("*"):
            if file.is_symlink():
                file.unlink()
            elif file.suffix in (".html", ".css", ".svg", ".xml"):
                file.write_bytes(re.sub(rb"""(?i)(https?:|(?<=["'(=]))//[^\s"'<>)]+""", b"/", file.read_bytes()))
        unfinished.rename(copy)
    return copy


def check(moto):
    """The SNS handler is the scheduled check."""
    for name, original in ("handbook", handbook()), ("cmake", documentation("cmake-doc")):
        with nginx(folder := without_outside_links(original, name)) as base:
            yield (
                *("`check`", f"{sum(1 for _ in folder.rglob('*.html')):,} pages"),
                command("check", base, "--no-external"),
                calls("sitegauge.check", lambda base=base: [base]),
                "",
                calls("check.daily", next_message(base, task="check"), Cloud.create(moto).settings),
            )


def crawl(_):
    for pages in 12, 120:
        with nginx(handbook()) as base, tempfile.TemporaryDirectory() as folder:
            Path(folder, "search_config.csv").write_text(f"Domain,Path,parameters,Login\n{base[:-1]},/,,\n")
            (config := Path(folder, "config.json")).write_text(json.dumps({"MAX_PAGES": pages}))
            yield "`crawl`", f"{pages} pages", command("crawl", "--config", config, rounds=1)
            assert len(Path(folder, "result.csv").read_text().splitlines()) == pages + 1


def image(_):
    with nginx(handbook()) as base, tempfile.TemporaryDirectory() as folder:
        for size, url in ("47 kB", f"{base}images/ssh-R.png"), ("473 kB", f"{base}images/kde.png"):
            handler = route("images/optimize", function="optimize_image", url=url)
            yield "`image`", size, command("image", url, "-o", f"{folder}/out.webp"), "", handler


def histories():
    for sites, days in (100, 31), (1000, 365):
        yield f"{sites:,} sites, {days} days", {"SITEGAUGE_HOME": str(filled_home(sites, days))}


def history(_):
    site = site_name(77)
    features = {
        "`history`": (("history", site), f"sites/{site}/history"),
        "`changes`": (("changes",), "changes"),
        "`findings`": (("findings",), "findings"),
        "`overview technologies`": (("overview", "technologies"), "overview/technologies"),
        "`overview ranks`": (("overview", "ranks"), "overview/ranks"),
        "`health`": (("health",), "health"),
    }
    for name, (words, path) in features.items():
        for size, home in histories():
            yield name, size, command(*words, settings=home), "", route(path, home)


def report(_):
    *_, (_, home) = histories()
    month = str(date.fromisoformat(clock.today()).replace(day=1) - timedelta(1))[:7]
    site, group = site_name(77), "Client 1"
    for size, words, query in ("1 site", [site], {"site": site}), ("40 sites", ["--group", group], {"group": group}):
        in_command = command("report", *words, "--month", month, settings=home)
        yield "`report`", size, in_command, "", route("report", home, month=month, **query)


def export(_):
    """The command writes all the tables of a day, and the route sends one."""
    for size, home in histories():
        with tempfile.TemporaryDirectory() as folder:
            in_command = command("export", folder, "--since", clock.today(), settings=home)
        yield "`export` of a day", size, in_command, "", route("export/technologies", home)


def copied_histories():
    """These are for the features that write to the store."""
    for sites, days in (100, 31), (1000, 7):
        with tempfile.TemporaryDirectory() as home:
            shutil.copytree(filled_home(sites, days), home, dirs_exist_ok=True)
            yield f"{sites:,} sites, {days} days", {"SITEGAUGE_HOME": home}


def dismiss(_):
    for size, home in copied_histories():
        findings = FindingList(LocalStore(Path(home["SITEGAUGE_HOME"])))
        (site, rule), *others = {stored.site: stored.finding.rule for stored in findings}.items()
        requests = (gateway_event(f"/api/v1/sites/{key}/findings/dismiss", "POST", {"rule": it}) for key, it in others)
        in_command = command("dismiss", site, rule, settings=home, rounds=1)
        yield "`dismiss`", size, in_command, "", calls("api.http", partial(next, requests), home)


def advisories(_):
    for size, home in copied_histories():
        yield "`advisories update`", size, command("advisories", "update", retire_data(), settings=home, rounds=1)


PARTS = {
    "scan": scan,
    "budgets": budgets,
    "mobile": partial(scan, mobile=True),
    **{name: partial(metric, name) for name in metric_names()},
    **{part.__name__: part for part in (check, crawl, image, history, report, export, dismiss, advisories)},
}
QUICK = "history report export dismiss advisories scan budgets mobile certificate content indexability resources check"

if __name__ == "__main__":
    wanted = " ".join(sys.argv[1:] or PARTS).replace("quick", QUICK).split()
    if unknown := set(wanted) - PARTS.keys():
        sys.exit(f"There is no part {', '.join(unknown)}. The parts are: quick, {', '.join(PARTS)}")
    heading = ("Feature", "Input", "Command", "Python", "HTTP handler", "SNS handler")
    with tempfile.TemporaryDirectory() as home, moto_server() as moto:
        os.environ |= {"SITEGAUGE_ALLOW": "127.0.0.1", "SITEGAUGE_HOME": home, "AWS_DEFAULT_REGION": "eu-west-1"}
        os.environ |= {"AWS_ACCESS_KEY_ID": "x", "AWS_SECRET_ACCESS_KEY": "x"}
        # Each row is printed as it is measured, so that a run that is cut short still gives a table.
        for row in chain([heading, ["---"] * len(heading)], *(PARTS[name](moto) for name in wanted)):
            print("|", " | ".join((*row, "", "", "")[: len(heading)]), "|", flush=True)
