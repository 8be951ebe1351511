"""Runs the MIT pack over real scripts, sheets, pages, globals, headers and hosts, as it is written and once vetted."""

import argparse
import json
import re
import sys
import tomllib
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.harness import DOWNLOADS, print_table
from benchmarks.pack_body import samples
from benchmarks.pack_body.words import write_common_words
from sitegauge.metrics.technologies.conclusions import technologies_from
from sitegauge.metrics.technologies.ruleset import OWN_PACK, Ruleset, own_pack
from sitegauge.metrics.technologies.sightings import find_sightings
from sitegauge.model.settings import Settings
from sitegauge.scanning.pack_files import read_as_written
from sitegauge.scanning.pack_vetting import DECISIONS, label_of, vet
from sitegauge.scanning.pack_vetting.rarity import squashed
from sitegauge.scanning.packs import add_pack
from tests.builders import URL, page

TRULY_THERE = tomllib.loads(Path(__file__).with_name("truly_there.toml").read_text())
HEADING = """\
# Written by `python -m benchmarks.pack_body --write`. Each line demotes one pattern, in any pack that has it. A pattern
# is named by its signal and its checksum. Raise INDEX_FORMAT in pack_files.py when this file changes.
"""


def is_true(technology, source):
    """A result is true if its package, its host or its header is that technology's, or is listed as holding it."""
    package, path = source
    if package == samples.HEADERS:
        names = [*technology.split(), *TRULY_THERE.get(technology, ())]
        return any(re.search(rf"(?<![a-z]){re.escape(name.lower())}(?![a-z])", path.lower()) for name in names)
    if package in (samples.SERVICES, samples.UNRELATED):
        return package == samples.SERVICES
    return squashed(technology) in squashed(f"{package}.") or package in TRULY_THERE.get(technology, ())


def ruleset_of(pack):
    """Our own rules take the place of the pack's as in a scan, but match nothing, so every result is the pack's."""
    rules = Ruleset({OWN_PACK: own_pack(), "wappalyzer": pack})
    for signal, own in own_pack().patterns.items():
        del rules.patterns[signal][: len(own)]
    return rules


def sightings_by_source(rules, files, hosts):
    for file in files:
        for kind, built in samples.pages_of(file):
            yield kind, (file.package, file.path), find_sightings(built, rules)
    for name, value, products in samples.headers():
        source = samples.HEADERS, f"{name}: {value} ({products})"
        yield samples.HEADERS, source, find_sightings(page(headers={name: value}), rules)
    for kind, names in hosts.items():
        by_address = defaultdict(list)
        for sighting in find_sightings(samples.page_that_loads(names), rules):
            by_address[sighting.resource].append(sighting)
        yield from ((kind, (kind, address), sightings) for address, sightings in by_address.items() if address != URL)


def results(rules, files, hosts):
    """Returns the sightings behind each result, by kind, technology and source. Implied technologies are left out."""
    return {
        (kind, technology["name"], source): grounds
        for kind, source, sightings in sightings_by_source(rules, files, hosts)
        for technology in technologies_from(sightings, rules.rules, URL)
        if (grounds := [each for each in sightings if each.pattern.technology == technology["name"]])
    }


def write_decisions(found):
    decisions = defaultdict(dict)
    for (_, technology, source), sightings in found.items():
        for each in () if is_true(technology, source) else sightings:
            if not each.pattern.is_hint:
                decisions[technology].setdefault(label_of(each.signal, each.pattern), f"it matches {_named(source)}")
    tables = (
        f"\n[{json.dumps(name)}]\n"
        + "".join(f'"{label}" = {json.dumps(why)}\n' for label, why in sorted(lines.items()))
        for name, lines in sorted(decisions.items())
    )
    DECISIONS.write_text(HEADING + "".join(tables))


def _named(source):
    package, path = source
    if package == samples.HEADERS:
        return "the header of another product"
    return "an unrelated host" if package == samples.UNRELATED else f"{Path(path).name} of the package {package}"


def distinct(found, kind, *, true):
    """Counts a technology once for each package, host or header."""
    return {
        (technology, source[1] if kind == source[0] else source[0])
        for found_kind, technology, source in found
        if found_kind == kind and is_true(technology, source) is true
    }


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pack_body", description=__doc__)
    parser.add_argument("--write", action="store_true", help="write the common words and the decisions anew")
    arguments = parser.parse_args()
    packs = DOWNLOADS / "technologies/body/packs"
    add_pack(Settings(fingerprints=str(packs)), "wappalyzer")
    files, hosts = list(samples.files()), samples.hosts()
    if arguments.write:
        write_common_words(files)
    pack, _ = read_as_written(packs / "wappalyzer")
    written = results(ruleset_of(pack), files, hosts)
    # Vetting only takes matches away, so the files that gave no result need no second look.
    sources = {source for _, _, source in written}
    suspects = [file for file in files if (file.package, file.path) in sources]
    by_kind = results(ruleset_of(vet(pack, decisions={})[0]), suspects, hosts)
    if arguments.write:
        write_decisions(by_kind)
    vetted_pack, _ = vet(pack)
    vetted = results(ruleset_of(vetted_pack), suspects, hosts)

    sizes = Counter(file.kind for file in files) | Counter({kind: len(names) for kind, names in hosts.items()})
    sizes[samples.GLOBALS] = len(
        {name for file in files if file.kind == "Scripts" for name in samples.globals_of(file.text)}
    )
    sizes[samples.HEADERS] = len(set(samples.headers()))
    rows = []
    for kind, size in sizes.items():
        false = [distinct(found, kind, true=False) for found in (written, by_kind, vetted)]
        true = [distinct(found, kind, true=True) for found in (written, vetted)]
        rows.append([kind, f"{size:,}", *(f"{len(each):,}" for each in (*false, *true))])
        for label, pairs in ("false but for a decision", false[1]), ("false", false[2]), ("lost", true[0] - true[1]):
            for technology, where in sorted(pairs):
                print(f"{kind}, {label}: {technology} in {where}", file=sys.stderr)
    print(f"{len({file.package for file in files})} packages, {sum(len(file.text) for file in files) // 10**6} MB\n")
    heading = [
        "Body",
        "Number",
        "False as written",
        "Vetted by kind",
        "With the decisions",
        "True as written",
        "Vetted",
    ]
    print_table(heading, *rows)
    print_table(["Patterns and implications", "Number"], *vetted_pack.vetted.items())


if __name__ == "__main__":
    main()
