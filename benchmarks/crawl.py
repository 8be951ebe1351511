"""`sitegauge crawl` beside a plain playwright crawler that waits for `networkidle`, and its memory over many pages."""

import csv
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import SITEGAUGE, print_table, run_process, tree_memory_mb
from tests.sites.server import Reply, Site

CACHED = {"Cache-Control": "max-age=3600"}


def application(pages):
    """Each page has a style sheet and a script. That fetches shared and own JSON, and then adds the links."""

    def page(seen):
        number = int(seen.path.strip("/") or 0)
        frame = "<iframe src=/frame.html></iframe>" if number % 7 == 3 else ""
        return (
            f"<!doctype html><link rel=stylesheet href=/app.css><h1>{number}</h1>{frame}<script src=/app.js></script>"
        )

    def children(seen):
        number = int(seen.path.partition("?")[2] or 0)
        return json.dumps([child for child in range(5 * number + 1, 5 * number + 6) if child < pages])

    script = """fetch('/user.json').then((answer) => answer.json());
        fetch('/children.json?' + location.pathname.slice(1)).then((answer) => answer.json()).then((found) =>
            document.body.insertAdjacentHTML('beforeend', found.map((n) => `<a href=/${n}>${n}</a>`).join('')))"""
    shared = {"/app.css": "h1{color:teal}", "/app.js": script, "/user.json": "{}", "/frame.html": "<p>Frame"}
    routes = {path: Reply(body, headers=CACHED) for path, body in shared.items()}
    return Site({**routes, "/children.json": children, "*": page}, latency=0.02)


def configure(folder, site, connections):
    (folder / "search_config.csv").write_text(f"Domain,Path,parameters,Login\n{site.url()},/,,\n")
    (folder / "config.json").write_text(json.dumps({"MAX_CONNECTIONS": connections, "DEPTH": -1}))
    return [SITEGAUGE, "crawl", "--config", str(folder / "config.json")]


def compare(connections, pages=200):
    with application(pages) as site, tempfile.TemporaryDirectory() as name:
        ours = run_process(*configure(Path(name), site, connections), stderr=subprocess.DEVNULL)
        with Path(name, "result.csv").open(newline="") as file:
            counts = {row[1]: [int(row[2]), int(row[3])] for row in list(csv.reader(file))[1:]}
        plain = run_process(sys.executable, Path(__file__).with_name("crawl_plain.py"), site.url(), str(connections))
    equal = sum(counts.get(path) == count for path, count in json.loads(plain.output).items())
    return connections, len(counts), equal, ours.wall, plain.wall, plain.wall / ours.wall


def memory(pages=1000):
    peaks = {}
    with application(pages) as site, tempfile.TemporaryDirectory() as name:
        with subprocess.Popen(configure(Path(name), site, 4), stdout=sys.stderr, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                part = min(sum(path.startswith("/children") for path in site.paths), pages - 1) // 200
                peaks[part] = max(peaks.get(part, 0), tree_memory_mb(process.pid))
                time.sleep(1)
        assert process.returncode == 0
    print_table(("Pages", *(f"to {200 * part + 200:,}" for part in peaks)), ("Peak, MB", *map(round, peaks.values())))


if __name__ == "__main__":
    sections = sys.argv[1:] or ["speed", "memory"]
    if "speed" in sections:
        heading = ("Pages at once", "Pages", "Equal counts", "sitegauge, s", "Plain playwright, s", "Ratio")
        print_table(heading, *map(compare, (2, 4, 8)))
    if "memory" in sections:
        memory()
