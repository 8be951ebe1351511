"""Judges what a detector reported against an application's truth."""

from collections import Counter

from benchmarks.applications.application import plain

HEADING = ["Detector", "Found", "Exact version, of those that carry one", "Wrong version", "False", "Application named"]
FAULTS = ("missed", "no version", "wrong version", "false")


def judge(application, found):
    """Yields pairs of a verdict and what it is about. `found` maps each reported name to its versions."""
    for technology in application.present:
        names = [name for name in found if plain(name) in technology.plain_names]
        versions = {version for name in names for version in found[name]}
        yield "found" if names else "missed", " ".join([technology.name, *technology.carried])
        if technology.name == application.itself:
            yield "named" if names else "unnamed", technology.name
        for version in technology.carried:
            verdict = "exact" if version in versions else "no version" if names else "missed with its version"
            yield verdict, f"{technology.name} {version}"
    for name, versions in found.items():
        true = next(
            (each for each in (*application.present, *application.also) if plain(name) in each.plain_names), None
        )
        if true is None:
            yield "false", " ".join([name, *versions])
            continue
        for version in versions:
            # "3" is not exact for 3.4.1, but neither is it wrong. A version that the truth does not give is wrong.
            if not any(f"{each}.".startswith(f"{version}.") for each in true.version):
                yield "wrong version", f"{name} {version} (is {' and '.join(true.version) or 'not known'})"


def row(detector, verdicts):
    count = Counter(verdict for verdict, _ in verdicts)

    def share(good, *bad):
        total = count[good] + sum(count[verdict] for verdict in bad)
        return f"{count[good]} of {total} ({count[good] / max(total, 1):.1%})"

    found, exact = share("found", "missed"), share("exact", "no version", "missed with its version")
    return [detector, found, exact, count["wrong version"], count["false"], share("named", "unnamed")]
