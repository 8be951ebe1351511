"""A rule looks at one metric's value, and at the site's earlier days, and says what is wrong now."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from sitegauge.model.advisories import Advisories
from sitegauge.model.finding import Finding

Value = TypeVar("Value")


@dataclass(frozen=True, slots=True)
class EarlierDay(Generic[Value]):
    """One metric's result on an earlier day on which the site showed its real page."""

    date: str
    summary: Mapping[str, Any]
    read_value: Callable[[], Value | None]
    """Reading a value costs a request on AWS, so rules prefer the summary. It gives None if the value is lost."""
    is_partial: bool = False


@dataclass(frozen=True, slots=True)
class Evidence(Generic[Value]):
    """All that a rule may look at. A scan has no history, so it gives no earlier days and no open findings."""

    value: Value
    url: str
    """The address that was asked for."""
    final_url: str
    captured_at: str
    """A rule takes the time from here and never from the clock, so that a replay gives the same findings."""
    is_partial: bool = False
    """Whether the load missed a part of the page, so that something may be absent from the value by accident."""
    earlier: Callable[[], Iterable[EarlierDay[Value]]] = tuple
    """Gives the days that were measured in the same way, newest first. They are read only as far as is asked."""
    open: Mapping[str, Finding] = field(default_factory=dict)
    """The findings of this rule that were open or dismissed before this day, by subject."""
    advisories: Advisories | None = None
    """What was known of vulnerable and unsupported versions on this day. It is None if that cannot be read."""


@dataclass(frozen=True, slots=True)
class Rule(Generic[Value]):
    """A metric lists its rules in `rules`."""

    name: str
    check: Callable[[Evidence[Value]], Iterable[Finding] | None]
    """A pure function. It returns None if this load cannot tell, and then the rule's open findings stay open."""
    means_wrong_page: bool = False
    """Its finding says that the load did not show the site. That is then the only finding of the load."""
