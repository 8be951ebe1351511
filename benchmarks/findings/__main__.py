"""Are incidents on real applications named on their first day, and are healthy pages left alone?"""

import argparse
import json
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

from benchmarks.findings import manuals, network, wagtail
from benchmarks.findings.front import Front
from benchmarks.findings.incident import INCIDENTS
from benchmarks.findings.sites import SITES
from benchmarks.findings.tracking import Tracker, sitegauge
from benchmarks.harness import debian_package, print_table
from tests.applications.install import install as install_applications

PARTS = ("incidents", "aside", "untouched", "manuals")
AIM = 0.95
# Nothing can be downloaded once the network is isolated. These hold certutil and the servers' own pages.
DEBIAN_PACKAGES = ("libnss3-tools", "nginx-common", "apache2-data")


def names_of(incident):
    return {incident.name, incident.rule, incident.site.host, "aside" if incident.is_kept_aside else "incidents"}


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.findings", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"rules, incidents, sites' hosts, or the parts {', '.join(PARTS)}")
    parser.add_argument("--list", action="store_true", help="list the incidents")
    parser.add_argument("--staging", action="store_true", help="only prove that each incident shows and ends")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave each incident's SITEGAUGE_HOME here")
    arguments = parser.parse_args()
    arguments.names = set(arguments.names or PARTS)
    if unknown := arguments.names.difference(PARTS, *map(names_of, INCIDENTS)):
        parser.error(f"Nothing is called {', '.join(sorted(unknown))}")
    return arguments


def describe(finding):
    return f"{finding['rule']} ({finding['severity']}): {finding['message']}"


def scan_healthy_pages(label, urls, folder):
    """Prints each false error, and returns a row of the table. A page that was not judged cannot count as clean."""
    printed = sitegauge(folder, "scan", *urls, "--format", "json", "--concurrency", "2", "--timeout", "120")
    reports = [json.loads(line) for line in printed.splitlines()]
    judged = [report for report in reports if "findings" in report and report["metrics"]["html"]["status"] != "failed"]
    findings = [(report["url"], finding) for report in judged for finding in report["findings"]]
    for url, finding in findings:
        print(f"{url}: {describe(finding)}", file=sys.stdout if finding["severity"] == "error" else sys.stderr)
    errors = sum(finding["severity"] == "error" for _, finding in findings)
    return label, len(urls), len(urls) - len(judged), errors, len(findings) - errors


def prove_staging(site, incident):
    incident.require(present=False)
    incident.stage(site)
    incident.require(present=True)
    site.repair()
    incident.require(present=False)
    print(f"{incident.name} shows and ends\n", end="", flush=True)


def follow_incidents(site, incidents, folder, only_staging):
    site.add_tags()
    site.keep()
    tracker, outcomes = Tracker(site, folder), []
    for incident in (incident for incident in incidents if isinstance(site, incident.site)):
        if only_staging:
            prove_staging(site, incident)
            continue
        outcome = tracker.follow(incident)
        lines = [f"{'MISS' if outcome.miss else 'pass'} {incident.rule} {incident.name} {outcome.miss}".rstrip()]
        lines += [f"     also {describe(finding)}" for finding in outcome.other_errors]
        lines += [f"     on a healthy day {describe(finding)}" for finding in outcome.on_healthy_days]
        print("\n".join(lines), flush=True)
        outcomes.append(outcome)
    return outcomes


def report_incidents(outcomes):
    """Prints the known incidents and those kept aside apart, and returns whether both meet the aim."""
    rows = []
    for label, is_kept_aside in (("Known while the rules were written", False), ("Kept aside", True)):
        if group := [outcome for outcome in outcomes if outcome.incident.is_kept_aside == is_kept_aside]:
            passed = sum(not outcome.miss for outcome in group)
            with_others = sum(bool(outcome.other_errors) for outcome in group)
            rows.append((label, len(group), passed, with_others, sum(bool(each.on_healthy_days) for each in group)))
    if rows:
        print()
        print_table(("Incidents", "Staged", "Named and closed", "With another error", "Told on a healthy day"), *rows)
    return all(passed >= AIM * staged for _, staged, passed, *_ in rows)


def run(arguments, incidents, exits):
    folder = Path(exits.enter_context(tempfile.TemporaryDirectory()))
    front = exits.enter_context(Front(network.Network(folder)).listening())
    needed = SITES if "untouched" in arguments.names else {incident.site for incident in incidents}
    sites = [site(front, exits.enter_context(site.application_class())) for site in SITES if site in needed]
    healthy = []
    if "untouched" in arguments.names and not arguments.staging:
        urls = [site.url + path for site in sites for path in site.pages]
        healthy.append(scan_healthy_pages("The untouched applications", urls, folder))
    if "manuals" in arguments.names and not arguments.staging:
        healthy.append(scan_healthy_pages("Debian's manuals", manuals.serve(front), folder))
    histories = (arguments.keep or folder).resolve()
    histories.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(SITES)) as pool:
        by_site = pool.map(lambda site: follow_incidents(site, incidents, histories, arguments.staging), sites)
        is_met = report_incidents([outcome for outcomes in by_site for outcome in outcomes])
    if healthy:
        print_table(("Healthy pages", "Scanned", "Not judged", "False errors", "Warnings"), *healthy)
    return is_met and not any(not_judged or errors for _, _, not_judged, errors, _ in healthy)


def main():
    for file in sorted(Path(__file__).parent.glob("incidents*.py")):
        import_module(f"benchmarks.findings.{file.stem}")
    arguments = parse_arguments()
    incidents = [incident for incident in INCIDENTS if names_of(incident) & arguments.names]
    if arguments.list:
        print_table(("Rule", "Incident", "Site"), *((each.rule, each.name, each.site.host) for each in incidents))
        return
    if not network.is_isolated():
        install_applications()
        wagtail.install()
        for package in DEBIAN_PACKAGES:
            debian_package(package)
        if "manuals" in arguments.names:
            manuals.install()
        network.restart_isolated()
    with ExitStack() as exits:
        if not run(arguments, incidents, exits):
            sys.exit("The aims are not met")


if __name__ == "__main__":
    main()
