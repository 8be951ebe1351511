"""Reads a budget as people type it, such as `weight=1.5MB`, and says whether a figure keeps to it."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from sitegauge.metrics import key_numbers
from sitegauge.model.failure import UsageError
from sitegauge.model.shapes import GRADES, KeyNumber, Unit, format_amount

# Reports count in powers of ten, so budgets do too.
_SCALES: dict[Unit, dict[str, int]] = {
    "bytes": {
        **dict.fromkeys(("", "b", "byte", "bytes"), 1),
        "k": 10**3,
        "kb": 10**3,
        "m": 10**6,
        "mb": 10**6,
        "gb": 10**9,
        "kib": 2**10,
        "mib": 2**20,
        "gib": 2**30,
    },
    "ms": {"": 1, "ms": 1, **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1000)},
}
_EXAMPLES: dict[Unit, str] = {"bytes": "a size, such as 1.5MB or 800kB", "ms": "a time, such as 2.5s or 800ms"}
_AMOUNT = re.compile(r"([0-9.,]{0,20}[0-9])([a-z]*)")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}(?:\1[0-9]{3})*")
_GRADED = "security"
_FRACTIONAL = "cls"


@dataclass(frozen=True, slots=True)
class Budget:
    """A limit on a key number. It is a floor if the highest figure is the best, and otherwise a ceiling."""

    key: KeyNumber
    written: str
    """The limit as the user wrote it, without spaces. This is what is stored and listed."""
    limit: float

    @classmethod
    def parse(cls, name: str, limit: str | float) -> Self:
        """Raises a `UsageError` that names the budget and what is wrong with it."""
        key, written = find_key_number(name), "".join(str(limit).split())
        try:
            return cls(key, written, _limit(key, written))
        except ValueError as problem:
            raise UsageError(f"The budget for {key.name} cannot be {written[:40]!r}: {problem}") from None

    def __str__(self) -> str:
        return f"{self.key.name}={self.written}"

    def allows(self, amount: float) -> bool:
        return amount >= self.limit if self.key.best == "highest" else amount <= self.limit

    def compared_with(self, amount: float) -> str:
        """Says how a figure stands to the limit: "Weight: 1.8 MB is over the budget of 1.5 MB"."""
        figure, limit = self._shown(amount), self._shown(self.limit)
        if figure == limit and amount != self.limit:  # rounding would hide the difference
            unit = {"bytes": " B", "ms": " ms"}.get(self.key.unit, "")
            figure, limit = (f"{each:,.12g}{unit}" for each in (amount, self.limit))
        side = "within" if self.allows(amount) else "below" if self.key.best == "highest" else "over"
        return f"{self.key.label}: {figure} is {side} the budget of {limit}"

    def _shown(self, amount: float) -> str:
        if self.key.name != _GRADED:
            return format_amount(amount, self.key.unit)
        return f"{next(grade for grade, lowest in GRADES.items() if amount >= lowest)} ({amount:g})"


def find_key_number(name: str) -> KeyNumber:
    wanted = re.sub(r"[\s-]", "_", name.strip().lower())
    if key := next((key for key in key_numbers() if key.name == wanted), None):
        return key
    names = ", ".join(key.name for key in key_numbers())
    raise UsageError(f"There is no key number {name.strip()[:40]!r} to set a budget for. They are: {names}")


def split_budgets(text: str) -> list[tuple[str, str]]:
    """Splits `weight=1.5 MB, lcp=2.5s` into names and limits."""
    before, *parts = re.split(r"(?<![^\s,;|])([A-Za-z][\w-]{0,40})\s{0,9}=", text)
    if before.strip() or not parts:
        raise UsageError(f"Write a budget as NUMBER=LIMIT, such as weight=1.5MB, not {text[:40]!r}")
    return [(name, limit.strip().rstrip(",;|").strip()) for name, limit in zip(parts[::2], parts[1::2], strict=True)]


def _limit(key: KeyNumber, written: str) -> float:
    """Returns the limit in the key number's own unit, or raises a `ValueError` that says what to write."""
    if key.name == _GRADED and written.upper() in GRADES:
        return GRADES[written.upper()]
    scales = _SCALES.get(key.unit, {"": 1})
    if not (match := _AMOUNT.fullmatch(written.lower())) or match[2] not in scales:
        wanted = f"a score, or one of the grades {', '.join(GRADES)}" if key.name == _GRADED else "a number"
        raise ValueError(f"give {_EXAMPLES.get(key.unit, wanted)}")
    digits, unit = match.groups()
    number = _number(digits, may_have_fraction=scales[unit] > 1 or key.name == _FRACTIONAL)
    # `lcp=2.5` means seconds and `performance=0.9` means 90, but neither says so.
    if number % 1 and not unit and key.name != _FRACTIONAL:
        raise ValueError(f"give {_EXAMPLES.get(key.unit, 'a whole number')}")
    return float(number * scales[unit])


def _number(digits: str, *, may_have_fraction: bool) -> Decimal:
    """Reads a number with a decimal point, a decimal comma, or separators between its thousands."""
    if grouped := _GROUPED.fullmatch(digits):
        separator = grouped[1]
        if digits.count(separator) > 1 or not may_have_fraction:
            return Decimal(digits.replace(separator, ""))
        if separator == ",":
            raise ValueError(f"write {digits.replace(',', '')} or {digits.replace(',', '.')}, whichever you mean")
    if digits.count(",") + digits.count(".") > 1:
        raise ValueError("write the number with one decimal point at most")
    return Decimal(digits.replace(",", "."))
