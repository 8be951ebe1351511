"""Finds the technologies of real applications from the registries, beside Wappalyzer's browser driver."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

from benchmarks.applications import loading, scoring
from benchmarks.applications.application import FOLDER, GROUPS, declarations, read_application
from benchmarks.applications.installing import install
from benchmarks.applications.running import running
from benchmarks.findings import network
from benchmarks.harness import debian_package, print_table
from benchmarks.technologies_sites.detectors import install_wappalyzer, our_findings, wappalyzer_findings
from sitegauge.model.settings import Settings
from sitegauge.scanning.packs import add_pack

# A pack is indexed by the code that adds it, so checkouts that share their downloads each keep their own.
PACK, NO_PACK = FOLDER / "packs" / Path(__file__).parents[2].name, FOLDER / "no-packs"
DETECTORS = {
    "pack": ("sitegauge, with the MIT pack", partial(our_findings, browser=True, packs=PACK)),
    "own": ("sitegauge, without it", partial(our_findings, browser=True, packs=NO_PACK)),
    "no-browser": ("sitegauge `--no-browser`, with the pack", partial(our_findings, browser=False, packs=PACK)),
    "wappalyzer": ("Wappalyzer 6.10.66, in a browser", wappalyzer_findings),
}


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.applications", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"applications, or the groups {' and '.join(GROUPS)}")
    only = "run only this, and not the check of the truth, which is called proofs; may be repeated"
    parser.add_argument("-d", "--detector", action="append", choices=[*DETECTORS, "proofs"], help=only)
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="save what each page loads, and a screenshot")
    parser.add_argument("--run", metavar="COMMAND", help="run this shell command beside each application, at $URL")
    arguments = parser.parse_args()
    files = declarations()
    if unknown := set(arguments.names).difference(files, GROUPS):
        parser.error(f"Nothing is called {', '.join(sorted(unknown))}. The applications are {', '.join(files)}")
    wanted = set(arguments.names or GROUPS)
    arguments.applications = [
        read_application(file) for name, file in files.items() if {name, file.parent.name} & wanted
    ]
    arguments.detector = arguments.detector or ([] if arguments.run or arguments.save else [*DETECTORS, "proofs"])
    return arguments


def download(arguments):
    """Nothing can be downloaded once the network is isolated."""
    debian_package("libnss3-tools")
    for application in arguments.applications:
        install(application)
    if arguments.run or {"pack", "no-browser"}.intersection(arguments.detector):
        add_pack(Settings(fingerprints=str(PACK)), "wappalyzer")
    if "wappalyzer" in arguments.detector:
        install_wappalyzer()


def examine(application, url, arguments):
    """Returns each detector's verdicts, and prints its faults."""
    if arguments.save or "proofs" in arguments.detector:
        visit = loading.visit(application, url)
        if arguments.save:
            loading.save(visit, arguments.save / application.name)
        if faults := list(loading.faults(application, visit)):
            raise RuntimeError("; ".join(faults))
    if arguments.run:
        variables = {"URL": url, "NAME": application.name, "SITEGAUGE_FINGERPRINTS": str(PACK)}
        subprocess.run(arguments.run, shell=True, env=os.environ | variables)
    verdicts = {}
    for detector in filter(arguments.detector.__contains__, DETECTORS):
        [found] = DETECTORS[detector][1]([url])
        verdicts[detector] = list(scoring.judge(application, found))
        for fault in scoring.FAULTS:
            if subjects := [subject for verdict, subject in verdicts[detector] if verdict == fault]:
                print(f"{application.name}, {detector}: {fault}: {', '.join(subjects)}", file=sys.stderr)
    return verdicts


def print_group(group, results):
    print(f"\n{len(results)} {'known applications' if group == 'known' else 'applications kept aside'}\n")
    rows = [
        scoring.row(DETECTORS[detector][0], [verdict for result in results for verdict in result[detector]])
        for detector in results[0]
    ]
    print_table(scoring.HEADING, *rows)


def main():
    arguments = parse_arguments()
    if not network.is_isolated():
        download(arguments)
        network.restart_isolated()
    results, failed = defaultdict(list), []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        network.Network(Path(folder))
        os.environ["SITEGAUGE_HOME"] = f"{folder}/sitegauge"
        for application in arguments.applications:
            try:
                with running(application) as url:
                    if verdicts := examine(application, url, arguments):
                        results[application.group].append(verdicts)
            except (RuntimeError, subprocess.CalledProcessError, loading.Error) as error:
                print(f"{application.name} FAILED: {error}", file=sys.stderr)
                failed.append(application.name)
    for group, group_results in results.items():
        print_group(group, group_results)
    sys.exit(f"These failed, and are not counted: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
