"""Finds the technologies of sites built from npm, beside Wappalyzer's browser driver.

python -m benchmarks.technologies_accuracy [--tuning] [--details]
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack

import sitegauge
from benchmarks.harness import DOWNLOADS, npm_packages, print_table
from benchmarks.technologies_sites.bundles import HELD_OUT, HERE, TUNING, bundled_sites
from benchmarks.technologies_sites.frameworks import framework_names, framework_site
from sitegauge.model.settings import Settings
from sitegauge.scanning.packs import add_pack
from tests.sites.server import Site

# True of a site or of its build, but not something that the truth lists. They count for nobody and against nobody.
NOT_JUDGED = {"Node.js", "TypeScript", "Babel", "Priority Hints"}


def our_findings(urls, *, browser, packs):
    os.environ["SITEGAUGE_FINGERPRINTS"] = str(packs)
    outcomes = [sitegauge.scan(url, ["technologies"], browser=browser).metrics["technologies"] for url in urls]
    if failed := [outcome for outcome in outcomes if outcome.source != ("rendered" if browser else "served")]:
        raise RuntimeError(failed[0])
    return [{each["name"]: each["version"] for each in outcome.value["technologies"]} for outcome in outcomes]


def wappalyzer_findings(urls):
    peer = npm_packages("technologies/peer", "wappalyzer@6.10.66", "wappalyzer-core@6.10.66")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile, Site() as dead_end:
        # The driver's own flags turn web security off. These keep it on, and leave the browser only loopback.
        flags = f"--no-sandbox --disable-gpu --user-data-dir={profile} --proxy-server=127.0.0.1:{dead_end.port}"
        chromium = os.environ.get("SITEGAUGE_CHROMIUM") or shutil.which("chromium-headless-shell")
        environment = os.environ | {"CHROMIUM_BIN": chromium, "CHROMIUM_ARGS": flags}
        found = json.loads(subprocess.check_output(["node", HERE / "wappalyzer.cjs", peer, *urls], env=environment))
    return [found[url] for url in urls]


def judge(site, found):
    """A verdict for each technology that is there or was reported."""
    reported = {name.lower(): (name, version) for name, version in found.items() if name not in NOT_JUDGED}
    for name, versions in site.truth.items():
        _, version = reported.pop(name.lower(), (None, False))
        yield "true", name
        yield "missed" if version is False else "found", name
        if name in site.versioned:
            yield "versioned", name
            yield "exact" if version in versions else "no exact version", name
        # "3" is not exact for 3.4.1, but neither is it wrong.
        if version and not any(f"{true}.".startswith(f"{version}.") for true in versions):
            yield "wrong version", f"{name} {version}"
    yield from (("false", name) for name, _ in reported.values())


def row(detector, sites, findings):
    verdicts = [
        (*verdict, site.name) for site, found in zip(sites, findings, strict=True) for verdict in judge(site, found)
    ]
    if "--details" in sys.argv:
        for verdict, name, site in sorted(verdicts):
            if verdict in ("missed", "no exact version", "wrong version", "false"):
                print(f"{detector}: {verdict}: {name} in {site}", file=sys.stderr)
    count = Counter(verdict for verdict, _, _ in verdicts)
    return [
        detector,
        f"{count['found']} of {count['true']} ({count['found'] / count['true']:.1%})",
        f"{count['exact']} of {count['versioned']} ({count['exact'] / count['versioned']:.1%})",
        count["wrong version"],
        count["false"],
    ]


def main():
    held_out = "--tuning" not in sys.argv
    sites = [*bundled_sites(HELD_OUT if held_out else TUNING), *map(framework_site, framework_names(held_out))]
    no_packs, mit_pack = DOWNLOADS / "technologies/no-packs", DOWNLOADS / "technologies/packs"
    add_pack(Settings(fingerprints=str(mit_pack)), "wappalyzer")
    with ExitStack() as servers:
        urls = [servers.enter_context(Site(folder=site.folder)).url() for site in sites]
        rows = [
            row("sitegauge", sites, our_findings(urls, browser=True, packs=no_packs)),
            row("sitegauge, with the MIT pack", sites, our_findings(urls, browser=True, packs=mit_pack)),
            row("sitegauge `--no-browser`", sites, our_findings(urls, browser=False, packs=no_packs)),
            row("Wappalyzer 6.10.66, in a browser", sites, wappalyzer_findings(urls)),
        ]
    print(f"{len(sites)} {'held-out' if held_out else 'tuning'} sites\n")
    print_table(["Detector", "Found", "Exact version, of those that carry one", "Wrong version", "False"], *rows)


if __name__ == "__main__":
    main()
