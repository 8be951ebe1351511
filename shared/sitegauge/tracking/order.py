"""One site to collect for one day."""

from dataclasses import dataclass

from sitegauge.model.target import Target


@dataclass(frozen=True, slots=True)
class Order:
    target: Target
    date: str
    metric: str | None = None
    """None stands for all that one load gives."""
    browser: bool = True
