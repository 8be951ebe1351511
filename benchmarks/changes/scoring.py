"""Holds a site's feed against what really happened to it."""

import itertools
import json
import re
from dataclasses import dataclass, field

from benchmarks.changes.edits import WEIGHT

LEARNING_DAYS = 12
_FIGURE_TOLERANCE = 0.2
_AMOUNT = re.compile(r"(\d[\d,.]*)\s?([kM])B")
_FALL = re.compile(r"\b(?:down|fell|shr[au]nk|lighter|less|smaller|dropped)\b", re.I)


@dataclass
class Score:
    site: object
    told: list = field(default_factory=list)
    missed: list = field(default_factory=list)
    """Each real change that was not told on its day, with the reason."""
    false_lines: list = field(default_factory=list)
    growth_when_told: float | None = None

    def false_count(self, learning):
        return sum((line["day"] <= LEARNING_DAYS) == learning for line in self.false_lines)


def score(site, lines, findings):
    """Takes the site's lines in the feed's order, each with the number of its `day`, and its findings likewise."""
    result, true_lines = Score(site), []
    for change in (change for change in site.changes if change.says):
        if change.is_finding:
            spans = [(each["day"], each["last_day"]) for each in findings if each["rule"] == change.says]
            miss = "" if (change.day, change.until) in spans else "no finding opened and closed with it"
        else:
            telling = [line for line in lines if change.day <= line["day"] < change.until and tells(line, change)]
            first = min(telling, key=lambda line: line["day"], default=None)
            true_lines.append(first)
            miss = _why_missed(change, first, lines)
        result.missed.append((change, miss)) if miss else result.told.append(change)
    if site.growth:
        growing = [line for line in lines if tells_growth(line, site.growth)]
        true_lines += growing
        shares = (site.growth.weight_on(line["day"]) / site.growth.kilobytes - 1 for line in growing)
        result.growth_when_told = min(shares, default=None)
    for line in lines:
        follows = any(each.also and each.day == line["day"] and _mentions(line, each.also) for each in site.changes)
        if not follows and not any(line is each for each in true_lines):
            result.false_lines.append(line)
    return result


def score_alarms(site, days):
    """Scores a monitor that says only that a page changed. Any alarm on the day of a real change tells it."""
    result = Score(site)
    for change in (change for change in site.changes if change.says):
        result.told.append(change) if change.day in days else result.missed.append((change, "no alarm"))
    eventful = {day for change in site.changes for day in (change.day, change.until)}
    result.false_lines = [{"day": day} for day in days if day not in eventful]
    return result


def tells(line, change):
    if not _mentions(line, change.says):
        return False
    if not change.kilobytes:
        return True
    size = abs(change.kilobytes)
    is_near = any(abs(step - size) <= _FIGURE_TOLERANCE * size for step in _steps(line))
    return is_near and _is_fall(line) == (change.kilobytes < 0)


def tells_growth(line, growth):
    """The line may give only one part of what was gained since the day it is measured from, but no more than that."""
    gained = growth.weight_on(line["day"]) - growth.weight_on(line["since_day"])
    is_near = any(gained / 3 <= step <= gained * (1 + _FIGURE_TOLERANCE) for step in _steps(line))
    return _mentions(line, WEIGHT) and is_near and not _is_fall(line)


def _why_missed(change, line, lines):
    if line is None:
        return "not told"
    if line["day"] > change.day:
        return f"told on day {line['day']}"
    place = [each for each in lines if each["day"] == change.day].index(line) + 1
    return f"told only as line {place}" if 0 < change.among_first < place else ""


def _mentions(line, pattern):
    values = json.dumps([line.get("before"), line.get("after")], ensure_ascii=False)
    return bool(re.search(pattern, f"{line['metric']} {line['subject']} {line['summary']} {values}", re.I))


def _has_figures(line):
    return all(isinstance(line.get(side), int | float) for side in ("before", "after"))


def _is_fall(line):
    return line["after"] < line["before"] if _has_figures(line) else bool(_FALL.search(line["summary"]))


def _steps(line):
    """Returns the steps in kB that a line can be read to give: each amount in it, and the gap between two of them."""
    found = _AMOUNT.findall(line["summary"])
    amounts = [float(figure.replace(",", "")) * (1000 if prefix == "M" else 1) for figure, prefix in found]
    steps = amounts + [abs(one - other) for one, other in itertools.combinations(amounts, 2)]
    # Where the line has its own figures, a level in its wording must not pass for the step.
    if amounts and _has_figures(line):
        return [abs(line["after"] - line["before"]) / 1000, *(amounts if len(amounts) > 2 else ())]
    return steps
