"""Every feature through each interface that offers it, cold and warm, on a small and a ten times larger input.

No code was tuned on these inputs. Name features to time only those.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from itertools import count, pairwise
from pathlib import Path
from statistics import median

from benchmarks.check_sites import documentation, nginx
from benchmarks.harness import SITEGAUGE, debian_package, print_table, run_process
from benchmarks.history import filled_home, site_name
from sitegauge.metrics import find_metric, metric_names
from tests.cloud import Cloud, gateway_event, moto_server, sns_event

ROUNDS = 3
WARM_CALLS = 3
MODULES = {"css": "css_stats", "html": "html_stats"}

_days = ((date(2001, 1, 1) + timedelta(number)).isoformat() for number in count())


def command(*words, settings=None, rounds=ROUNDS):
    runs = [
        run_process(SITEGAUGE, *map(str, words), env=os.environ | (settings or {}), stderr=subprocess.DEVNULL)
        for _ in range(rounds)
    ]
    assert all(run.status == 0 or (words[0] in ("check", "crawl") and run.status == 1) for run in runs), words
    return f"{1000 * median(run.wall for run in runs):,.0f} ({max(run.peak_mb for run in runs):.0f})"


def calls(function, arguments, settings=None, rounds=ROUNDS):
    """`arguments()` gives those of the next call. Cold is from the start of the process to the first result."""
    cold, warm, peaks = [], [], []
    for _ in range(rounds):
        order = json.dumps([function, [arguments() for _ in range(1 + min(rounds, WARM_CALLS))]])
        caller, started = Path(__file__).with_name("interfaces_caller.py"), time.time()
        run = run_process(sys.executable, caller, order, env=os.environ | (settings or {}))
        assert run.status == 0, function
        assert '"failures":{"' not in run.output, run.output
        ends = json.loads(run.output.splitlines()[-1])
        cold.append(ends[0] - started)
        warm += [end - start for start, end in pairwise(ends)]
        peaks.append(run.peak_mb)
    return f"{1000 * median(cold):,.0f} / {1000 * median(warm):,.0f} ({max(peaks):.0f})"


def metric_cells(name, url, cloud):
    """`scan` is all that share one load. Each has the source that its route has."""
    only = None if name == "scan" else name
    browser = not (only and find_metric(name).prefers_served)
    module = MODULES.get(name, name.replace("-", "_"))
    rounds = 1 if name == "lighthouse" else ROUNDS
    options = [*(["-m", name] if only else []), *([] if browser else ["--no-browser"])]
    request = gateway_event(f"/api/v1/metrics/{name}" if only else "/api/v1/scan", url=url)

    def message():
        return sns_event({"domain": url, "date": next(_days), "browser": browser})

    return (
        command("scan", url, "--format", "json", *options, rounds=rounds),
        calls("sitegauge.scan", lambda: [url, only, browser], rounds=rounds),
        "" if name == "lighthouse" else calls(f"{module}.http", lambda: request),
        calls(f"{module}.daily", message, cloud.settings, rounds),
    )


def metric(name):
    with nginx(debian_package("apache2-doc") / "usr/share/doc/apache2-doc/manual") as base, moto_server() as moto:
        cloud = Cloud.create(moto)
        for size, page in ("32 kB", "mod_deflate"), ("316 kB", "core"):
            yield f"`{name}`", size, *metric_cells(name, f"{base}en/mod/{page}.html", cloud)


def handbook():
    return debian_package("debian-handbook") / "usr/share/doc/debian-handbook/html/en-US"


def check():
    for folder in handbook(), documentation("cmake-doc"):
        with nginx(folder) as base:
            size = f"{sum(1 for _ in folder.rglob('*.html')):,} pages"
            in_python = calls("sitegauge.check", lambda base=base: [base])
            yield "`check`", size, command("check", base, "--no-external"), in_python


def crawl():
    for pages in 12, 120:
        with nginx(handbook()) as base, tempfile.TemporaryDirectory() as folder:
            Path(folder, "search_config.csv").write_text(f"Domain,Path,parameters,Login\n{base[:-1]},/,,\n")
            (config := Path(folder, "config.json")).write_text(json.dumps({"MAX_PAGES": pages}))
            yield "`crawl`", f"{pages} pages", command("crawl", "--config", config, rounds=1)
            assert len(Path(folder, "result.csv").read_text().splitlines()) == pages + 1


def image():
    with nginx(handbook()) as base, tempfile.TemporaryDirectory() as folder:
        for size, url in ("47 kB", f"{base}images/ssh-R.png"), ("473 kB", f"{base}images/kde.png"):
            request = gateway_event("/api/v1/images/optimize", url=url)
            handler = calls("optimize_image.http", lambda request=request: request)
            yield "`image`", size, command("image", url, "-o", f"{folder}/out.webp"), "", handler


def history():
    site = site_name(77)
    features = {
        "`history`": (("history", site), f"sites/{site}/history"),
        "`changes`": (("changes",), "changes"),
        "`overview`": (("overview", "technologies"), "overview/technologies"),
        "`health`": (("health",), "health"),
    }
    for name, (words, route) in features.items():
        for sites in 100, 1000:
            home, request = {"SITEGAUGE_HOME": str(filled_home(sites))}, gateway_event(f"/api/v1/{route}")
            handler = calls("api.http", lambda request=request: request, home)
            yield name, f"{sites:,} sites", command(*words, settings=home), "", handler


if __name__ == "__main__":
    others = {feature.__name__: feature for feature in (check, crawl, image, history)}
    wanted = sys.argv[1:] or ["scan", *metric_names(), *others]
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"SITEGAUGE_ALLOW": "127.0.0.1", "SITEGAUGE_HOME": home, "AWS_DEFAULT_REGION": "eu-west-1"}
        os.environ |= {"AWS_ACCESS_KEY_ID": "x", "AWS_SECRET_ACCESS_KEY": "x"}
        heading = ("Feature", "Input", "Command", "Python", "HTTP handler", "SNS handler")
        rows = [row for name in wanted for row in (others[name]() if name in others else metric(name))]
    print_table(heading, *((*row, "", "", "")[: len(heading)] for row in rows))
