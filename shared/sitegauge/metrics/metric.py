"""Defines what a metric declares about itself."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from sitegauge.model.capture import NEEDS_BROWSER, Need, Probe
from sitegauge.model.gatherer import Gatherer
from sitegauge.model.profile import Profile
from sitegauge.model.rule import Rule
from sitegauge.model.shapes import KeyNumber, Shape
from sitegauge.model.watched import Watched, watch_shapes
from sitegauge.page.page import Page, ReferenceData

Value = TypeVar("Value")

Summary = Mapping[str, str | float | bool | Sequence[str] | None]


@dataclass(frozen=True, slots=True)
class Export(Generic[Value]):
    """A value written as a file of another format."""

    media_type: str
    write: Callable[[Value], str]


@dataclass(frozen=True, kw_only=True)
class Metric(Generic[Value]):
    """Everything that the commands, the API, the store and the dashboard need to know about one metric."""

    name: str
    title: str
    position: int
    """Its place in a report: lower comes first."""
    version: int
    """Raise it when the same capture would give another value."""
    needs: Need
    only_on: Profile | None = None
    """On any other profile, it runs only when it is named."""
    gatherers: Sequence[Gatherer[Any]] = ()
    """The further parts of the capture that it reads, each from a file in `capture/gatherers`."""
    measure: Callable[[Page], Value]
    """Pure. It gives JSON data, typed by a TypedDict that the API's schema shows, or raises a `Failure`."""
    depends_on: Callable[[Page], object] | None = None
    """Returns all that `measure` reads, with its reference data. While that stays equal, a sweep reuses the value.

    Without it, the metric is always measured afresh.
    """
    summarize: Callable[[Value], Summary]
    """A few hundred bytes that the store keeps beside the day, for trends and lists."""
    show: Callable[[Value], Sequence[Shape]]
    key_numbers: Sequence[KeyNumber] = ()
    """The entries of the summary that appear in ranks, trends and each site's state."""
    rules: Sequence[Rule[Value]] = ()
    """The rules that turn its value into findings."""
    watch: Callable[[Value], Iterable[Watched]] | None = None
    """Pure. It lists the things whose changes are told. Without it, what the metric shows is watched."""
    basis: Callable[[Value], object] | None = None
    """JSON data that says what a value depends on besides the site. Values that differ in it are not compared."""
    probe: Callable[[ReferenceData], Probe] | None = None
    """What to ask a rendered page, given the reference data."""
    reference_data: Sequence[str] = ()
    """The kinds of reference data that it finds in `page.reference_data`. `scanning.reference_data` loads them."""
    summarize_for_state: Callable[[Value], Mapping[str, object]] | None = None
    """Returns what a site's latest state keeps of a value, where the summary does not suit it."""
    added_after_measuring: Sequence[str] = ()
    """The entries of the value that do not come from the capture. A replay carries them over from the stored value."""
    exports: Mapping[str, Export[Value]] = field(default_factory=dict)
    prefers_served: bool = False
    """On its own route or in its own daily message, it measures the served page and starts no browser."""

    def watched(self, value: Value) -> Iterable[Watched]:
        return self.watch(value) if self.watch else watch_shapes(self.show(value))

    @property
    def needs_browser(self) -> bool:
        return bool(self.needs & NEEDS_BROWSER)

    @property
    def has_own_load(self) -> bool:
        """Whether it loads the page again by itself. Such a metric is slow, and runs only when it is named."""
        return Need.LIGHTHOUSE in self.needs
