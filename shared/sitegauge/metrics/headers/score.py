"""Defines what one security test concludes."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, Self

from sitegauge.model.text import shortened

Status = Literal["pass", "fail", "untested"]

_MAX_QUOTED = 80


@dataclass(frozen=True, slots=True)
class Assessment:
    status: Status
    result: str
    """A fixed name for scripts; the advice may be reworded."""
    points: int
    advice: str

    def about(self, subject: str, *others: str) -> Self:
        """Puts what the site wrote in the place of `{}` in the advice, which stays one short line."""
        quoted = shortened(" ".join(subject.split()), _MAX_QUOTED)
        if others:
            quoted += f" and {len(others):,} more"
        return replace(self, advice=self.advice.format(quoted))


passed = partial(Assessment, "pass")
failed = partial(Assessment, "fail")


def untested(result: str, advice: str) -> Assessment:
    return Assessment("untested", result, 0, advice)
