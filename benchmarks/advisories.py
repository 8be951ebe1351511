"""Finds vulnerable library versions beside retire.js, on the same scripts and with the same data.

python -m benchmarks.advisories [releases] [applications] [flagging]
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import tomllib
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta
from hashlib import sha256
from pathlib import Path

import sitegauge
from benchmarks.applications import loading
from benchmarks.applications.application import GROUPS, declarations, read_application
from benchmarks.applications.installing import install
from benchmarks.applications.running import running
from benchmarks.findings import network
from benchmarks.harness import DOWNLOADS, debian_package, npm_packages, print_table
from sitegauge.history.days import History
from sitegauge.history.reflagging import reflag_sites
from sitegauge.metrics.technologies.conclusions import versions_of
from sitegauge.model import clock
from sitegauge.model.advisories import ADVISORY_RULES, RETIRE, VULNERABLE_VERSION, technology_key
from sitegauge.model.settings import Settings
from sitegauge.scanning.advisories.names import RETIRE_LIBRARIES
from sitegauge.scanning.advisories.update import update_advisories
from tests.days import report
from tests.sites.server import Site

PEER = DOWNLOADS / "advisories" / "peer" / "node_modules"
DATA = PEER / "@salesforce/code-analyzer-retirejs-engine/vulnerabilities/RetireJsVulns.json"
RELEASES = tomllib.loads(Path(__file__).with_name("advisories_releases.toml").read_text())
LABELS = {"known": "known", "aside": "kept aside"}
SITES = 10_000


def retire_data():
    """Installs retire.js, and returns a file of its advisories."""
    npm_packages("advisories/peer", "retire@5.7.0", "@salesforce/code-analyzer-retirejs-engine@0.32.0")
    return DATA


def release_script(release, file):
    """Returns that script of the release. Its folder's name is a hash, since retire.js reads versions from paths."""
    folder = DOWNLOADS / "advisories" / "releases" / f"r{sha256(release.encode()).hexdigest()[:12]}"
    if not (script := folder / Path(file).name).exists():
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run(["npm", "pack", "--silent", release], cwd=scratch, check=True, stdout=subprocess.DEVNULL)
            with tarfile.open(*Path(scratch).iterdir()) as archive:
                [member] = {each for each in archive.getnames() if each.partition("/")[2] == file}
                folder.mkdir(parents=True, exist_ok=True)
                script.write_bytes(archive.extractfile(member).read())
    return script


def retire_findings(folder):
    """Returns each script's vulnerable versions, each with the way in which retire.js knew it."""
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "found.json")
        options = ["--jsrepo", DATA, "--nocache", "--exitwith", "0", "--outputformat", "json", "--outputpath", output]
        subprocess.run([PEER / ".bin/retire", "--path", folder, *options], check=True, cwd=scratch)
        found = json.loads(output.read_text())["data"]
    return {
        Path(each["file"]): {
            (RETIRE_LIBRARIES.get(result["component"], result["component"]), result["version"]): result["detection"]
            for result in each["results"]
            if result.get("vulnerabilities")
        }
        for each in found
    }


def compare(subject, theirs, scanned):
    """Yields a verdict on each vulnerable version that either found, with the reason for a miss."""
    value = scanned.metrics["technologies"].value
    seen = {technology_key(each["name"]): each for each in value["technologies"]}
    flagged = {each.subject: each.rule for each in scanned.findings if each.rule in ADVISORY_RULES}
    ours = {tuple(name.rsplit(" ", 1)) for name, rule in flagged.items() if rule == VULNERABLE_VERSION}
    keys = {(technology_key(name), version) for name, version in ours}
    for (name, version), detection in sorted(theirs.items()):
        technology = seen.get(technology_key(name))
        if (technology_key(name), version) in keys:
            yield "both", subject, f"{name} {version}", ""
            continue
        if technology is None:
            reason = "the library is not recognised"
        elif version not in (versions := versions_of(technology)):
            reason = f"our version is {', '.join(versions) or 'unknown'}"
        elif technology["name"] in value["brought_in"]:
            reason = "a third party brings it in"
        else:
            reason = "the version is not sure, or only unsupported"
        yield "retire", subject, f"{name} {version}", f"By its {detection}; {reason}"
    their_keys = {(technology_key(name), version) for name, version in theirs}
    for name, version in sorted(ours):
        if (technology_key(name), version) not in their_keys:
            yield "ours", subject, f"{name} {version}", "Only sitegauge finds it"


def on_releases(group):
    """Each script is the only one on a page that is loaded without a browser, so only its bytes and its name count."""
    scripts = {release: release_script(release, file) for release, file in RELEASES[group].items()}
    theirs = retire_findings((DOWNLOADS / "advisories" / "releases").resolve())
    for release, script in scripts.items():
        with Site({"/": f'<script src="{script.name}"></script>'}, folder=script.parent) as site:
            scanned = sitegauge.scan(site.url(), ["technologies"], browser=False)
        yield from compare(release, theirs.get(script.resolve(), {}), scanned)


def on_applications(applications, scratch):
    for application in applications:
        with running(application) as url:
            loading.save(loading.visit(application, url), scratch / "loaded")
            scanned = sitegauge.scan(url, ["technologies"], timeout=90)
        for folder in list((scratch / "loaded").glob("[0-9]*")):  # retire.js would take the number for a version
            folder.rename(folder.with_name(f"file{folder.name}"))
        by_script = retire_findings(scratch / "loaded").values()
        yield from compare(application.name, {key: how for each in by_script for key, how in each.items()}, scanned)


def print_verdicts(sets):
    rows = []
    for label, verdicts in sets.items():
        count = Counter(verdict for verdict, *_ in verdicts)
        rows.append((label, count["both"] + count["retire"], count["both"], count["ours"]))
    print_table(("Scripts", "retire.js finds", "Of those, sitegauge finds", "Only sitegauge finds"), *rows)
    differences = [row for verdicts in sets.values() for verdict, *row in verdicts if verdict != "both"]
    print_table(("Where", "Vulnerable version", "Why it differs"), *differences)


def time_flagging(scratch):
    """A third of the sites have a vulnerable jQuery, and a third a safe one."""
    settings = Settings(chosen_home=str(scratch / "many"))
    history, yesterday = History.open(settings), str(date.fromisoformat(clock.today()) - timedelta(1))
    looks = [report(metrics="page,technologies", jquery=version) for version in ("3.4.1", "3.7.1", None)]
    with history.store.together():
        for number in range(SITES):
            history.save(replace(looks[number % 3], url=f"https://s{number}.example/"), yesterday)
    data, rows = json.loads(DATA.read_text()), []
    for label in ("The first update", "A new advisory that affects no site"):
        data["jquery"]["vulnerabilities"].append({"below": f"0.0.{len(rows) + 1}"})
        (file := scratch / "data.json").write_text(json.dumps(data))
        started = time.perf_counter()
        update_advisories(settings, {RETIRE: str(file)})
        rows.append((label, f"{reflag_sites(history.store, settings):,}", time.perf_counter() - started))
    print_table((f"{SITES:,} stored sites", "Sites flagged", "Seconds"), *rows)


def download(applications):
    """Nothing can be downloaded once the network is isolated."""
    retire_data()
    debian_package("libnss3-tools")
    for group in RELEASES.values():
        for release, file in group.items():
            release_script(release, file)
    for application in applications:
        install(application)


def main():
    parts = sys.argv[1:] or ["releases", "applications", "flagging"]
    applications = [read_application(file) for file in declarations().values() if "applications" in parts]
    if not network.is_isolated():
        download(applications)
        network.restart_isolated()
    scratch = Path(tempfile.mkdtemp())
    try:
        network.Network(scratch)
        os.environ["SITEGAUGE_HOME"] = str(scratch / "sitegauge")
        [update] = update_advisories(Settings.from_environment(), {RETIRE: str(DATA)})
        if update.error or update.problems:
            sys.exit(f"The data could not be read whole: {update}")
        sets = {}
        for group in GROUPS if "releases" in parts else ():
            sets[f"{len(RELEASES[group])} releases, {LABELS[group]}"] = list(on_releases(group))
        for group in GROUPS:
            if chosen := [each for each in applications if each.group == group]:
                sets[f"{len(chosen)} applications, {LABELS[group]}"] = list(on_applications(chosen, scratch))
        if sets:
            print_verdicts(sets)
        if "flagging" in parts:
            time_flagging(scratch)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main()
