"""The CPU time of matching, beside wappalyzer-core on the same rules and pages; and of getting the rules ready.

python -m benchmarks.technologies_speed
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.harness import DOWNLOADS, debian_package, npm_packages, print_table, side_by_side
from benchmarks.technologies_sites.bundles import HERE, bundled_sites
from benchmarks.technologies_sites.frameworks import framework_site
from sitegauge.metrics.technologies.conclusions import technologies_from
from sitegauge.metrics.technologies.ruleset import Ruleset, ruleset_for
from sitegauge.metrics.technologies.sightings import find_sightings
from sitegauge.model.settings import Settings
from sitegauge.scanning.pack_files import load_pack, load_packs
from sitegauge.scanning.packs import add_pack
from tests.builders import URL, page

ROUNDS = 5
HEADERS = {"server": "nginx/1.25.3", "content-type": "text/html", "cache-control": "max-age=60"}
# What a scan has imported by the time it needs the rules is not counted. Our own modules and libraries are.
# The garbage collector is set as the command and the Lambda functions set it.
COLD_START = """
import pathlib, sys, time, sitegauge.metrics.metric
from sitegauge.model.garbage_collector import collect_garbage_rarely
collect_garbage_rarely()
started = time.process_time()
from sitegauge.metrics.technologies.ruleset import ruleset_for
from sitegauge.scanning.pack_files import load_packs
rules = ruleset_for({"fingerprints": load_packs(tuple(map(pathlib.Path, sys.argv[1:])))})
for signal in "header", "cookie", "meta":
    rules.by_key(signal)
for signals in ["dom", "html"], ["html"], ["script"], ["css"], ["load"], ["script-url"], ["request"], ["url"]:
    rules.searching(*signals).automaton
print((time.process_time() - started) * 1000)
"""


def pages():
    """Each as markup, scripts by URL, and style sheets."""
    manual = (debian_package("git-doc") / "usr/share/doc/git-doc/git-log.html").read_text()
    bundles = {f"{URL}{site.name}.js": (site.folder / "app.js").read_text() for site in bundled_sites([(3, "vite")])}
    yield "A page of a manual", manual, {}, []
    for label, name in ("A Next.js site", "next-15"), ("jQuery, plugins and Bootstrap", "files-3"):
        folder = framework_site(name).folder
        html = (folder / "index.html").read_text()
        files = {f"{URL}{file.relative_to(folder)}": file for file in folder.rglob("*.*") if file.name in html}
        scripts = {url: file.read_text() for url, file in files.items() if file.suffix == ".js"}
        yield label, html, scripts, [file.read_text() for file in files.values() if file.suffix == ".css"]
    yield "The manual with 13 bundles", manual, bundles, []


def our_match(rules, html, scripts, css):
    def once():
        started = time.process_time()
        technologies_from(
            find_sightings(page(html, scripts=scripts, css=css, headers=HEADERS), rules), rules.rules, URL
        )
        return (time.process_time() - started) * 1000

    return statistics.median(once() for _ in range(ROUNDS))


def peer_times(pack, html="", scripts=None, css=()):
    peer = npm_packages("technologies/peer", "wappalyzer@6.10.66", "wappalyzer-core@6.10.66")
    items = {
        "url": URL,
        "html": html,
        "scripts": "\n".join((scripts or {}).values()),
        "scriptSrc": list(scripts or {}),
        "css": "\n".join(css),
        "headers": {name: [value] for name, value in HEADERS.items()},
    }
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        Path(file.name).write_text(json.dumps(items))
        command = ["node", HERE / "wappalyzer_core.cjs", peer, pack, file.name, str(ROUNDS)]
        return json.loads(subprocess.check_output(command))


def cold_start(*packs):
    # With compiled bytecode, as in any installation.
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(DOWNLOADS / "technologies/bytecode")}
    return float(subprocess.check_output([sys.executable, "-c", COLD_START, *packs], env=os.environ | bytecode))


def main():
    packs = DOWNLOADS / "technologies/packs"
    add_pack(Settings(fingerprints=str(packs)), "wappalyzer")
    pack = packs / "wappalyzer"
    same_rules, all_rules = Ruleset({"wappalyzer": load_pack(pack)}), ruleset_for({"fingerprints": load_packs((pack,))})
    rows = []
    for label, *content in pages():
        contenders = {
            "peer": lambda content=content: peer_times(pack, *content)["match"],
            "same": partial(our_match, same_rules, *content),
            "all": partial(our_match, all_rules, *content),
        }
        ms = side_by_side(contenders, rounds=3)
        html, scripts, css = content
        size = f"{sum(map(len, (html, *scripts.values(), *css))) // 1000:,} KB"
        rows.append([label, size, round(ms["peer"]), ms["same"], f"{ms['peer'] / ms['same']:.0f}×", ms["all"]])
    print_table(["Page", "Size", "wappalyzer-core", "sitegauge", "Ratio", "sitegauge with its own rules too"], *rows)

    loads = {
        "sitegauge, its own rules": cold_start,
        "sitegauge, its own rules and the MIT pack": partial(cold_start, pack),
        "wappalyzer-core, the MIT pack": lambda: peer_times(pack)["load"],
    }
    print_table(["Rules ready in a new process", "CPU ms"], *side_by_side(loads, rounds=9).items())


if __name__ == "__main__":
    main()
