"""`html` beside cheerio on real pages, and the memory of a scan without the browser."""

import json
import os
import subprocess
from functools import partial
from pathlib import Path

from benchmarks.harness import (
    SITEGAUGE,
    debian_package,
    npm_packages,
    print_table,
    run_process,
    seconds,
    side_by_side,
)
from sitegauge.metrics.html import measure
from sitegauge.model.garbage_collector import collect_garbage_rarely
from tests.builders import page
from tests.sites.server import Site

PACKAGES = ("python3.11-doc", "postgresql-doc-15", "git-doc")


def cheerio(paths):
    environment = os.environ | {"NODE_PATH": str(npm_packages("cheerio", "cheerio@1.1.2") / "node_modules")}
    script = Path(__file__).with_name("html_cheerio.js")
    listed = json.dumps(list(map(str, paths)))
    return json.loads(subprocess.check_output(["node", script], input=listed, text=True, env=environment))


def compare(package):
    paths = sorted(path for path in debian_package(package).rglob("*.html") if path.is_file())[::3]
    bodies = [path.read_bytes() for path in paths]

    def ours():
        return [measure(page(body)) for body in bodies]

    pairs = zip(ours(), cheerio(paths)["counts"], strict=True)
    equal = sum(all(own[key] == other[key] for key in other) for own, other in pairs)
    times = side_by_side({"ours": partial(seconds, ours), "cheerio": lambda: cheerio(paths)["wall"]}, rounds=5)
    size = sum(map(len, bodies)) / 1e6
    return package, len(paths), size, equal, times["ours"], times["cheerio"], times["cheerio"] / times["ours"]


def memory(megabytes):
    """The library reference of Python's docs, as one page."""
    folder = debian_package("python3.11-doc") / "usr/share/doc/python3.11/html"
    joined = b"".join(path.read_bytes() for path in sorted(folder.glob("library/*.html")))
    with Site({"/library/all.html": joined[: int(megabytes * 1e6)]}, folder=folder) as site:
        run = run_process(SITEGAUGE, "scan", "--no-browser", site.url("/library/all.html"))
    assert run.status == 0, run.output
    return megabytes, run.wall, round(run.peak_mb)


if __name__ == "__main__":
    collect_garbage_rarely()  # as the command and the handlers do
    print_table(("Page, MB", "`scan --no-browser`, s", "Peak memory, MB"), *map(memory, (0.5, 5, 25)))
    heading = ("Pages from", "Pages", "MB", "Equal counts", "sitegauge, s", "cheerio, s", "Ratio")
    print_table(heading, *map(compare, PACKAGES))
