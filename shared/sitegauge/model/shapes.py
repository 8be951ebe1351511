"""Defines the few shapes in which metrics show their values to people, so that one renderer serves them all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

Unit = Literal["", "bytes", "ms", "share"]
Rating = Literal["good", "fair", "poor"]

# The lowest score of each security grade.
GRADES = {
    "A+": 100, "A": 90, "A-": 85, "B+": 80, "B": 70, "B-": 65,
    "C+": 60, "C": 50, "C-": 45, "D+": 40, "D": 30, "D-": 25, "F": 0,
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Fact:
    """A number with its unit, or a short text. None stands for "not there"."""

    label: str
    value: float | str | None
    unit: Unit = ""
    rating: Rating | None = None


@dataclass(frozen=True, slots=True)
class Distribution:
    """Amounts by name, largest first. A renderer shows as many as it has room for."""

    label: str
    amounts: Mapping[str, float]
    unit: Unit = ""


@dataclass(frozen=True, slots=True)
class Palette:
    """Amounts by hex colour, in the order in which to show them."""

    label: str
    amounts: Mapping[str, float]
    unit: Unit = ""


@dataclass(frozen=True, slots=True)
class Listing:
    """A set of named things. The first column names each."""

    label: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


class KeyNumber(NamedTuple):
    """A figure from a metric's summary, by which sites are ranked and trends are drawn."""

    name: str
    label: str
    entry: str
    """The entry of the metric's summary that holds the figure."""
    unit: Unit = ""
    best: Literal["lowest", "highest"] = "lowest"
    position: int = 1000
    """Its place among the key numbers of all metrics. Lower comes first."""
    in_ranks_table: bool = True
    """Whether `sitegauge overview ranks` shows it unasked, if there is room."""
    history_column: int | None = None
    """Its place in the table of `sitegauge history`, which leaves out the key numbers without one."""
    metric: str = ""
    """The metric that declares it. `key_numbers()` fills this in."""


def format_amount(amount: float, unit: Unit) -> str:
    match unit:
        case "bytes" if amount >= 999_500:
            return f"{amount / 1e6:,.1f} MB"
        case "bytes":
            return f"{amount / 1e3:.{int(amount < 9_950)}f} kB" if amount >= 1e3 else f"{amount:.0f} B"
        case "ms":
            return f"{amount / 1e3:,.2f} s" if amount >= 999.5 else f"{amount:.0f} ms"
        case "share":
            return f"{amount:.1%}"
    return f"{amount:,.3f}".rstrip("0").rstrip(".")


Shape = Fact | Distribution | Palette | Listing
