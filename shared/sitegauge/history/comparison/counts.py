"""Tells a running count, as in "1,224 open positions", from a number that someone has edited.

Nobody chooses a number like that, so a text that differs only in it waits for a day. If the count has moved on by then,
it is noise and was never told. If it has stayed, it is told.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sitegauge.history.comparison.level import WEEK

_MONEY = r"(?:dollar|euro|pound|franc|peso|rupee|cent|buck|crown|credit)s|kr|kroner|kronor|eur|usd|gbp|chf|per|plus"
_COUNT = re.compile(
    rf"""(?<! [\w$€£¥₹.,:/+-] ) (?<! [\d$€£¥₹] \s ) (?<! [A-Z]{{3}} \s )     # no price, and no part of a longer number
         (?! (?:19|20)\d\d \b ) (?: [1-9]\d{{0,2}} (?:,\d{{3}}){{1,3}} | [1-9]\d{{0,4}} )
         (?= \s (?: (?! (?:{_MONEY}) \b ) [a-z]{{2,20}} \s )? (?! (?:{_MONEY}) \b ) [a-z]{{2,20}}s \b )""",
    re.X,
)
_DIGIT = re.compile(r"\d")  # most texts have none, and this is far quicker to find out
_LEAST_RUNNING_COUNT = 100


@dataclass
class Counts:
    """Follows the texts whose counts have moved."""

    moved: dict[str, dict[str, Any]]
    """Under each text without its counts: its `last` wording, its `calm` days, and whether it `varies`."""

    def see(self, texts: Sequence[str], level: Collection[str]) -> None:
        """Goes on to a day with these texts. `level` has those that were last told."""
        earlier, told = dict(self.moved), _by_frame(level)
        self.moved.clear()
        for frame, text in _by_frame(texts).items():
            if (state := earlier.get(frame)) is None:
                if frame in told and _is_recount(told[frame], text):
                    self.moved[frame] = {"last": text, "calm": 0, "varies": False}
            elif text != state["last"]:
                self.moved[frame] = {"last": text, "calm": 0, "varies": True}
            elif state["varies"] and state["calm"] + 1 < WEEK:
                self.moved[frame] = state | {"calm": state["calm"] + 1}

    def as_last_told(self, texts: Sequence[str], level: Collection[str]) -> list[str]:
        """Returns the texts, with the counts of the level in place of those that are not to be told today."""
        if not self.moved:
            return list(texts)
        told = _by_frame(level)
        quiet = {text: told[frame] for frame, text in _by_frame(texts).items() if frame in self.moved and frame in told}
        return [quiet.get(text, text) for text in texts]

    def varying(self) -> list[str]:
        return sorted(frame for frame, state in self.moved.items() if state["varies"])


def _by_frame(texts: Collection[str]) -> dict[str, str]:
    """Files texts under their words without the counts. Texts that share those are left out."""
    found: dict[str, list[str]] = {}
    for text in filter(_DIGIT.search, texts):
        if (frame := _COUNT.sub("…", text)) != text:
            found.setdefault(frame, []).append(text)
    return {frame: each[0] for frame, each in found.items() if len(each) == 1}


def _is_recount(one: str, other: str) -> bool:
    """Says whether a count differs that is too large and too exact to have been chosen."""
    ones, others = ({int(each.replace(",", "")) for each in _COUNT.findall(text)} for text in (one, other))
    return any(count >= _LEAST_RUNNING_COUNT and count % 5 and count % 10 != 9 for count in ones ^ others)
