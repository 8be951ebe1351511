"""Makes one line of an edit that shows in several places, as a headline does in the title, the heading and the text."""

import re
from collections.abc import Sequence

from sitegauge.history.comparison.level import MAX_TEXT_LENGTH, VARIES, Line
from sitegauge.model.watched import listed

_WORD = re.compile(r"\w+(?:[.,]\d+)*")


def without_echoes(lines: Sequence[tuple[str, Line]]) -> list[tuple[str, Line]]:
    """Takes a day's lines, each with its metric. The most important line of an edit names its other places."""
    kept = dict(enumerate(lines))
    wordings = [place for place, (_, line) in kept.items() if line.is_wording]
    wordings.sort(key=lambda place: (-lines[place][1].importance, lines[place][1].subject))
    while wordings:
        metric, line = lines[first := wordings.pop(0)]
        if echoes := [place for place in wordings if _repeats(lines[place][1], line)]:
            wordings = [place for place in wordings if place not in echoes]
            places = listed([f"the {kept.pop(place)[1].subject.lower()}" for place in echoes])
            ending = f", also in {places}{VARIES if line.varies else ''}"
            sentence = line.summary.removesuffix(VARIES)[: MAX_TEXT_LENGTH - len(ending)]
            kept[first] = metric, line._replace(summary=sentence + ending)
    return list(kept.values())


def _repeats(echo: Line, line: Line) -> bool:
    """Says whether the same words went and came in both, so that the echo has nothing to add."""
    return echo.varies == line.varies and all(_edit(echo)) and _edit(echo) == _edit(line)


def _edit(line: Line) -> tuple[set[str], set[str]]:
    before, after = (
        set(_WORD.findall(" ".join(side) if isinstance(side, list) else side or ""))
        for side in (line.before, line.after)
    )
    return before - after, after - before
