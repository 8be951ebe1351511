"""A calendar month, and how much of it has passed."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date
from typing import Self

from sitegauge.model.failure import UsageError

_MONTH = re.compile(r"[1-9][0-9]{3}-(?:0[1-9]|1[0-2])")


@dataclass(frozen=True, slots=True)
class Month:
    key: str
    """The month as YYYY-MM."""
    today: str

    @classmethod
    def parse(cls, text: str, today: str) -> Self:
        if not _MONTH.fullmatch(text := text.strip()):
            raise UsageError(f"{text[:40]!r} is not a month of the form YYYY-MM, such as {today[:7]}")
        return cls(text, today)

    @property
    def name(self) -> str:
        return f"{date.fromisoformat(self.first):%B %Y}"

    @property
    def dates(self) -> list[str]:
        _, length = monthrange(*map(int, self.key.split("-")))
        return [f"{self.key}-{number:02}" for number in range(1, length + 1)]

    @property
    def first(self) -> str:
        return f"{self.key}-01"

    @property
    def last(self) -> str:
        """The last day that a report can tell of, which is today until the month is over."""
        return min(self.dates[-1], self.today)

    @property
    def is_over(self) -> bool:
        return self.today > self.dates[-1]

    @property
    def previous(self) -> Self:
        return type(self)(date.fromordinal(date.fromisoformat(self.first).toordinal() - 1).isoformat()[:7], self.today)
