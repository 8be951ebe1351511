"""What one security test concludes."""

from dataclasses import dataclass, replace
from typing import Literal, Self

Status = Literal["pass", "fail", "untested"]

_MAX_QUOTED = 80


@dataclass(frozen=True, slots=True)
class Verdict:
    result: str
    """A fixed name for scripts; the advice may be reworded."""
    status: Status
    points: int
    advice: str

    def about(self, subject: str, *others: str) -> Self:
        """Puts what the site wrote in the place of `{}` in the advice, which stays one short line."""
        quoted = " ".join(subject.split())
        if len(quoted) > _MAX_QUOTED:
            quoted = f"{quoted[: _MAX_QUOTED - 1]}…"
        if others:
            quoted += f" and {len(others):,} more"
        return replace(self, advice=self.advice.format(quoted))
