"""Runs sitegauge and Wappalyzer on pages. For each page, both give the versions of each technology by its name."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import sitegauge
from benchmarks.harness import npm_packages
from tests.sites.server import Site


def chromium_path():
    return os.environ.get("SITEGAUGE_CHROMIUM") or shutil.which("chromium-headless-shell")


def our_findings(urls, *, browser, packs):
    os.environ["SITEGAUGE_FINGERPRINTS"] = str(packs)
    outcomes = [sitegauge.scan(url, ["technologies"], browser=browser).metrics["technologies"] for url in urls]
    if failed := [outcome for outcome in outcomes if outcome.source != ("rendered" if browser else "served")]:
        raise RuntimeError(failed[0])
    return [{each["name"]: _versions(each) for each in outcome.value["technologies"]} for outcome in outcomes]


def _versions(technology):
    return sorted({each["version"] for each in (technology, *technology.get("copies", ())) if each["version"]})


def install_wappalyzer():
    return npm_packages("technologies/peer", "wappalyzer@6.10.66", "wappalyzer-core@6.10.66")


def wappalyzer_findings(urls):
    command = ["node", Path(__file__).with_name("wappalyzer.cjs"), install_wappalyzer(), *urls]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile, Site() as dead_end:
        # The driver's own flags turn web security off. These keep it on, and leave the browser only loopback.
        flags = f"--no-sandbox --disable-gpu --user-data-dir={profile} --proxy-server=127.0.0.1:{dead_end.port}"
        environment = os.environ | {"CHROMIUM_BIN": chromium_path(), "CHROMIUM_ARGS": flags}
        found = json.loads(subprocess.check_output(command, env=environment))
    return [{name: [version] if version else [] for name, version in found[url].items()} for url in urls]
