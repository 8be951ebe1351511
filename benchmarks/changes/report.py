"""Prints each miss and false line, and the tables."""

from statistics import mean

from benchmarks.changes.scoring import LEARNING_DAYS
from benchmarks.changes.staging import DAYS
from benchmarks.harness import print_table

_MOST_FALSE_LINES, _LEAST_TOLD, _MOST_GROWTH, _MOST_LOADS = 1, 0.95, 0.3, 1.2


def print_details(scores):
    for score in scores:
        for change, reason in score.missed:
            print(f"MISS  {score.site.name}, day {change.day}: {change.name}: {reason}")
        for line in sorted(score.false_lines, key=lambda line: line["day"]):
            print(f"FALSE {score.site.name}, day {line['day']}: {line['summary']}")
    print()


def print_sites(scores, loads):
    rows = [
        (score.site.name, score.false_count(True), score.false_count(False), _told([score]), _loads([score], loads))
        for score in scores
    ]
    print_table(("Site", f"False in days 1 to {LEARNING_DAYS}", "False later", "Told", "Loads a day"), *rows)


def print_groups(scores, peer_scores, loads):
    """Prints the known sites and those kept aside apart, and returns whether sitegauge meets the aims on both."""
    rows, is_met = [], True
    for label, is_kept_aside in (("Known", False), ("Kept aside", True)):
        ours, theirs = ([s for s in each if s.site.is_kept_aside == is_kept_aside] for each in (scores, peer_scores))
        if ours:
            rows.append((label, "sitegauge", *_figures(ours), _growth_told_at(ours), _loads(ours, loads)))
            is_met &= _meets_aims(ours, loads)
        if theirs:
            rows.append((label, "changedetection.io", *_figures(theirs), "", ""))
    false = (f"False per noisy site, days 1 to {LEARNING_DAYS}", "Later", "False on quiet sites")
    print_table(("Sites", "Monitor", *false, "Told on their day", "Slow growth told at", "Loads a day"), *rows)
    return is_met


def _figures(scores):
    on_quiet_sites = sum(len(score.false_lines) for score in scores if not score.site.noise)
    return _false_lines(scores, True), _false_lines(scores, False), on_quiet_sites, _told(scores)


def _growth(scores):
    return [score.growth_when_told for score in scores if score.site.growth]


def _growth_told_at(scores):
    return ", ".join("never" if share is None else f"{share:.0%}" for share in _growth(scores))


def _false_lines(scores, learning):
    return float(mean([score.false_count(learning) for score in scores if score.site.noise] or [0]))


def _counts(scores):
    told = sum(len(score.told) for score in scores)
    return told, told + sum(len(score.missed) for score in scores)


def _told(scores):
    return "{} of {}".format(*_counts(scores))


def _loads(scores, loads):
    """A site counts as known after the learning days. The days of its real changes count too."""
    return float(mean(count for score in scores for count in loads[score.site.host][LEARNING_DAYS:DAYS]))


def _meets_aims(scores, loads):
    early, later = _false_lines(scores, True), _false_lines(scores, False)
    told, staged = _counts(scores)
    return (
        early <= _MOST_FALSE_LINES
        and (later < early or not later)
        and told >= _LEAST_TOLD * staged
        and all(share is not None and share < _MOST_GROWTH for share in _growth(scores))
        and _loads(scores, loads) <= _MOST_LOADS
    )
