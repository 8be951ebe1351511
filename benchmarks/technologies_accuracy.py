"""Finds the technologies of sites built from npm, beside Wappalyzer's browser driver.

python -m benchmarks.technologies_accuracy [--tuning] [--details]
"""

import sys
from collections import Counter
from contextlib import ExitStack

from benchmarks.harness import DOWNLOADS, print_table
from benchmarks.technologies_sites.bundles import HELD_OUT, TUNING, bundled_sites
from benchmarks.technologies_sites.detectors import our_findings, wappalyzer_findings
from benchmarks.technologies_sites.frameworks import framework_names, framework_site
from sitegauge.model.settings import Settings
from sitegauge.scanning.packs import add_pack
from tests.sites.server import Site

# True of a site or of its build, but not something that the truth lists. They count for nobody and against nobody.
NOT_JUDGED = {"Node.js", "TypeScript", "Babel", "Priority Hints"}


def judge(site, found):
    """A verdict for each technology that is there or was reported."""
    reported = {name.lower(): (name, given) for name, given in found.items() if name not in NOT_JUDGED}
    for name, versions in site.truth.items():
        reported_as, given = reported.pop(name.lower(), (None, []))
        yield "true", name
        yield "found" if reported_as else "missed", name
        if name in site.versioned:
            yield "versioned", name
            yield "exact" if set(given) & set(versions) else "no exact version", name
        # "3" is not exact for 3.4.1, but neither is it wrong.
        for version in given:
            if not any(f"{true}.".startswith(f"{version}.") for true in versions):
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
